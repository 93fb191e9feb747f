"""Each QLAE's modularity, and whether it has learned each factor."""

from typing import Any

import numpy as np
import pandas as pd
from sklearn.model_selection import KFold, cross_val_score
from sklearn.svm import SVC

from neuropriors.arrays import Array, Arrays
from neuropriors.metrics.cinfom import cinfom
from neuropriors.replication.core.runs import Run
from neuropriors.replication.core.tables import Tables, mark_solved, tabulate
from neuropriors.replication.experiments.feedforward import INDEPENDENT
from neuropriors.replication.experiments.feedforward.lattice_data import described, training_points
from neuropriors.replication.experiments.feedforward.qlae import Measure

# Mean scores quoted from the authors' Fig. 2: their full-size model on Isaac3D. Their correlated
# sets add at most 7 images, and stand here at the mean multiinformation of such sets. Their figure
# has them at 0.010 to 0.025, which counting levels twice explains, as for the source autoencoder.
AUTHORS = [
    ("independent", 0.0, 0.579),
    ("corner", 0.0004, 0.568),
    ("corner", 0.0037, 0.468),
    ("corner", 0.0111, 0.494),
    ("corner", 0.0229, 0.410),
    ("correlated", 0.0005, 0.516),
    ("correlated", 0.0008, 0.481),
    ("correlated", 0.0012, 0.574),
    ("correlated", 0.0015, 0.545),
]


def scores(settings: Measure, data: Arrays, runs: list[Run]) -> Tables:
    """`error` is the share of the variance between images that the reconstructions miss."""
    variance = data["images"].var(axis=0, dtype=np.float32).mean() / 255**2

    def measure(run: Run) -> dict[str, Any]:
        points = training_points(data, run.condition)
        found = cinfom(run.arrays["latents"][points], data["sources"][points], discrete=True)
        error = float(run.arrays["error"][points].mean() / variance)
        return {"scores": {"error": error, "cinfom": found.score}, "factors": factors(data, run)}

    tables = tabulate(runs, measure)
    model = runs[0].labels.get("model", "convolutional")
    table = pd.DataFrame(described(data)).merge(tables["scores"], how="right")
    table = table.assign(stand_in=bool(data["stand_in"]), model=model)
    first = min((run for run in runs if run.condition == INDEPENDENT), key=lambda run: run.failed)
    shown = pixels(data, first)
    return {
        "scores": mark_solved(table, settings.solved_below),
        "factors": tables["factors"],
        "pixels": shown.head(0) if first.failed else shown,
        "authors": pd.DataFrame(AUTHORS, columns=["manipulation", "multiinformation", "cinfom"]),
    }


def factors(data: Arrays, run: Run) -> pd.DataFrame:
    """How often each factor's level can be read from the latents, and from the reconstruction."""
    seen = np.unique(training_points(data, run.condition))
    latents, nearest = run.arrays["latents"][seen], run.arrays["nearest"][seen]
    codes = [np.unique(source, return_inverse=True)[1] for source in data["sources"].T]
    return pd.DataFrame(
        {
            "factor": factor,
            "chance": np.bincount(levels[seen]).max() / len(seen),
            "from_latents": held_out_accuracy(latents, levels[seen]),
            "from_pixels": np.mean(levels[nearest] == levels[seen]),
        }
        for factor, levels in zip(data["factor"].tolist(), codes, strict=True)
    )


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
