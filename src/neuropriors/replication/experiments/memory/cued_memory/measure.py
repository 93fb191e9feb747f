"""The geometry of the activity before the cue, in the networks and in any recordings."""

from pathlib import Path

from neuropriors.metrics.difference_scheme import difference_scheme
from neuropriors.replication.core.runs import Run
from neuropriors.replication.core.tables import Rows, Tables
from neuropriors.replication.experiments.memory import Tolerances, measures, tasks
from neuropriors.replication.experiments.memory.recordings import (
    Layout,
    read_recordings,
    recorded_table,
)

LAYOUT = Layout(("top", "bottom"), tasks.COLOURS, repeats=True)


def networks(settings: Tolerances, runs: list[Run]) -> Tables:
    return measures.measured(runs, settings, geometry)


def geometry(run: Run) -> dict[str, Rows]:
    pairs, _ = tasks.shown_pairs(tasks.COLOURS, run.labels["sampling"])
    # Each pair has its own input channel, so the input weights are the delay activity.
    return {"runs": measures.alignment(*difference_scheme(run.arrays["input_weights"], pairs))}


def recordings(files: list[Path]) -> Tables:
    found = {"recordings": read_recordings(files, LAYOUT).encodings()} if files else {}
    return {"recorded": recorded_table(found)}
