"""Terrain objects, their material and their physics."""
