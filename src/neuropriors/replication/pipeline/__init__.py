"""What the Snakefile and its jobs run."""
