"""Bakes, exports and renders."""
