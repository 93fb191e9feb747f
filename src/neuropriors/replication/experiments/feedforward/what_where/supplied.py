"""The data, with a user's own distribution as one more condition."""

from neuropriors.arrays import Arrays
from neuropriors.replication.experiments.feedforward.counts import read_counts, with_condition
from neuropriors.replication.experiments.feedforward.what_where import Data, data
from neuropriors.replication.experiments.shared.what_where_task import LEVELS


def make(settings: Data) -> Arrays:
    assert settings.counts
    counts = read_counts(settings.counts, {"what": LEVELS, "where": LEVELS})
    return with_condition(data.make(settings), counts=counts)
