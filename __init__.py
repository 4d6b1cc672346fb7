"""The extension's entry point."""

from .wave_scene import register, unregister

__all__ = ["register", "unregister"]
