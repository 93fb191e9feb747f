"""What the panels of several families share."""
