"""The crate and the lit cube."""
