"""Source distributions, stimuli and item codes."""
