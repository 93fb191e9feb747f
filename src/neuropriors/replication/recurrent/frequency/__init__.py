"""Recurrent networks that produce two frequencies (range paper, Fig. 3a-d)."""
