"""The geometry of the activity before the cue, in the networks and in any recordings."""

from collections.abc import Sequence
from pathlib import Path

import pandas as pd

from neuropriors.arrays import Arrays
from neuropriors.replication.core.runs import Run
from neuropriors.replication.core.tables import Tables
from neuropriors.replication.experiments.memory.recorded import NOT_RECORDED, recorded_alignment
from neuropriors.replication.experiments.memory.recordings import Layout, read_recordings
from neuropriors.replication.experiments.memory.settings import Tolerances
from neuropriors.replication.experiments.memory.tables import alignment, convergence, network_of
from neuropriors.replication.experiments.memory.tasks import (
    COLOURS,
    pair_probabilities,
    shown_pairs,
)

LAYOUT = Layout(("top", "bottom"), COLOURS, repeats=True, least_trials=2)


def networks(settings: Tolerances, data: Arrays, runs: Sequence[Run]) -> Tables:
    rows = []
    for run in runs:
        pairs, _ = shown_pairs(pair_probabilities(COLOURS, run.arrays["sampling"].item()))
        # Each pair has its own input channel, so the input weights are the delay activity.
        rows.append(convergence(run, settings) | alignment(network_of(run).input_weights, pairs))
    return {"runs": pd.DataFrame(rows)}


def recordings(
    settings: Tolerances, data: Arrays, runs: Sequence[Run], files: Sequence[Path]
) -> Tables:
    return {
        "recorded": recorded_alignment(read_recordings(files, LAYOUT)) if files else NOT_RECORDED
    }
