"""What an experiment is made of: a manifest, settings, runs and claims."""
