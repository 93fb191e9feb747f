"""Wiring modularity and class distances during training (gem section E, Figs. S6 and S7)."""
