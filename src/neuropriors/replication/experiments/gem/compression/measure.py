"""Each run's accuracy, and how much of the images a one-layer GEM's input genes capture."""

import numpy as np
import pandas as pd
from scipy.linalg import orth

from neuropriors.arrays import Array, Arrays
from neuropriors.replication.core.runs import Run
from neuropriors.replication.core.tables import Tables
from neuropriors.replication.experiments.gem import Measure
from neuropriors.replication.experiments.gem.measures import describe


def scores(settings: Measure, data: Arrays, runs: list[Run]) -> Tables:
    parts = []
    for run in runs:
        steps, accuracy = run.arrays["steps"], run.arrays["accuracy"]
        checks = {"step": steps, "accuracy": accuracy, "final": steps == steps[-1]}
        solved = {"solved": accuracy[-1] > settings.solved_above}
        parts.append(pd.DataFrame(describe(run, data, "parameters") | checks | solved))
    return {"accuracy": pd.concat(parts, ignore_index=True)}


def likeness_to_pca(settings: Measure, data: Arrays, runs: list[Run]) -> Tables:
    """Variances as shares of the most that as many directions can have, which is PCA's."""
    covariance = np.cov(data["train_images"], rowvar=False)
    best = np.cumsum(np.linalg.eigvalsh(covariance)[::-1])
    rows = []
    for run in (run for run in runs if run.labels["layers"] == 1):
        about = describe(run, data) | {"solved": run.arrays["accuracy"][-1] > settings.solved_above}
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
