"""A variable of any kind, and the curves that a neuron's tuning to it may follow."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import xlogy

from neuropriors.arrays import Array
from neuropriors.errors import InputError
from neuropriors.inputs import as_array

FEW_LEVELS = 12  # a numeric variable with no more gets a free value for each
FULL_LEVEL = 10  # samples with which a level counts in full
MAX_LEVELS = 500
KNOTS = 100
GRID_POINTS = 40  # along each column, at which a smooth curve is drawn


@dataclass(frozen=True, eq=False)
class Variable:
    """What a neuron may be tuned to, or a covariate.

    Attributes
    ----------
    values : array-like of shape (samples,) or (samples, columns)
        Numbers or text. NaN and None are missing.
    categorical : bool
        Numbers are labels with no order, as text always is.
    period : float, optional
        Of a circular variable, such as 360.
    smooth : bool
        If false, each level of a numeric variable gets a free value, however many there are.
    """

    values: ArrayLike
    categorical: bool = False
    period: float | None = None
    smooth: bool = True


def pool(
    name: str, parts: Sequence[Variable | ArrayLike], samples: Sequence[int]
) -> tuple[Variable, Array | None]:
    """One variable from every session's part of it, as floats, and the names of its categories."""
    given = [part if isinstance(part, Variable) else Variable(part) for part in parts]
    arrays = [_plain(part.values, name) for part in given]
    for array, count in zip(arrays, samples, strict=True):
        if array.shape[:1] != (count,):
            raise InputError(f"{name!r} has shape {array.shape}, and the activity {count:,} rows.")
    values = np.concatenate([array.reshape(len(array), -1) for array in arrays])
    is_text = values.dtype.kind in "US" or (
        values.dtype == object and any(isinstance(value, str) for value in values.flat)
    )
    if not (is_text or given[0].categorical):
        values = values.astype(float)
        if np.isinf(values).any():
            raise InputError(f"{name!r} has infinite values. Drop those samples.")
        period = given[0].period
        return replace(given[0], values=values % period if period else values), None
    is_known = ~((values != values) | (values == np.array(None))).any(axis=1)
    labels, codes = _distinct(values[is_known].astype(str) if is_text else values[is_known] * 1.0)
    if len(labels) > MAX_LEVELS:
        raise InputError(f"{name!r} has {len(labels):,} categories, and the limit is {MAX_LEVELS}.")
    numbered = np.full((len(values), 1), np.nan)
    numbered[is_known, 0] = codes
    return Variable(numbered, categorical=True), labels


def _plain(values: ArrayLike, name: str) -> Array:
    array = as_array(values, name)
    if array.dtype == object and hasattr(values, "isna"):  # pandas' NA can't be compared
        return np.where(values.isna(), np.array(None), array)
    return array


@dataclass(frozen=True, eq=False)
class Basis:
    """Curves of one variable, orthonormal over its samples. Numeric ones come smoothest first."""

    columns: Array  # samples x curves
    levels: Array  # each sample's, numbered
    grid: Array  # points x the variable's columns: its levels, or a lattice over its range
    on_grid: Array  # points x curves, and NaN far from any sample
    in_interactions: int  # how many of the curves enter an interaction, if there is room
    fewest: int  # and if there is little
    is_complete: bool  # every level has a free value
    is_signed: bool  # the first curve rises in proportion to the variable


def level_weights(counts: Array) -> Array:
    """How a discrete variable's levels weigh in its variance: alike, unless they have few samples.

    >>> level_weights(np.array([500, 10, 5]))
    array([0.4, 0.4, 0.2])
    """
    capped = np.minimum(counts, FULL_LEVEL)
    return capped / capped.sum()


def make_basis(variable: Variable, labels: Array | None, samples: int) -> Basis:
    """A value for each category, or a thin-plate regression spline that `samples` can support."""
    values = np.asarray(variable.values)
    levels, codes = _distinct(values)
    if labels is not None:
        indicators = np.eye(len(levels))[:, 1:]
        on_grid = _orthonormal(indicators, np.bincount(codes))
        named, size = labels[levels[:, 0].astype(int)], len(levels) - 1
        return Basis(on_grid[codes], codes, named, on_grid, size, size, True, len(levels) == 2)

    is_plane = values.shape[1] > 1
    size = int(np.clip(0.75 * samples ** (1 / 3), 3, 16) * (2.5 if is_plane else 1))
    few = max(min(FEW_LEVELS, samples // 4), size + 1)
    is_complete = len(levels) <= few or not variable.smooth
    grid = levels if is_complete or values.shape[1] > 2 else _lattice(levels, variable.period)
    grid = grid[:: 1 + len(grid) // (GRID_POINTS**2 + 1)]
    counts = np.append(np.bincount(codes), np.zeros(len(grid)))
    curves = _spline(np.vstack([levels, grid]), values, variable.period, counts)
    curves = curves[:, : len(levels) - 1 if is_complete else size]
    on_grid = curves[len(levels) :]
    if values.shape[1] == 2 and not is_complete:
        on_grid = np.where(_is_visited(grid, levels)[:, None], on_grid, np.nan)
    size, is_signed = curves.shape[1], not (is_plane or variable.period)
    usual, fewest = (min(size // 2 + 1, 12), 5) if is_plane else (min(size // 2 + 1, 5), 2)
    interacting = (size if is_complete else min(usual, size), min(fewest, size))
    return Basis(curves[codes], codes, grid, on_grid, *interacting, is_complete, is_signed)


def _distinct(rows: Array) -> tuple[Array, Array]:
    """The distinct rows in order, and which of them each row is."""
    if rows.shape[1] == 1:  # many times faster
        levels, codes = np.unique(rows[:, 0], return_inverse=True)
        return levels[:, None], codes
    levels, codes = np.unique(rows, axis=0, return_inverse=True)
    return levels, codes.ravel()


def _spline(points: Array, values: Array, period: float | None, counts: Array) -> Array:
    """Linear trends, then the principal components of a thin-plate kernel (Wood, 2003)."""
    if period:
        angles = 2 * np.pi * points / period
        linear = place = np.hstack([np.cos(angles), np.sin(angles)])
    else:
        linear = (points - values.min(axis=0)) / np.maximum(np.ptp(values, axis=0), 1e-300)
        # Halfway to ranks, so that a skewed variable has detail where its samples are.
        ranks = [
            (np.searchsorted(own, at) + np.searchsorted(own, at, "right")) / (2 * len(own))
            for own, at in zip(np.sort(values, axis=0).T, points.T, strict=True)
        ]
        place = linear + np.column_stack(ranks)
    seen = np.flatnonzero(counts)
    knots = place[seen[np.linspace(0, len(seen) - 1, min(KNOTS, len(seen))).round().astype(int)]]
    squares = (place**2).sum(axis=1)[:, None] - 2 * place @ knots.T + (knots**2).sum(axis=1)
    kernel = xlogy(squares, np.maximum(squares, 1e-300))
    trends, share = _orthonormal(linear, counts), counts / counts.sum()
    kernel -= share @ kernel
    kernel -= trends @ ((share * trends.T) @ kernel)
    variances, directions = np.linalg.eigh((share * kernel.T) @ kernel)
    kept = np.flatnonzero(variances > 1e-13 * max(variances[-1], 1e-6))[::-1]
    return np.hstack([trends, kernel @ (directions[:, kept] / np.sqrt(variances[kept]))])


def _orthonormal(columns: Array, counts: Array) -> Array:
    """Centred columns of unit variance with the same span, when a row counts `counts` times."""
    share = counts / counts.sum()
    centred = columns - share @ columns
    variances, directions = np.linalg.eigh((share * centred.T) @ centred)
    kept = variances > 1e-12
    return centred @ (directions[:, kept] / np.sqrt(variances[kept]))


def _lattice(levels: Array, period: float | None) -> Array:
    ends = [(0, period) if period else (column.min(), column.max()) for column in levels.T]
    axes = np.meshgrid(*(np.linspace(low, high, GRID_POINTS) for low, high in ends), indexing="ij")
    return np.column_stack([axis.ravel() for axis in axes])


def _is_visited(grid: Array, levels: Array) -> Array:
    """Which points of a square lattice are within a step of some sample."""
    steps = (levels - grid[0]) / np.maximum(grid[-1] - grid[0], 1e-300) * (GRID_POINTS - 1)
    visited = np.zeros((GRID_POINTS, GRID_POINTS), dtype=bool)
    for row in (np.floor, np.ceil):
        for column in (np.floor, np.ceil):
            at = np.column_stack([row(steps[:, 0]), column(steps[:, 1])]).astype(int)
            visited[tuple(at.clip(0, GRID_POINTS - 1).T)] = True
    return visited.ravel()
