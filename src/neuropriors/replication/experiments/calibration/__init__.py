"""How well our metrics do where the truth is known."""
