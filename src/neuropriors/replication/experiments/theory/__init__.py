"""Experiments that test the range paper's theorem and its corollaries."""
