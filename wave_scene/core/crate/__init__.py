"""The crate: its boards and its classic motion."""
