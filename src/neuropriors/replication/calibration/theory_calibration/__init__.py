"""How often the test of the theory is right, on simulated neurons whose code is known."""
