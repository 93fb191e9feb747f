"""The data, with a user's own distribution as one more condition."""

from pathlib import Path

from neuropriors.arrays import Arrays
from neuropriors.metrics.multiinformation import multiinformation
from neuropriors.replication.experiments.feedforward.counts import read_counts, with_condition
from neuropriors.replication.experiments.feedforward.source_autoencoder import Data, data


def make(settings: Data, data_dir: Path) -> Arrays:
    assert settings.counts
    levels = {f"source_{number + 1}": settings.levels for number in range(data.SOURCES)}
    counts, usual = read_counts(settings.counts, levels), data.make(settings, data_dir)
    dependence = multiinformation(usual["sources"], counts)
    return with_condition(usual, counts=counts, multiinformation=dependence)
