"""The fountain, rain and spray."""
