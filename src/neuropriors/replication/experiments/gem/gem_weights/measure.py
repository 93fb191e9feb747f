"""Each classifier's accuracy, size and spatial structure, and the first seed's weights."""

import pandas as pd

from neuropriors.arrays import Arrays
from neuropriors.replication.core.runs import Run
from neuropriors.replication.core.tables import Tables
from neuropriors.replication.experiments.gem import Measure
from neuropriors.replication.experiments.gem.measures import (
    describe,
    drawn_runs,
    image_table,
    weight_smoothness,
)


def measure(settings: Measure, data: Arrays, runs: list[Run]) -> Tables:
    scores = pd.DataFrame(
        describe(run, data, "genes", "parameters", "accuracy")
        | weight_smoothness(run.arrays["hidden"])
        for run in runs
    )
    scores["solved"] = scores.accuracy > settings.solved_above
    weights = [
        image_table(run.arrays[layer], condition=run.condition, seed=run.seed, layer=layer)
        for run in drawn_runs(runs)
        for layer in ("hidden", "output")
    ]
    return {"scores": scores, "weights": pd.concat(weights, ignore_index=True)}
