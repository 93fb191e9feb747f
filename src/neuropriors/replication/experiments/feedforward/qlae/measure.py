"""Each QLAE's modularity, and whether it has learned each factor."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
from sklearn.model_selection import KFold, cross_val_score
from sklearn.svm import SVC

from neuropriors.arrays import Array, Arrays
from neuropriors.metrics.cinfom import cinfom
from neuropriors.metrics.samples import level_codes
from neuropriors.replication.core.runs import Run
from neuropriors.replication.core.tables import Tables, mark_solved
from neuropriors.replication.experiments.feedforward.lattice_data import describe, training_points
from neuropriors.replication.experiments.feedforward.lattice_settings import INDEPENDENT
from neuropriors.replication.experiments.feedforward.qlae import Measure, authors


def scores(settings: Measure, data: Arrays, runs: Sequence[Run]) -> Tables:
    variance = data["images"].var(axis=0, dtype=np.float32).mean() / 255**2
    table = pd.DataFrame(score(data, run, variance) for run in runs)
    first = next(run for run in runs if run.condition == INDEPENDENT)
    return {
        "scores": mark_solved(table, settings.solved_below),
        "factors": pd.DataFrame(row for run in runs for row in factors(data, run)),
        "pixels": pixels(data, first),
        "authors": authors.scores(),
    }


def score(data: Arrays, run: Run, variance: float) -> dict[str, Any]:
    """`error` is the share of the variance between images that the reconstructions miss."""
    points = training_points(data, run.condition)
    latents, sources = run.arrays["latents"][points], data["sources"][points]
    return describe(data, run.condition) | {
        "seed": run.seed,
        "failed": run.failed,
        "stand_in": bool(data["stand_in"]),
        "error": float(run.arrays["error"][points].mean() / variance),
        "cinfom": np.nan if run.failed else cinfom(latents, sources, discrete=True).score,
    }


def factors(data: Arrays, run: Run) -> list[dict[str, Any]]:
    """How often each factor's level can be read from the latents, and from the reconstruction."""
    seen = np.unique(training_points(data, run.condition))
    latents, nearest = run.arrays["latents"][seen], run.arrays["nearest"][seen]
    codes = level_codes(pd.DataFrame(data["sources"]))
    return [
        {
            "condition": run.condition,
            "seed": run.seed,
            "factor": factor,
            "chance": np.bincount(levels[seen]).max() / len(seen),
            "from_latents": np.nan if run.failed else held_out_accuracy(latents, levels[seen]),
            "from_pixels": np.nan if run.failed else np.mean(levels[nearest] == levels[seen]),
        }
        for factor, levels in zip(data["factor"].tolist(), codes.T, strict=True)
    ]


def held_out_accuracy(latents: Array, levels: Array) -> float:
    folds = KFold(5, shuffle=True, random_state=0)
    return float(cross_val_score(SVC(C=10), latents, levels, cv=folds).mean())


def pixels(data: Arrays, run: Run) -> pd.DataFrame:
    """The shown images and their reconstructions, with a row a pixel."""
    factor, level, point = data["shown"].T
    both = np.stack([data["images"][point], run.arrays["reconstructions"]])
    kind, image, row, column = np.indices(both.shape[:-1]).reshape(4, -1)
    place = {
        "kind": np.array(["image", "reconstruction"])[kind],
        "factor": data["factor"][factor[image]],
        "level": level[image],
        "row": row,
        "column": column,
    }
    colours = dict(zip(["red", "green", "blue"], both.reshape(-1, 3).T, strict=True))
    return pd.DataFrame({"condition": run.condition, "seed": run.seed} | place | colours)
