"""What the experiments that use the constrained solver share."""
