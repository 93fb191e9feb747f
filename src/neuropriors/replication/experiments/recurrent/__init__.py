"""The range paper's recurrent networks (Section 4)."""
