"""Final renders: what would spoil one, and rendering in a separate Blender."""
