"""Samples reduced to what the theory depends on: their distinct values and their covariance."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from neuropriors.arrays import Array
from neuropriors.errors import InputError
from neuropriors.inputs import as_floats, check_row_order

Groups = Sequence[Sequence[int]]

MAX_DIMENSIONS = 200
# A direction with less than this share of the variance is rounding error.
COLLINEAR = 1e-12


@dataclass(frozen=True)
class Sources:
    """Centred, linearly independent sources, some of which may span several dimensions."""

    points: Array
    """The distinct samples of positive weight, points x dimensions."""
    covariance: Array
    groups: tuple[Array, ...]
    """The dimensions of each source."""
    basis: Array
    """Each dimension as a unit vector over the caller's columns, dimensions x columns."""

    @property
    def nearest_edge(self) -> Array:
        """The bias that a unit neuron along each dimension needs, facing the cheaper way."""
        return np.minimum(-self.points.min(axis=0), self.points.max(axis=0))

    def bias(self, encoder: Array) -> Array:
        """h(w) = -min_i w.x_i, the least bias that keeps each neuron nonnegative."""
        blocks = np.array_split(self.points, 1 + len(self.points) // 4096)
        return -np.min([(encoder @ block.T).min(axis=1) for block in blocks], axis=0)

    def alone(self, group: Array) -> "Sources":
        """One source, without the others."""
        return Sources(
            distinct_rows(self.points[:, group]),
            self.covariance[np.ix_(group, group)],
            (np.arange(len(group)),),
            self.basis[group],
        )


def prepare(
    sources: ArrayLike, weights: ArrayLike | None = None, groups: Groups | None = None
) -> Sources:
    """Check the samples, drop those of weight 0, centre them and project each group on its span."""
    check_row_order(sources=sources, weights=weights)
    samples = _numbers(sources, "sources")
    if samples.ndim != 2 or not 1 <= samples.shape[1] <= MAX_DIMENSIONS:
        raise InputError(
            f"sources must be samples x columns, with 1 to {MAX_DIMENSIONS} columns, "
            f"but has shape {samples.shape}."
        )
    columns = _partition(groups, samples.shape[1])
    probability = _probability(weights, len(samples))
    if not probability.all():
        samples, probability = samples[probability > 0], probability[probability > 0]
    if len(samples) < 2:
        raise InputError("At least two samples of positive weight are needed.")

    # Subtracting a sample first keeps a large offset out of the rounding.
    centred = samples - samples[0]
    for group in columns:
        if not any(centred[:, column].any() for column in group):
            raise InputError(f"The source in columns {group} is constant. Leave it out.")
    centred -= probability @ centred
    covariance = centred.T @ (centred * probability[:, None])

    spans = [_span(covariance, group) for group in columns]
    basis = np.vstack(spans)
    covariance = basis @ covariance @ basis.T
    _check_independent(covariance, len(samples))
    ends = np.cumsum([len(span) for span in spans])
    dimensions = tuple(np.split(np.arange(len(basis)), ends[:-1]))
    # einsum, unlike BLAS, rounds equal rows equally, so that they stay equal.
    points = np.einsum("ic,dc->id", distinct_rows(centred), basis)
    return Sources(points, covariance, dimensions, basis)


def distinct_rows(rows: Array) -> Array:
    """The rows without repeats, sorted. Far quicker than `np.unique` on continuous samples."""
    order = np.argsort(rows[:, 0])
    if not np.diff(rows[order, 0]).all():
        order = np.lexsort(rows.T[::-1])
    rows = rows[order]
    return rows[np.r_[True, (rows[1:] != rows[:-1]).any(axis=1)]]


def check_weight_cost(weight_cost: float) -> float:
    """The weight cost as a float, which must be positive."""
    cost = as_floats(weight_cost, "weight_cost")
    if cost.size != 1 or not 0 < cost.item() < np.inf:
        raise InputError(f"weight_cost must be a positive number, not {weight_cost}.")
    return float(cost.item())


def _numbers(values: ArrayLike, name: str) -> Array:
    numbers = as_floats(values, name)
    if not (np.abs(numbers) < 1e100).all():
        raise InputError(f"{name} has a missing, infinite or huge value. Drop those samples.")
    return numbers


def _probability(weights: ArrayLike | None, samples: int) -> Array:
    counts = np.ones(samples) if weights is None else _numbers(weights, "weights")
    if counts.shape != (samples,):
        raise InputError(f"weights has shape {counts.shape}; give one for each of {samples} rows.")
    if (counts < 0).any():
        raise InputError("weights must not be negative.")
    return counts / (counts.sum() or 1)


def _partition(groups: Groups | None, columns: int) -> list[list[int]]:
    if groups is None:
        return [[column] for column in range(columns)]
    advice = f"groups must be lists that hold each column from 0 to {columns - 1} exactly once."
    try:
        parts = [np.arange(columns)[list(group)].tolist() for group in groups]
    except (TypeError, IndexError) as error:
        raise InputError(advice) from error
    if not all(parts) or sorted(c for part in parts for c in part) != list(range(columns)):
        raise InputError(advice)
    return parts


def _span(covariance: Array, group: list[int]) -> Array:
    """An orthonormal basis of the directions in which a group varies; a one-hot code loses one."""
    axes = np.eye(len(covariance))[group]
    if len(group) == 1:
        return axes
    variances, directions = np.linalg.eigh(covariance[np.ix_(group, group)])
    varies = variances > COLLINEAR * variances[-1]
    return axes if varies.all() else directions[:, varies].T @ axes


def _check_independent(covariance: Array, samples: int) -> None:
    if samples <= len(covariance):
        raise InputError(
            f"{len(covariance)} dimensions need more than {samples} samples of positive weight."
        )
    spread = np.sqrt(np.diag(covariance))
    if not spread.all() or np.linalg.eigvalsh(covariance / spread / spread[:, None])[0] < COLLINEAR:
        raise InputError(
            "One source is a linear function of the others, in whole or in part. Leave it out."
        )
