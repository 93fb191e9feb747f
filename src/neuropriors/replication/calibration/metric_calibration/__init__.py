"""How each modularity score behaves on simulated neurons whose modularity is known."""
