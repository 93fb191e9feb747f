"""Theorem 2.2 on corners, its converse, and the verdict's freedom from lambda."""

from collections.abc import Iterator, Sequence
from itertools import combinations, product

import numpy as np
import pandas as pd
from scipy.optimize import linprog

from neuropriors.arrays import Array, Arrays
from neuropriors.replication.core.runs import Run, generator
from neuropriors.replication.core.tables import Tables
from neuropriors.replication.experiments.shared.lattice import lattice
from neuropriors.replication.experiments.theory.designs import MOST_LEVELS, random_design
from neuropriors.replication.experiments.theory.theory import Measure
from neuropriors.theory.energy import optimum
from neuropriors.theory.search import NeuronSearch
from neuropriors.theory.sources import prepare
from neuropriors.theory.verdict import mixing_angle, predict

SQUARE = 2 * lattice([5, 5]) - 1
IS_CORNER = (np.abs(SQUARE) == 1).all(axis=1)
LEAST_WEIGHT = 1e-3


def corners(settings: Measure, data: Arrays, runs: Sequence[Run]) -> Tables:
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
        least, greatest = (
            linprog(
                sign * pair.prod(axis=1), A_eq=moments, b_eq=[1, 0, 0], bounds=(LEAST_WEIGHT, 1)
            )
            for sign in (1, -1)
        )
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
        sources, weights = random_design(size, generator("lambda", design))
        verdict = predict(sources, weights).verdict
        for cost in settings.weight_costs:
            yield {
                "design": design,
                "verdict": verdict,
                "weight_cost": cost,
                "angle_deg": mixing_angle(optimum(sources, weights, cost).encoder),
            }
