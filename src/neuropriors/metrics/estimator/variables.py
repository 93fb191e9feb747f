"""A variable of any kind, and the curves that a neuron's tuning to it may follow."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import ArrayLike
from scipy.special import xlogy

from neuropriors.arrays import Array
from neuropriors.errors import InputError
from neuropriors.inputs import as_array

FEW_LEVELS = 12  # a numeric variable with no more gets a free value for each
FULL_LEVEL = 10  # samples with which a level counts in full
MAX_LEVELS = 500
KNOTS = 100
FINER = 4  # times the usual number of curves, where those miss some tuning
GRID_POINTS = 40  # along each column, at which a smooth curve is drawn


@dataclass(frozen=True, eq=False)
class Variable:
    """What a neuron may be tuned to, or a covariate.

    Attributes
    ----------
    values : array-like of shape (samples,) or (samples, columns)
        Numbers or text. NaN and None are missing.
    categorical : bool
        Numbers are labels with no order, as text and pandas' categories always are.
    period : float, optional
        Of a circular variable, such as 360.
    """

    values: ArrayLike
    categorical: bool = False
    period: float | None = None


def pool(name: str, parts: Sequence[Variable | ArrayLike], samples: Sequence[int]) -> Variable:
    """One variable from every session's part of it, as samples x columns of floats or of text."""
    given = [part if isinstance(part, Variable) else Variable(part) for part in parts]
    arrays = [as_array(part.values, name) for part in given]
    for array, count in zip(arrays, samples, strict=True):
        if array.shape[:1] != (count,):
            raise InputError(f"{name!r} has shape {array.shape}, and the activity {count:,} rows.")
    first, values = given[0], np.concatenate([array.reshape(len(array), -1) for array in arrays])
    is_missing = pd.isna(values)
    if pd.Series(values[~is_missing]).infer_objects().dtype.kind not in "biuf":
        return Variable(np.where(is_missing, np.array(None), values.astype(str)), categorical=True)
    values = np.where(is_missing, np.nan, values).astype(float)
    if np.isinf(values).any():
        raise InputError(f"{name!r} has infinite values. Drop those samples.")
    if isinstance(getattr(first.values, "dtype", None), pd.CategoricalDtype):
        return Variable(values, categorical=True)
    return replace(first, values=values % first.period if first.period else values)


def level_weights(counts: Array) -> Array:
    """How a discrete variable's levels weigh in its variance: alike, unless they have few samples.

    >>> level_weights(np.array([500, 10, 5]))
    array([0.4, 0.4, 0.2])
    """
    capped = np.minimum(counts, FULL_LEVEL)
    return capped / capped.sum()


class Basis:
    """Curves of one variable, orthonormal over its samples. Numeric ones come smoothest first.

    A category gets a free value, and a number a thin-plate regression spline that a session of
    `samples` can support. `detail` multiplies the number of curves, or of levels that are free.
    """

    def __init__(self, variable: Variable, name: str, samples: int, detail: float = 1) -> None:
        self.variable, self.name, self.samples, self.detail = variable, name, samples, detail
        values = np.asarray(variable.values)
        levels, self.levels = _distinct(values.astype(str) if values.dtype == object else values)
        if variable.categorical and len(levels) > MAX_LEVELS:
            raise InputError(f"{name!r} has {len(levels):,} categories; the limit is {MAX_LEVELS}.")
        is_plane, counts = values.shape[1] > 1, np.bincount(self.levels)
        usual = np.clip(0.75 * samples ** (1 / 3), 3, 16) * (2.5 if is_plane else 1)
        size = int(max(min(usual * min(detail, FINER), samples // 8), usual))
        few = max(min(FEW_LEVELS, samples // 4), min(usual * detail, samples // 2, MAX_LEVELS))
        self.is_complete = variable.categorical or len(levels) <= max(few, size + 1)
        # Whether the first curve rises in proportion to the variable.
        is_ordered = not (is_plane or variable.period)
        self.is_signed = len(levels) == 2 if variable.categorical else is_ordered

        self.grid = levels  # points x the variable's columns, at which the curves are drawn
        fewest, most = (5, 12) if is_plane else (2, 5)
        if variable.categorical:
            fewest = most = len(levels)
            curves = self.on_grid = _completed(np.empty((len(levels), 0)), counts)
        elif self.is_complete:
            smooth, most = _spline(levels, variable, counts)[:, :fewest], len(levels)
            curves = self.on_grid = _completed(smooth, counts)
            fewest = most if detail > 1 else fewest  # labels have no smooth part to fall back on
        else:
            self.grid, is_visited = _lattice(levels, variable.period)
            points, most = np.vstack([levels, self.grid]), min(int(usual) // 2 + 1, most)
            curves = _spline(points, variable, np.pad(counts, (0, len(self.grid))))[:, :size]
            self.on_grid = np.where(is_visited[:, None], curves[len(levels) :], np.nan)
        self.columns, self.size = curves[self.levels], curves.shape[1]
        # How many of the curves enter an interaction, if there is room and if there is little.
        self.in_interactions = min(most, self.size), min(fewest, self.size)

    def finer(self) -> "Basis":
        """More curves, or else a value for each level; or this basis, if neither can be had."""
        fine, free = (Basis(self.variable, self.name, self.samples, d) for d in (FINER, np.inf))
        best = fine if self.size < fine.size < free.size / 2 else free
        return best if best.size > self.size else self

    def bins(self, count: float) -> Array:
        """Each sample's bin, of about `count` that hold equally many."""
        values = np.asarray(self.variable.values)
        along_each = np.ceil(count ** (1 / values.shape[1]))
        return _distinct(np.floor(along_each * _ranks(values, values)))[1]


def _distinct(rows: Array) -> tuple[Array, Array]:
    """The distinct rows in order, and which of them each row is."""
    if rows.shape[1] == 1:  # many times faster
        levels, codes = np.unique(rows[:, 0], return_inverse=True)
        return levels[:, None], codes
    levels, codes = np.unique(rows, axis=0, return_inverse=True)
    return levels, codes.ravel()


def _ranks(points: Array, values: Array) -> Array:
    """In each column, the share of `values` that lie below each point. A tie counts half."""
    columns = zip(np.sort(values, axis=0).T, points.T, strict=True)
    below = [own.searchsorted(at) + own.searchsorted(at, "right") for own, at in columns]
    return np.column_stack(below) / (2 * len(values))


def _spline(points: Array, variable: Variable, counts: Array) -> Array:
    """Linear trends, then the principal components of a thin-plate kernel (Wood, 2003)."""
    values = np.asarray(variable.values)
    if variable.period:
        angles = 2 * np.pi * points / variable.period
        linear = place = np.hstack([np.cos(angles), np.sin(angles)])
    else:
        linear = (points - values.min(axis=0)) / np.maximum(np.ptp(values, axis=0), 1e-300)
        # Halfway to ranks, so that a skewed variable has detail where its samples are.
        place = linear + _ranks(points, values)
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


def _completed(curves: Array, counts: Array) -> Array:
    """Levels x curves: these orthonormal ones, and as many more as free every level."""
    left = np.eye(len(counts)) - curves @ (curves.T * counts / counts.sum())
    return np.hstack([curves, _orthonormal(left[:, 1:], counts)])


def _orthonormal(columns: Array, counts: Array) -> Array:
    """Centred columns of unit variance with the same span, when a row counts `counts` times."""
    share = counts / counts.sum()
    centred = columns - share @ columns
    variances, directions = np.linalg.eigh((share * centred.T) @ centred)
    kept = variances > 1e-12
    return centred @ (directions[:, kept] / np.sqrt(variances[kept]))


def _lattice(levels: Array, period: float | None) -> tuple[Array, Array]:
    """Points over a variable's range, and which of them to draw: in a plane, those near samples."""
    ends = [(0, period) if period else (column.min(), column.max()) for column in levels.T]
    axes = [np.linspace(low, high, GRID_POINTS) for low, high in ends]
    if len(axes) != 2:
        points = (
            axes[0][:, None] if len(axes) == 1 else levels[:: 1 + len(levels) // GRID_POINTS**2]
        )
        return points, np.full(len(points), True)
    visits = np.pad(np.histogramdd(levels, GRID_POINTS - 1, ends)[0], 1)
    points = np.stack(np.meshgrid(*axes, indexing="ij"), axis=-1).reshape(-1, 2)
    return points, sliding_window_view(visits, (2, 2)).any(axis=(2, 3)).ravel()
