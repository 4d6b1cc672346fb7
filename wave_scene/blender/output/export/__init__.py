"""Exports for games and the web. Alembic and USD need no code: Blender's exporters run the handler."""
