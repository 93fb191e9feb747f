"""What and where (range paper, Section 3 and App. F)."""
