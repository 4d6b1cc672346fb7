"""A wet band and the sky's haze, on the user's own materials."""
