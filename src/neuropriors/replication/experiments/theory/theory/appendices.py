"""Remembered items, frequencies, weight costs and optimal tuning (Apps. A, B, D and I)."""

from collections.abc import Iterator, Sequence
from itertools import combinations, product
from math import gcd

import numpy as np
import pandas as pd
from scipy.linalg import block_diag
from scipy.optimize import minimize

from neuropriors.arrays import Array, Arrays
from neuropriors.replication.core.runs import Run, generator
from neuropriors.replication.core.tables import Tables
from neuropriors.replication.experiments.shared.item_codes import circle, location_code
from neuropriors.replication.experiments.shared.lattice import cut_corner, lattice
from neuropriors.replication.experiments.theory.joint_ranges import range_rows
from neuropriors.replication.experiments.theory.theory import Measure
from neuropriors.replication.experiments.theory.theory.weight_costs import (
    readout_cost,
    recurrent_cost,
)
from neuropriors.theory.frequencies import frequency_ratio, mixing_phase
from neuropriors.theory.relu import optimal_tuning
from neuropriors.theory.verdict import Prediction, predict

DIAGONAL = np.array([1.0, 1.0])


def appendices(settings: Measure, data: Arrays, runs: Sequence[Run]) -> Tables:
    pairs = combinations(range(1, settings.highest_frequency + 1), 2)
    ratios = [(p, q, frequency_ratio(p, q)) for p, q in pairs if gcd(p, q) == 1]
    return {
        "items": pd.DataFrame(items(settings)),
        "circles": pd.concat([circle_range(count, settings.weight_cost) for count in (4, 6)]),
        "frequencies": pd.DataFrame(ratios, columns=["p", "q", "ratio"]),
        "waves": pd.concat(waves()),
        "readouts": pd.DataFrame(readouts()),
        "recurrence": pd.DataFrame(recurrence(settings.random_codes)),
        "tuning": pd.DataFrame(tuning()),
    }


def two_items(code: Array, replacement: bool, weight_cost: float) -> tuple[Array, Prediction]:
    """Every sequence of two items, each written in `code` (items x channels), and its verdict."""
    orders = product(range(len(code)), repeat=2)
    sources = np.array([np.r_[code[a], code[b]] for a, b in orders if replacement or a != b])
    groups = np.arange(sources.shape[1]).reshape(2, -1).tolist()
    return sources, predict(sources, groups=groups, weight_cost=weight_cost)


def items(settings: Measure) -> Iterator[dict[str, object]]:
    counts = range(3, settings.most_items + 1)
    codes = [
        *[("circle", circle(count)) for count in counts],
        *[("one-hot", np.eye(count)) for count in counts],
        ("monkey", location_code("monkey")),
    ]
    for (name, code), replacement in product(codes, (True, False)):
        prediction = two_items(code, replacement, settings.weight_cost)[1]
        yield {
            "code": name,
            "count": len(code),
            "sampling": "with replacement" if replacement else "without replacement",
            "verdict": prediction.verdict,
            "ratio": prediction.ratio,
            "on_boundary": prediction.on_boundary,
        }


def circle_range(count: int, weight_cost: float) -> pd.DataFrame:
    """The two items' cosines, with the part of F that a neuron of those cosines feels."""
    sources, prediction = two_items(circle(count), False, weight_cost)
    rows = range_rows(sources[:, ::2], prediction.form[::2, ::2], DIAGONAL)
    return rows.assign(count=count, verdict=prediction.verdict, ratio=prediction.ratio)


def waves() -> Iterator[pd.DataFrame]:
    """Two unit cosines against each other, at the phase that most favours mixing."""
    t = np.linspace(0, 2 * np.pi, 720, endpoint=False)
    long = np.linspace(0, 24 * np.pi, 2400)
    pair = np.cos([long, np.sqrt(2) * long]).T
    yield range_rows(pair, np.eye(2), DIAGONAL).assign(kind="irrational", label="1 : √2", ratio=1.0)
    for p, q in [(2, 3), (1, 2), (1, 3)]:
        pair = np.cos([p * t, q * t + mixing_phase(p, q)]).T
        # Of all neurons in the first quadrant, the one that needs the least bias.
        turn = np.radians(np.arange(10, 81))
        neurons = np.column_stack([np.cos(turn), np.sin(turn)])
        neuron = neurons[(pair @ neurons.T).min(axis=0).argmax()] if p == 1 else DIAGONAL
        yield range_rows(pair, np.eye(2), neuron).assign(
            kind="harmonic" if p == 1 else "rational",
            label=f"{p} : {q}",
            ratio=frequency_ratio(p, q),
        )


def readouts() -> Iterator[dict[str, object]]:
    """Unit encoding vectors u and v in a plane of two neurons, and the least readout of them."""
    for degrees in range(20, 161, 5):
        angle = np.radians(degrees)
        encoder = np.array([[1, np.cos(angle)], [0, np.sin(angle)]])
        vectors = np.vstack([encoder.T, np.linalg.pinv(encoder)])
        for name, (x, y) in zip(("u", "v", "reads u", "reads v"), vectors, strict=True):
            yield {
                "angle_deg": degrees,
                "vector": name,
                "x": x,
                "y": y,
                "cost": readout_cost(encoder),
            }


def recurrence(draws: int) -> Iterator[dict[str, object]]:
    """Codes of two frequencies in six neurons. A modular one has three, evenly phased, for each."""
    for draw in range(draws):
        random = generator("recurrence", draw)
        modular = block_diag(*(size * circle(3) for size in random.uniform(0.5, 2, 2)))
        turns = random.uniform(0, np.pi, 2)
        for name, encoder in [("modular", modular), ("random", random.standard_normal((6, 4)))]:
            yield {"code": name, "draw": draw, "cost": recurrent_cost(encoder, turns)}


def tuning() -> Iterator[dict[str, object]]:
    """How far the best free tuning curve is from the bias-free ReLU of the theory."""
    line, grid = lattice([41]), lattice([9, 9])
    designs = {
        "even line": line,
        "skewed line": line**3,
        "full grid": grid,
        "cut grid": grid[cut_corner([9, 9], 0.625) > 0],
    }
    for name, sources in designs.items():
        for degrees in (0, 180) if sources.shape[1] == 1 else (0, 20, 45, 135, 225):
            angle = np.radians(degrees)
            direction = np.array([np.cos(angle), np.sin(angle)])[: sources.shape[1]]
            free, relu = free_tuning(sources, direction), optimal_tuning(sources, direction)
            yield {
                "design": name,
                "sources": sources.shape[1],
                "direction_deg": degrees,
                "distance": np.linalg.norm(free - relu) / np.linalg.norm(free),
            }


def free_tuning(sources: Array, direction: Array) -> Array:
    """Eq. 88 solved by a general optimiser, with one free nonnegative rate for each sample."""
    x = sources - sources.mean(axis=0)
    regression = np.linalg.pinv(x)
    return minimize(
        lambda rates: (rates @ rates / 2, rates),
        np.ones(len(x)),
        jac=True,
        method="SLSQP",
        bounds=[(0, None)] * len(x),
        constraints={
            "type": "eq",
            "fun": lambda rates: regression @ rates - direction,
            "jac": lambda _: regression,
        },
        tol=1e-12,
    ).x
