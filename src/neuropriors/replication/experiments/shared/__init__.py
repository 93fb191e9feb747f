"""The tasks, statistics and plots that several families share."""
