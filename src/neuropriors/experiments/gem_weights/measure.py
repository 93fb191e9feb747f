"""Each classifier's accuracy, size and spatial structure, and the first seed's weights."""

import pandas as pd

from neuropriors.arrays import Arrays
from neuropriors.metrics.morans_i import weight_smoothness
from neuropriors.study.image_tables import image_table
from neuropriors.study.runs import Run
from neuropriors.study.settings import Slice
from neuropriors.study.tables import Tables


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
