"""Objects that float."""
