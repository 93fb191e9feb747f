"""What every experiment is made of: a manifest, settings, runs and verdicts."""
