"""Local ascent of w'Fw over {w: 1 + w.x_i >= 0}. It finds witnesses and proves nothing."""

import numpy as np
from scipy.optimize import nnls

from neuropriors.arrays import Array

SHELL = 2048
BLOCKS = 64
PASSES = 4
TOUCHING = 1e-9


def ascend(points: Array, form: Array, starts: Array, limit: int) -> tuple[Array, int]:
    """The peak above each start, for as many as `limit` allows, and the work done.

    Among many samples, the climb sees only those that have come near to blocking it. It is
    repeated with the samples that it then turns out to have passed through.
    """
    if len(points) <= SHELL:
        return _climb_each(points, form, starts, limit)
    shell, work = np.empty(0, dtype=int), 0
    for _ in range(PASSES):
        blocking = _lowest(points, starts)
        if np.isin(blocking[:, 0], shell).all():
            break
        shell = np.union1d(shell, blocking)
        work += len(points) * len(starts)
        starts, climbing = _climb_each(points[shell], form, starts, limit // 2)
        work += climbing
    return starts, work


def _lowest(points: Array, neurons: Array) -> Array:
    """Each neuron's quietest sample in each block of samples, quietest first: neurons x blocks."""
    size = -(-len(points) // BLOCKS)
    rows = np.column_stack(
        [
            first + (neurons @ points[first : first + size].T).argmin(axis=1)
            for first in range(0, len(points), size)
        ]
    )
    order = np.argsort(np.vecdot(points[rows], neurons[:, None]), axis=1)
    return np.take_along_axis(rows, order, axis=1)


def _climb_each(points: Array, form: Array, starts: Array, limit: int) -> tuple[Array, int]:
    peaks, work = [], 0
    for start in starts:
        peak, climbing = _climb(points, form, start, limit - work)
        peaks.append(peak)
        work += climbing
        if work >= limit:
            break
    return np.array(peaks), work


def _climb(points: Array, form: Array, start: Array, limit: int) -> tuple[Array, int]:
    """Gradient projection: go uphill along the faces touched, up to the next face or a crest."""
    dimensions, work = len(form), 0
    neuron = start / max(-(points @ start).min(), TOUCHING)
    for _ in range(10 + 4 * dimensions):
        activity = 1 + points @ neuron
        touching = activity < TOUCHING
        gradient, walls = form @ neuron, points[touching].T
        work += 60_000 + 2 * points.size + 10 * len(points) + 2 * walls.size * dimensions
        if work > limit:
            break
        pressure = nnls(walls, -gradient, maxiter=100 * dimensions)[0] if walls.size else []
        direction = gradient + walls @ pressure
        if direction @ direction <= 1e-16 * (gradient @ gradient):
            break
        closing = np.where(touching, 0, -(points @ direction)) / np.maximum(activity, TOUCHING)
        crest = -(direction @ form @ direction) / (direction @ direction)
        inverse_step = max(closing.max(), crest)
        if inverse_step <= 0:
            break
        neuron = neuron + direction / inverse_step
    return neuron, work
