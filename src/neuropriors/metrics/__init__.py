"""Measures of modularity, subspaces and graphs."""
