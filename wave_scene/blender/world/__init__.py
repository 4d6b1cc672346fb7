"""What parts ask of each other: the ground, water surfaces, floating bodies and the atmosphere."""
