"""The range paper's feedforward networks (Section 3)."""
