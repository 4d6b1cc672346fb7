"""Water surfaces: the classic waves, the ocean and its shore."""
