"""Heightmaps, levels and presets, to and from core values."""
