"""Water objects and their materials."""
