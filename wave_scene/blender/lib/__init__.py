"""Blender made convenient. Nothing here knows of a part."""
