"""A ReLU network that imitates two recurrent teachers (range paper, Fig. 3e-f)."""
