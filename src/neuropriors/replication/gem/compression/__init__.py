"""Accuracy against parameters for each encoding, and GEM's likeness to PCA (gem section D)."""
