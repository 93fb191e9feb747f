"""The theory's statements on corners and lambda (Section 2), and those of its appendices."""

from collections.abc import Iterator
from itertools import combinations, product
from math import gcd

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy.linalg import block_diag
from scipy.optimize import linprog, minimize

from neuropriors.arrays import Array
from neuropriors.replication.core.runs import generator
from neuropriors.replication.core.tables import Tables
from neuropriors.replication.experiments.shared.item_codes import circle, location_code
from neuropriors.replication.experiments.shared.lattice import cut_corner, lattice
from neuropriors.replication.experiments.theory import designs
from neuropriors.replication.experiments.theory.designs import DIAGONAL, MOST_LEVELS, range_rows
from neuropriors.replication.experiments.theory.theory import Measure
from neuropriors.theory.energy import optimum
from neuropriors.theory.frequencies import frequency_ratio, mixing_phase
from neuropriors.theory.relu import optimal_tuning
from neuropriors.theory.search import NeuronSearch
from neuropriors.theory.sources import prepare
from neuropriors.theory.verdict import Prediction, mixing_angle, predict

SQUARE = 2 * lattice([5, 5]) - 1
IS_CORNER = (np.abs(SQUARE) == 1).all(axis=1)
LEAST_WEIGHT = 1e-3


def corners(settings: Measure) -> Tables:
    return {
        "weightings": pd.DataFrame(weightings(settings)),
        "binary_supports": pd.DataFrame(binary_supports()),
        "weight_costs": pd.DataFrame(weight_costs(settings)),
    }


def weightings(settings: Measure) -> Iterator[dict[str, object]]:
    """Random supports, weighted from the least to the greatest correlation that is symmetric."""
    for complete, support in product((True, False), range(settings.supports)):
        pair, least, greatest = symmetric_support(complete, generator("support", support))
        for share in np.linspace(0, 1, settings.weightings):
            weights = (1 - share) * least + share * greatest
            covariance = np.cov(pair.T, aweights=weights)
            yield {
                "all_corners": complete,
                "support": support,
                "correlation": covariance[0, 1] / np.sqrt(covariance.diagonal().prod()),
                "ratio": searched_ratio(pair, weights),
            }


def symmetric_support(complete: bool, random: np.random.Generator) -> tuple[Array, Array, Array]:
    """Cells that span [-1, 1]^2, and the weights of mean 0 with the least and most covariance."""
    while True:
        kept = random.random(len(SQUARE)) < 0.7
        kept[IS_CORNER] |= complete
        pair = SQUARE[kept]
        if kept[IS_CORNER].all() != complete or (np.ptp(pair, axis=0) < 2).any():
            continue
        moments = np.vstack([np.ones(len(pair)), pair.T])
        constraints = {"A_eq": moments, "b_eq": [1, 0, 0], "bounds": (LEAST_WEIGHT, 1)}
        least, greatest = (linprog(sign * pair.prod(axis=1), **constraints) for sign in (1, -1))
        if least.success:
            return pair, least.x, greatest.x


def searched_ratio(sources: Array, weights: Array | None = None) -> float:
    """The ratio by search. `predict` would answer from the very theorem that is under test."""
    search = NeuronSearch(prepare(sources, weights))
    return search.above_one(predict(sources, weights).form, np.eye(sources.shape[1])).ratio


def binary_supports() -> Iterator[dict[str, object]]:
    """Every set of a cube's corners in which each pair of sources takes all four of its values."""
    cube = lattice([2, 2, 2]).astype(int)
    for kept in product([False, True], repeat=len(cube)):
        points = cube[list(kept)]
        if all(len(np.unique(points[:, two], axis=0)) == 4 for two in combinations(range(3), 2)):
            yield {
                "corners": " ".join("".join(map(str, point)) for point in points),
                "symmetric": bool((points.mean(axis=0) == 0.5).all()),
                "ratio": searched_ratio(points),
            }


def weight_costs(settings: Measure) -> Iterator[dict[str, object]]:
    """The optimal code of random designs at each lambda, solved without asking for the verdict."""
    for design, size in enumerate(np.resize(list(MOST_LEVELS), settings.random_designs)):
        sources, weights = designs.random_design(size, generator("lambda", design))
        verdict = predict(sources, weights).verdict
        for cost in settings.weight_costs:
            yield {
                "design": design,
                "verdict": verdict,
                "weight_cost": cost,
                "angle_deg": mixing_angle(optimum(sources, weights, cost).encoder),
            }


def appendices(settings: Measure) -> Tables:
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
        cost = np.sum(vectors[2:] ** 2)  # Eqs. 13 and 14
        for name, (x, y) in zip(("u", "v", "reads u", "reads v"), vectors, strict=True):
            yield {"angle_deg": degrees, "vector": name, "x": x, "y": y, "cost": cost}


def recurrence(draws: int) -> Iterator[dict[str, object]]:
    """Codes of two frequencies in six neurons. A modular one has three, evenly phased, for each."""
    for draw in range(draws):
        random = generator("recurrence", draw)
        modular = block_diag(*(size * circle(3) for size in random.uniform(0.5, 2, 2)))
        turns = random.uniform(0, np.pi, 2)
        for name, encoder in [("modular", modular), ("random", random.standard_normal((6, 4)))]:
            yield {"code": name, "draw": draw, "cost": recurrent_cost(encoder, turns)}


def tuning() -> Iterator[dict[str, object]]:
    """How far the best free tuning curve is from the theory's ReLU, and from a straight line."""
    levels, grid = lattice([41]), lattice([9, 9])
    examples = {
        "even line": levels,
        "skewed line": levels**3,
        "full grid": grid,
        "cut grid": grid[cut_corner([9, 9], 0.625) > 0],
    }
    for name, sources in examples.items():
        for degrees in (0, 180) if sources.shape[1] == 1 else (0, 20, 45, 135, 225):
            angle = np.radians(degrees)
            direction = np.array([np.cos(angle), np.sin(angle)])[: sources.shape[1]]
            free, relu = free_tuning(sources, direction), optimal_tuning(sources, direction)
            line = sources @ direction - (sources @ direction).min()
            yield {
                "design": name,
                "sources": sources.shape[1],
                "direction_deg": degrees,
                "distance": np.linalg.norm(free - relu) / np.linalg.norm(free),
                "linear_distance": np.linalg.norm(free - line) / np.linalg.norm(free),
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


def recurrent_cost(encoder: Array, turns: ArrayLike) -> float:
    """The squared norm of the least recurrent weights that keep a code oscillating (Eq. 77).

    The encoder's columns are each frequency's cosine and sine vectors, and `turns` is each
    frequency's angle a step. The cost is at least the number of columns.
    """
    rotations = [[[np.cos(a), -np.sin(a)], [np.sin(a), np.cos(a)]] for a in np.ravel(turns)]
    return float(np.sum((encoder @ block_diag(*rotations) @ np.linalg.pinv(encoder)) ** 2))
