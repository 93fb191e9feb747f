"""Three sources on a lattice, and a training distribution for each condition."""

from neuropriors.arrays import Arrays
from neuropriors.replication.experiments.feedforward.lattice_data import distributions
from neuropriors.replication.experiments.feedforward.source_autoencoder import Data

SOURCES = 3


def make(settings: Data) -> Arrays:
    return distributions(settings, [settings.levels] * SOURCES)
