"""The data, with a user's own distribution as one more condition."""

from neuropriors.arrays import Arrays
from neuropriors.metrics.multiinformation import multiinformation
from neuropriors.replication.experiments.feedforward.counts import read_counts, with_condition
from neuropriors.replication.experiments.feedforward.source_autoencoder import Data, data


def make(settings: Data) -> Arrays:
    assert settings.counts
    levels = {f"source_{number + 1}": settings.levels for number in range(data.SOURCES)}
    counts, usual = read_counts(settings.counts, levels), data.make(settings)
    dependence = multiinformation(usual["sources"], counts)
    return with_condition(usual, counts=counts, multiinformation=dependence)
