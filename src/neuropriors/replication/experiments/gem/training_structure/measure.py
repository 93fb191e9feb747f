"""Rebuild every snapshot from its stored genome, and measure its wiring and its activity."""

import logging
from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
import torch

from neuropriors.arrays import Arrays
from neuropriors.replication.core.runs import Run
from neuropriors.replication.core.tables import Tables
from neuropriors.replication.experiments.gem.architecture import Architecture
from neuropriors.replication.experiments.gem.batches import pixels
from neuropriors.replication.experiments.gem.graph import louvain_q, wiring_graph
from neuropriors.replication.experiments.gem.stack import Stack
from neuropriors.replication.experiments.gem.training import accuracy
from neuropriors.replication.experiments.gem.training_structure import Measure
from neuropriors.replication.experiments.gem.training_structure.distances import (
    class_distances,
    z_scored,
)

log = logging.getLogger(__name__)


def wiring(settings: Measure, data: Arrays, runs: Sequence[Run]) -> Tables:
    """Q by our definition, on |W|, and by a second reading that keeps only positive weights."""
    rows = []
    for done, run in enumerate(runs):
        log.info("run %d of %d", done + 1, len(runs))
        networks = snapshots(run)
        layers = [networks.weight(layer).numpy() for layer in range(networks.architecture.depth)]
        restarts = settings.restarts if run.condition == "direct" else 1
        for batches, *weights in zip(run.arrays["batches"], *layers, strict=True):
            whole = wiring_graph(weights)
            positive = wiring_graph([np.maximum(weight, 0) for weight in weights])
            for restart in range(restarts):
                # Each run visits the nodes in orders of its own, so that runs stay independent.
                order = run.seed * restarts + restart
                found = {"q": louvain_q(whole, order), "positive_q": louvain_q(positive, order)}
                rows.append(describe(run, data) | {"batches": batches, "restart": restart} | found)
    return {"modularity": pd.DataFrame(rows)}


def activity(settings: Measure, data: Arrays, runs: Sequence[Run]) -> Tables:
    """Accuracy on the whole test set, and distances among its first images."""
    images = pixels(data["test_images"])
    labels = data["test_labels"][: settings.distance_images]
    rows, z_rows = [], []
    for done, run in enumerate(runs):
        log.info("run %d of %d", done + 1, len(runs))
        networks = snapshots(run)
        scores = accuracy(networks, images, data["test_labels"])
        hidden = torch.cat(networks.activities(images[: len(labels)])[:-1], dim=-1).numpy()
        for batches, score, neurons in zip(run.arrays["batches"], scores, hidden, strict=True):
            distances = class_distances(neurons, labels, settings.components)
            found = {"batches": batches, "accuracy": score, **vars(distances)}
            rows.append(describe(run, data) | found)
            distances = class_distances(z_scored(neurons), labels, settings.components)
            z_rows.append(describe(run, data) | {"batches": batches, **vars(distances)})
    table = pd.DataFrame(rows)
    return {
        "representation": table.assign(ratio=table.within / table.between),
        "z_scored": pd.DataFrame(z_rows),
    }


def snapshots(run: Run) -> Stack:
    """One run's history as a stack, with a network for each snapshot."""
    arrays = dict(run.arrays)
    sizes, genes, _ = (arrays.pop(name).tolist() for name in ("sizes", "genes", "batches"))
    tensors = {name: torch.from_numpy(array) for name, array in arrays.items()}
    return Stack(Architecture(tuple(sizes), run.labels["kind"], genes), tensors)


def describe(run: Run, data: Arrays) -> dict[str, Any]:
    return {
        "images": data["name"].item(),
        "condition": run.condition,
        **run.labels,
        "genes": run.arrays["genes"].item(),
        "seed": run.seed,
        "failed": run.failed,
    }
