"""A car that drives over the ground."""
