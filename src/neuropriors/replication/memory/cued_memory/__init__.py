"""Recalling a cued colour, after Panichello and Buschman (range paper, App. J.2)."""
