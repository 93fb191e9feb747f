"""`neuropriors predict`: what the range theory says of a table of trials."""
