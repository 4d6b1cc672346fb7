"""What stands in the water's way."""
