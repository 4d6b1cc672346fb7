"""Hulls, and how they ride the waves."""
