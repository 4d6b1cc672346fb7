"""Core values to Blender objects and materials; the frame handler; render and bake."""
