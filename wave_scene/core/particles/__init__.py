"""Particles whose positions are closed-form functions of time."""
