"""Rebuild every snapshot from its stored genome, and measure its wiring and its activity."""

import logging
from collections.abc import Callable, Iterator
from functools import reduce
from math import comb
from typing import Any

import numpy as np
import pandas as pd
import torch
from scipy.linalg import eigh

from neuropriors.arrays import Array, Arrays
from neuropriors.replication.core.runs import Run
from neuropriors.replication.core.tables import Tables
from neuropriors.replication.experiments.gem.measures import describe
from neuropriors.replication.experiments.gem.training_structure import Measure
from neuropriors.replication.training.ensemble import Parameters
from neuropriors.replication.training.gem import stacked
from neuropriors.replication.training.gem.graph import louvain_q, wiring_graph
from neuropriors.replication.training.gem.trainer import pixels, share_right
from neuropriors.replication.training.kernel import kernel

IMAGES_AT_ONCE = 300  # whose activity stays in the cache

log = logging.getLogger(__name__)


def wiring(settings: Measure, data: Arrays, runs: list[Run]) -> Tables:
    """Q of the absolute weights, and of the positive ones."""
    rows = []
    for run, about in described(runs, data):
        layers = [weight.numpy() for weight in stacked.weights(*history(run))]
        restarts = settings.restarts if run.condition == "direct" else 1
        for batches, *weights in zip(about["batches"], *layers, strict=True):
            whole = wiring_graph(weights)
            positive = wiring_graph([np.maximum(weight, 0) for weight in weights])
            for restart in range(restarts):
                # Each run visits the nodes in orders of its own, so that runs stay independent.
                order = run.seed * restarts + restart
                found = {"q": louvain_q(whole, order), "positive_q": louvain_q(positive, order)}
                rows.append(about | {"batches": batches, "restart": restart} | found)
    return {"modularity": pd.DataFrame(rows)}


def activity(settings: Measure, data: Arrays, runs: list[Run]) -> Tables:
    """Accuracy on the whole test set, and distances among its first images."""
    images, parts = pixels(data["test_images"]).split(IMAGES_AT_ONCE), []
    for run, about in described(runs, data):
        logits = [[layers[-1] for layers in each] for each in map(responder(run), images)]
        scores = share_right(np.concatenate(logits, axis=1), data["test_labels"])
        found = {"accuracy": scores, "solved": scores[-1] > settings.solved_above}
        found |= distances(run, data, settings)
        parts.append(pd.DataFrame(about | found))
    table = pd.concat(parts, ignore_index=True)
    return {"representation": table.assign(ratio=table.within / table.between)}


def z_scored(settings: Measure, data: Arrays, runs: list[Run]) -> Tables:
    """The same distances once each neuron has mean 0 and variance 1 over those images."""
    parts = [
        pd.DataFrame(about | distances(run, data, settings, z_scoring=True))
        for run, about in described(runs, data)
    ]
    return {"z_scored": pd.concat(parts, ignore_index=True)}


def described(runs: list[Run], data: Arrays) -> Iterator[tuple[Run, dict[str, Any]]]:
    """Each run, with the first columns of its rows."""
    for done, run in enumerate(runs):
        log.info("run %d of %d", done + 1, len(runs))
        about = describe(run, data, "genes") | {"batches": run.arrays["batches"]}
        # A stored run with no such label is from a release that had one initialisation.
        about.setdefault("initialisation", "mnist-scripts" if about["kind"] == "gem" else "")
        yield run, about


def history(run: Run) -> tuple[Parameters, list[int]]:
    """Its tensors, with the snapshot as their first axis, and its layer sizes."""
    tensors = {name: torch.from_numpy(array) for name, array in run.arrays.items()}
    return tensors, run.arrays["sizes"].tolist()


def responder(run: Run) -> Callable[[torch.Tensor], Iterator[list[Array]]]:
    """A function from images to the activity of each layer, for one snapshot after another.

    The first product is one wide one for them all. The rest are small, and quicker in NumPy.
    """
    layers = [
        [*(factor.numpy() for factor in factors), run.arrays[f"{2 * layer}.bias"]]
        for layer, factors in enumerate(stacked.factors(*history(run)))
    ]
    first_factors = layers[0].pop(0)
    wide, snapshots = np.hstack(list(first_factors)), len(first_factors)

    def responses(images: torch.Tensor) -> Iterator[list[Array]]:
        lit = np.flatnonzero(images.any(dim=0))  # the pixels near the edge seldom are
        for snapshot, first in enumerate(np.hsplit(images.numpy()[:, lit] @ wide[lit], snapshots)):
            found = [first]
            for depth, (*factors, bias) in enumerate(layers, 1):
                drive = reduce(np.matmul, [factor[snapshot] for factor in factors], found[-1])
                drive += bias[snapshot]
                found.append(drive if depth == len(layers) else np.maximum(drive, 0, out=drive))
            yield found[1:]

    return responses


def distances(run: Run, data: Arrays, settings: Measure, z_scoring: bool = False) -> Arrays:
    """Each snapshot's `class_distances`, in its hidden layers side by side."""
    shown = slice(settings.distance_images)
    images, labels = pixels(data["test_images"][shown]), data["test_labels"][shown]
    hidden = (np.hstack(layers[:-1]) for layers in responder(run)(images))
    snapshots = map(z_score, hidden) if z_scoring else hidden
    found = [class_distances(each, labels, settings.components) for each in snapshots]
    return dict(zip(("within", "between"), np.transpose(found), strict=True))


def z_score(activity: Array) -> Array:
    """Each neuron with mean 0 and variance 1 over the samples. A constant one is 0 throughout."""
    centred = activity - activity.mean(axis=0)
    return centred / np.where(np.ptp(activity, axis=0) == 0, np.inf, centred.std(axis=0))


def class_distances(activity: Array, labels: Array, components: int) -> tuple[float, float]:
    """Mean Euclidean distance within and between classes, in the top principal components.

    >>> class_distances(np.array([[0.0], [1.0], [10.0], [11.0]]), np.array([0, 0, 1, 1]), 1)
    (1.0, 10.0)
    """
    centred = activity - activity.mean(axis=0)
    covariance = centred.T @ centred / len(centred)
    if not np.isfinite(covariance).all():
        return np.nan, np.nan
    top = max(len(covariance) - components, 0), len(covariance) - 1
    within, between = distance_sums(eigh(covariance, subset_by_index=top)[1].T @ centred.T, labels)
    alike = sum(comb(count, 2) for count in np.bincount(labels))
    return float(np.divide(within, alike)), float(np.divide(between, comb(len(labels), 2) - alike))


@kernel
def distance_sums(scores: Array, labels: Array) -> tuple[float, float]:
    """The sums over pairs of samples, which are the columns, of one class and of two."""
    within = everyone = 0.0
    for i in range(len(labels)):
        squares = np.zeros(i, scores.dtype)
        for row in scores:
            for j in range(i):
                squares[j] += (row[i] - row[j]) ** 2
        for j in range(i):
            distance = np.sqrt(squares[j])
            everyone += distance
            within += distance * (labels[i] == labels[j])
    return within, everyone - within
