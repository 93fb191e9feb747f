"""Tracking three objects, one of them unknown to the analyst (range paper, App. J.4)."""
