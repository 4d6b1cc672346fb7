"""Landscapes as height arrays. Rows run along +Y and columns along +X, so the first row is the southern."""
