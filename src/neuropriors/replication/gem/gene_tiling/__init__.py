"""Four Gaussian genes and their wiring rules give a tiling and filters (gem Fig. S1)."""
