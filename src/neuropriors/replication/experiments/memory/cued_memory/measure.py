"""The geometry of the activity before the cue, in the networks and in any recordings."""

from collections.abc import Sequence
from pathlib import Path

from neuropriors.arrays import Arrays
from neuropriors.replication.core.runs import Run
from neuropriors.replication.core.tables import Tables
from neuropriors.replication.experiments.memory import Tolerances, tasks
from neuropriors.replication.experiments.memory.measures import alignment, runs_table
from neuropriors.replication.experiments.memory.recordings import (
    Layout,
    read_recordings,
    recorded_table,
)

LAYOUT = Layout(("top", "bottom"), tasks.COLOURS, repeats=True, least_trials=2)


def networks(settings: Tolerances, data: Arrays, runs: Sequence[Run]) -> Tables:
    return {"runs": runs_table(runs, settings, geometry)}


def geometry(run: Run) -> dict[str, float]:
    pairs, _ = tasks.shown_pairs(tasks.COLOURS, run.arrays["sampling"].item())
    # Each pair has its own input channel, so the input weights are the delay activity.
    return alignment(run.arrays["input_weights"], pairs)


def recordings(
    settings: Tolerances, data: Arrays, runs: Sequence[Run], files: Sequence[Path]
) -> Tables:
    found = {"recordings": read_recordings(files, LAYOUT).encodings()} if files else {}
    return {"recorded": recorded_table(found)}
