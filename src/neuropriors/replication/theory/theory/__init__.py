"""The range theory's own claims, computed exactly. Nothing is trained."""
