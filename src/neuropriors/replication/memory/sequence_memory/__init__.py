"""Remembering a sequence, after Xie et al. (range paper, Section 5 and App. J.1)."""
