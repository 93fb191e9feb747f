"""The nonlinear autoencoder of three sources (range paper, Section 3 and App. G.1)."""
