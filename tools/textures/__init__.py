"""Seeded scripts that make the bundled textures."""
