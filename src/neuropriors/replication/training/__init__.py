"""The stacked trainer, and what the families' training code shares."""
