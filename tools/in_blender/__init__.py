"""Scripts that run inside Blender, which ignores PYTHONPATH."""
