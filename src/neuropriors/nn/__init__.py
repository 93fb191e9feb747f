"""Networks and their trainer."""
