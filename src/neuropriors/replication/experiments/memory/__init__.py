"""The range paper's models of working memory and of space (Section 5)."""
