"""Water in the air. Each source launches `jets.Jets` at fixed instants, and so needs no history."""
