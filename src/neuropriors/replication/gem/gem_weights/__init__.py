"""The weights of a digit classifier under each encoding (Figs. S2a-b and S3)."""
