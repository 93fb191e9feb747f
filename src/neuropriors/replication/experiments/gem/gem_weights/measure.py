"""Each classifier's accuracy, size and spatial structure, and the first seed's weights."""

import pandas as pd

from neuropriors.arrays import Arrays
from neuropriors.replication.core.runs import Run
from neuropriors.replication.core.settings import Slice
from neuropriors.replication.core.tables import Tables
from neuropriors.replication.experiments.gem.image_tables import image_table
from neuropriors.replication.experiments.gem.morans_i import weight_smoothness


def measure(settings: Slice, data: Arrays, runs: list[Run]) -> Tables:
    scores = [
        {
            "condition": run.condition,
            "seed": run.seed,
            "failed": run.failed,
            "images": data["name"].item(),
            **{name: run.arrays[name].item() for name in ("genes", "parameters", "accuracy")},
            **weight_smoothness(run.arrays["hidden"]),
        }
        for run in runs
    ]
    weights = [
        image_table(run.arrays[layer], condition=run.condition, seed=run.seed, layer=layer)
        for run in runs
        if run.seed == 0
        for layer in ("hidden", "output")
    ]
    return {"scores": pd.DataFrame(scores), "weights": pd.concat(weights, ignore_index=True)}
