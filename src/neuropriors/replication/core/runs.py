"""A run is one condition and one seed. A shard is the runs that one job trains together."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from hashlib import sha256
from itertools import product
from pathlib import Path
from typing import Any

import numpy as np

from neuropriors.arrays import Array, Arrays

# What sets a condition apart, as table columns: {"manipulation": "corner", "level": 3}.
Labels = dict[str, Any]


@dataclass(frozen=True)
class Shard:
    """A named group of conditions of one shape, and a block of seeds."""

    group: str
    seeds: range
    device: str = "cpu"
    checkpoints: Path | None = None  # a folder for saved state, which outlasts a killed job

    def runs(self, conditions: Iterable[str]) -> list[tuple[str, int]]:
        """Every condition with every seed of the shard."""
        return list(product(map(str, conditions), self.seeds))


@dataclass(frozen=True)
class Run:
    """What training leaves behind. A failed run is kept, so that tables can count it.

    The name of the `condition` seeds the run and is never parsed: `labels` say what it is.
    """

    condition: str
    seed: int
    arrays: Arrays
    failed: bool = False
    labels: Labels = field(default_factory=dict)


def finished(
    names: Iterable[tuple[str, int]],
    arrays: Iterable[Arrays],
    failed: Array,
    labels: Mapping[str, Labels],
) -> list[Run]:
    """The runs of a trained stack, from each one's condition and seed, arrays and fate."""
    return [
        Run(condition, seed, kept, bool(lost), labels[condition])
        for (condition, seed), kept, lost in zip(names, arrays, failed, strict=True)
    ]


def label_arrays(labels: Mapping[str, Labels], key: str = "condition") -> Arrays:
    """Conditions' names and labels as arrays of an experiment's data, with an entry a condition."""
    rows = [{key: name} | own for name, own in labels.items()]
    return {column: np.array([row[column] for row in rows]) for column in rows[0]}


def labels_in(data: Arrays, *columns: str) -> dict[str, Labels]:
    """Each condition's labels, from an experiment's data.

    >>> labels_in(label_arrays({"corner-3": {"level": 3}}), "level")
    {'corner-3': {'level': 3}}
    """
    return {
        name: {column: data[column][row].item() for column in columns}
        for row, name in enumerate(data["condition"].tolist())
    }


def generator(name: str, seed: int) -> np.random.Generator:
    """Random numbers that depend on a name and a seed alone, and so not on a run's shard-mates."""
    return np.random.default_rng([seed, int.from_bytes(sha256(name.encode()).digest()[:16])])
