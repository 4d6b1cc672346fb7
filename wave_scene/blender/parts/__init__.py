"""The parts. None imports another: they meet in `world`."""
