"""How noise and sampling bias measures of subspace alignment (range paper, App. I)."""
