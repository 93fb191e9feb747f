"""The image sets on which encoded networks are trained."""
