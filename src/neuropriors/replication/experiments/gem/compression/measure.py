"""Each run's accuracy, and how much of the images a one-layer GEM's input genes capture."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
from scipy.linalg import orth

from neuropriors.arrays import Array, Arrays
from neuropriors.replication.core.runs import Run
from neuropriors.replication.core.settings import Slice
from neuropriors.replication.core.tables import Tables


def scores(settings: Slice, data: Arrays, runs: Sequence[Run]) -> Tables:
    each = (
        describe(run, data)
        | {"parameters": run.arrays["parameters"].item()}
        | {"step": run.arrays["steps"], "accuracy": run.arrays["accuracy"]}
        | {"final": run.arrays["steps"] == run.arrays["steps"][-1]}
        for run in runs
    )
    return {"accuracy": pd.concat(map(pd.DataFrame, each), ignore_index=True)}


def likeness_to_pca(settings: Slice, data: Arrays, runs: Sequence[Run]) -> Tables:
    """Variances as shares of the most that as many directions can have, which is PCA's."""
    covariance = np.cov(data["train_images"], rowvar=False)
    best = np.cumsum(np.linalg.eigvalsh(covariance)[::-1])
    rows = []
    for run in runs:
        about = describe(run, data)
        if about["layers"] > 1:
            continue
        trained, initial = run.arrays["genes"], run.arrays["initial_genes"]
        ceiling = best[min(trained.shape) - 1]
        spans = {"trained": trained, "change": trained - initial, "initial": initial}
        for name, genes in spans.items():
            held, recovered = (np.nan, np.nan) if run.failed else variances(genes, covariance)
            rows.append(
                about | {"genes": name, "held": held / ceiling, "recovered": recovered / ceiling}
            )
    return {"pca": pd.DataFrame(rows)}


def variances(genes: Array, covariance: Array) -> tuple[float, float]:
    """The variance that lies in the span of `genes`, and that which regression recovers from it.

    With an orthonormal basis U, these are tr(U'CU) and tr(CU (U'CU)^-1 U'C). For the top principal
    components they are equal, and as large as either can be.
    """
    basis = orth(genes.astype(float))
    across = covariance @ basis
    inside = basis.T @ across
    recovered = np.trace(np.linalg.pinv(inside, hermitian=True) @ across.T @ across)
    return float(np.trace(inside)), float(recovered)


def describe(run: Run, data: Arrays) -> dict[str, Any]:
    return {
        "images": data["name"].item(),
        "condition": run.condition,
        **run.labels,
        "seed": run.seed,
        "failed": run.failed,
    }
