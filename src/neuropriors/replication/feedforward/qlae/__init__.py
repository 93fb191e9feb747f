"""The quantised-latent autoencoder of images (range paper, Section 3 and App. G.2)."""
