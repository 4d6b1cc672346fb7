"""What runs the parts: frames, phases, who takes part, motion history, caches and migrations."""
