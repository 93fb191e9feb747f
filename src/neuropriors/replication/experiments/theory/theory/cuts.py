"""Cells cut from a 9 x 9 grid, under the L2 cost, the L1 cost and half-plane tuning."""

from collections.abc import Iterator
from itertools import combinations_with_replacement

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy.optimize import brentq, minimize

from neuropriors.arrays import Array
from neuropriors.replication.core.runs import generator
from neuropriors.replication.core.tables import Tables
from neuropriors.replication.experiments.theory.theory import Measure
from neuropriors.theory.relu import half_plane_ratio
from neuropriors.theory.sources import Sources, prepare
from neuropriors.theory.verdict import mixing, predict

SIDE = 9
CELLS = np.indices((SIDE, SIDE)).reshape(2, -1).T
DIAGONAL = CELLS.sum(axis=1)
GRID = CELLS / (SIDE // 2) - 1


def grid_cuts(settings: Measure) -> Tables:
    return {
        "cuts": pd.DataFrame(cuts(settings)),
        "activity_costs": pd.DataFrame(activity_costs(settings)),
        "staircases": pd.DataFrame(staircases(settings.most_staircase_cells)),
        "half_grid_staircases": pd.DataFrame(half_grid_staircases()),
    }


def cuts(settings: Measure) -> Iterator[dict[str, object]]:
    """Each triangular corner cut, and as many cells cut from the centre or at random."""
    from_centre = np.argsort(np.hypot(*GRID.T), kind="stable")
    for depth in range(SIDE):
        cells = int((depth > DIAGONAL).sum())
        orders = [("corner", 0, np.argsort(DIAGONAL)), ("centre", 0, from_centre)] + [
            ("random", draw, generator(f"cut {depth}", draw).permutation(len(GRID)))
            for draw in range(settings.random_cuts)
        ]
        for place, draw, order in orders:
            best = mixing(GRID[order[cells:]], weight_cost=settings.weight_cost)
            yield {
                "place": place,
                "cells": cells,
                "draw": draw,
                "ratio": best.prediction.ratio,
                "saving": best.energy_saving,
                "angle_deg": best.angle_deg,
            }


def activity_costs(settings: Measure) -> Iterator[dict[str, object]]:
    """What mixing saves under each cost, as one corner is cut, or two opposite corners."""
    for corners in (1, 2):
        for depth in range(SIDE + 1 - corners):
            kept = depth <= DIAGONAL
            sources = GRID[kept if corners == 1 else kept & kept[::-1]]
            for cost in settings.weight_costs:
                l1 = l1_least_energy(sources, cost, settings.l1_starts, generator("l1", depth))
                yield {
                    "corners": corners,
                    "cells": len(GRID) - len(sources),
                    "weight_cost": cost,
                    "l1_saving": 1 - l1 / l1_modular_energy(sources, cost),
                    "l2_saving": mixing(sources, weight_cost=cost).energy_saving,
                }


def staircases(most_cells: int) -> Iterator[dict[str, object]]:
    for cut, sources in staircase_cuts(SIDE, most_cells):
        yield cut | {
            "linear_ratio": predict(sources).ratio,
            "half_plane_ratio": half_plane_ratio(sources),
            "single_relu_ratio": single_relu_ratio(sources),
        }


def half_grid_staircases() -> Iterator[dict[str, object]]:
    """The linear criterion on the five levels of each source that a half-plane neuron sees."""
    side = SIDE // 2 + 1
    for cut, sources in staircase_cuts(side, most_cells=side + 1):
        yield cut | {"linear_ratio": predict(sources).ratio}


def staircase_cuts(side: int, most_cells: int) -> Iterator[tuple[dict[str, object], Array]]:
    """Every staircase that can be cut from a grid's corner without losing a level of a source.

    >>> [cut["heights"] for cut, _ in staircase_cuts(side=3, most_cells=3)]
    ['', '1', '2', '1 1', '2 1']
    """
    grid = np.indices((side, side)).reshape(2, -1).T
    falling = combinations_with_replacement(reversed(range(side)), side - 1)
    for heights in sorted((each for each in falling if sum(each) <= most_cells), key=sum):
        kept = grid[grid[:, 1] >= np.r_[heights, 0][grid[:, 0]]]
        name = " ".join(str(height) for height in heights if height)
        yield {"cells": sum(heights), "heights": name}, kept / (side // 2) - 1


def single_relu_ratio(pair: Array) -> float:
    """Eq. 106 read literally: modular over mixed activity for one neuron, in its best direction.

    The modular neurons each face the cheaper way, which is the reading that mixes latest.
    """
    x = pair - pair.mean(axis=0)
    turn = np.radians(np.arange(360))
    activity = np.maximum(x @ [np.cos(turn), np.sin(turn)], 0)
    linear_part = np.linalg.lstsq(x, activity)[0]
    halves = np.mean([np.maximum(x, 0) ** 2, np.minimum(x, 0) ** 2], axis=1)
    modular = (x.var(axis=0) ** 2 / halves.max(axis=0)) @ linear_part**2
    return float((modular / np.mean(activity**2, axis=0)).max())


def l1_modular_energy(sources: ArrayLike, weight_cost: float) -> float:
    """The least L1 energy with one neuron a source. Further modular neurons only add."""
    edges = prepare(sources).nearest_edge
    lengths = _modular_lengths(edges, weight_cost)
    return float(edges @ lengths + weight_cost * np.sum(lengths**2 + lengths**-2))


def l1_least_energy(
    sources: ArrayLike, weight_cost: float, starts: int, random: np.random.Generator
) -> float:
    """The least energy found if activity costs its mean, not its square (App. C).

    The mean activity of a nonnegative linear neuron is its bias, so the energy is
    sum_n h(w_n) + lambda (tr G + tr G^-1). This is not convex, so searches start from random codes
    of d to d(d + 1)/2 neurons; more never help.
    """
    prepared = prepare(sources)
    d = len(prepared.covariance)
    length = _modular_lengths(prepared.nearest_edge, weight_cost).mean()
    energies = []
    for neurons in np.resize(np.arange(d, d * (d + 1) // 2 + 1), starts):
        frame = np.linalg.svd(random.standard_normal((neurons, d)), full_matrices=False)
        encoder = _descend(prepared, frame.U @ frame.Vh, length, weight_cost)
        energies.append(_energy(encoder, prepared.bias(encoder), weight_cost)[0])
    return min(energies)


def _modular_lengths(edges: Array, weight_cost: float) -> Array:
    def derivative(length: float, edge: float) -> float:
        return edge * length**3 + 2 * weight_cost * (length**4 - 1)

    return np.array([brentq(derivative, 0, 1, args=(edge,)) for edge in edges])


def _energy(encoder: Array, bias: Array, weight_cost: float) -> tuple[float, Array]:
    """The energy, and its gradient for each neuron's (bias, weights)."""
    inverse = np.linalg.inv(encoder.T @ encoder + 1e-30 * np.eye(encoder.shape[1]))
    energy = bias.sum() + weight_cost * (np.sum(encoder**2) + inverse.trace())
    gradient = 2 * weight_cost * (encoder - encoder @ inverse @ inverse)
    return float(energy), np.column_stack([np.ones(len(bias)), gradient])


def _descend(sources: Sources, start: Array, length: float, weight_cost: float) -> Array:
    """A local minimum, in units of `length`, with nonnegativity as linear constraints."""
    lifted = np.column_stack([np.ones(len(sources.points)), sources.points])
    activities = np.kron(np.eye(len(start)), lifted)
    unit = _energy(length * start, sources.bias(length * start), weight_cost)[0]

    def objective(flat: Array) -> tuple[float, Array]:
        code = length * flat.reshape(len(start), -1)
        energy, gradient = _energy(code[:, 1:], code[:, 0], weight_cost)
        return energy / unit, gradient.ravel() * length / unit

    found = minimize(
        objective,
        np.column_stack([sources.bias(start), start]).ravel(),
        jac=True,
        method="SLSQP",
        constraints={"type": "ineq", "fun": activities.dot, "jac": lambda _: activities},
        tol=1e-13,
    )
    return length * found.x.reshape(len(start), -1)[:, 1:]
