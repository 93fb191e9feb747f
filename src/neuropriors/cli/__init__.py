"""The `neuropriors` command."""
