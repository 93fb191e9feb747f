"""Verdicts and exact optima of the range theory."""
