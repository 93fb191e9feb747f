"""Each autoencoder's error and spatial structure, and the first seed's pictures."""

import numpy as np
import pandas as pd
from scipy.special import entr

from neuropriors.arrays import Array, Arrays
from neuropriors.replication.core.runs import Run
from neuropriors.replication.core.tables import Tables
from neuropriors.replication.experiments.gem.denoising import Measure
from neuropriors.replication.experiments.gem.measures import (
    describe,
    drawn_runs,
    image_table,
    weight_smoothness,
)

LAYERS = "hidden", "output"


def entropy_floor(clean: Array) -> float:
    """The BCE a pixel of a perfect output. It exceeds 0 because many pixels are grey."""
    return float(np.mean(entr(clean) + entr(1 - clean)))


def mean_image_bce(clean: Array) -> float:
    """The BCE a pixel of the best output that ignores its input."""
    return entropy_floor(clean.mean(axis=0))


def measure(settings: Measure, data: Arrays, runs: list[Run]) -> Tables:
    clean = data["clean"] / 255
    bounds = {"floor": entropy_floor(clean), "mean_image_bce": mean_image_bce(clean)}
    scores, smoothness, weights = [], [], []
    examples = [
        image_table(data[stage][data["examples"]] / 255, condition="input", seed=0, stage=stage)
        for stage in ("clean", "corrupted")
    ]
    for run in runs:
        label = {"condition": run.condition, "seed": run.seed}
        solved = {"solved": run.arrays["bce"].item() < settings.solved_below}
        scores.append(describe(run, data, "genes", "parameters", "bce") | solved | bounds)
        smoothness += [label | {"layer": n} | weight_smoothness(run.arrays[n]) for n in LAYERS]
    for run in drawn_runs(runs):
        label = {"condition": run.condition, "seed": run.seed}
        weights += [image_table(run.arrays[n], **label, layer=n) for n in LAYERS]
        examples += [image_table(run.arrays[n], **label, stage=n) for n in ("activity", "restored")]
    return {
        "scores": pd.DataFrame(scores),
        "smoothness": pd.DataFrame(smoothness),
        "weights": pd.concat(weights, ignore_index=True),
        "examples": pd.concat(examples, ignore_index=True),
    }
