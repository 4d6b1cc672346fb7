"""The sky, its sun and its haze."""
