"""The registry of parts, the handlers that drive them, and presets."""
