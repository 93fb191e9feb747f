"""`neuropriors measure`: how modular a recorded population is."""
