"""Remembering two images over time, after Warden and Miller (range paper, App. J.3)."""
