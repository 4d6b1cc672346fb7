"""Trees, shrubs and boulders on the ground."""
