"""Elevation files, to and from height fields. The first row of a file is its northern edge."""
