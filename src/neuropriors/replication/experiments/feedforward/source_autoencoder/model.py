"""The model has moved to `training.autoencoder`."""

from neuropriors.replication.training.autoencoder import Costs, Sizes, initialise, loss

__all__ = ["Costs", "Sizes", "initialise", "loss"]
