"""Open what format version 1 stored. It had no labels, and spelt them in conditions' names."""

import json
import re
from collections.abc import Callable, Mapping
from typing import Any

import numpy as np

from neuropriors.arrays import Arrays
from neuropriors.replication.core.runs import Labels, label_arrays

Spelling = tuple[str, Mapping[str, Callable[[str], Any]]]  # a pattern, and a type for each group

LATTICE: Spelling = r"(\w+)-(.+)", {"manipulation": str, "level": float}
GRID: Spelling = r"(\w+)-(\d+)", {"manipulation": str, "level": int}
PAIR: Spelling = r"(\w+)-(\w+)", {"kind": str, "example": lambda word: word == "example"}
CONSTRAINED = {"constrained": lambda word: word == "constrained"}

RUNS: dict[str, list[Spelling]] = {
    "what_where": [
        GRID,
        (r"([\w-]+)/(\w+)", {"variant": str, **CONSTRAINED}),
        (r"(.+)/(.+)/(.+)", {"grid": str, "schedule": str, "batch": str}),
    ],
    "frequency": [(r"(\w+)/(.+)", {"network": str, "pair": str})],
    "compression": [(r"(\w+)-(\d+)-(\d+)", {"kind": str, "layers": int, "size": int})],
    "crossing": [(r"(\w+)-(\w+)", {"kind": str, **CONSTRAINED})],
    "training_structure": [(r"(\w+)(?:-\d+)?", {"kind": str})],
    "transfer": [(r"(\w+)/(.+)/(\w+)", {"protocol": str, "arm": str, "task": str})],
}
# The array that names the conditions of an experiment's data, and how it spells them.
DATA = {
    "what_where": ("condition", GRID),
    "source_autoencoder": ("condition", LATTICE),
    "qlae": ("condition", LATTICE),
    "frequency": ("pair", PAIR),
}


def upgraded(arrays: Arrays, provenance: Mapping[str, Any]) -> Arrays:
    """The arrays of a data file or a shard of version 1, with the labels that it lacks."""
    stage = provenance["spec"]["stage"]
    experiment = provenance["spec"]["arguments"]["module"].split(".")[-2]
    if stage == "train":
        labels = [spelt(name, RUNS.get(experiment, [])) for name in arrays["condition"].tolist()]
        return arrays | {"labels": np.array([*map(json.dumps, labels)], dtype=str)}
    if experiment not in DATA:
        return arrays
    key, spelling = DATA[experiment]
    return arrays | label_arrays({n: spelt(n, [spelling]) for n in arrays[key].tolist()}, key)


def spelt(name: str, spellings: list[Spelling]) -> Labels:
    for pattern, types in spellings:
        if match := re.fullmatch(pattern, name):
            parts = zip(types.items(), match.groups(), strict=True)
            return {label: read(text) for (label, read), text in parts}
    return {}
