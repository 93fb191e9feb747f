"""Both priors at once: what-where under each encoding, with and without energy constraints."""
