"""Records what the handler writes, and plays it back with Blender's own means."""
