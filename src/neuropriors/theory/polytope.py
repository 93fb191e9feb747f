"""The polytope {w: 1 + w.x_i >= 0} of neurons with unit bias, found one sample at a time.

This is the double description method. Its vertices are the facet normals of the samples' hull, but
unlike Qhull it triangulates nothing, so a factorial design costs no more than its few facets. It
can also stop early: the samples used so far give a polytope that contains the true one.
"""

from dataclasses import dataclass

import numpy as np

from neuropriors.arrays import Array

# A neuron of unit length is silent on a whitened sample if its activity is below this.
SILENT = 1e-10
MAX_RAYS = 20_000
MAX_PAIRS = 20_000_000
STEP_WORK = 100_000


@dataclass(frozen=True)
class Polytope:
    """Neurons whose nonnegative sums are all those that are nonnegative on the samples used."""

    rays: Array
    """Unit vectors (bias, w), rays x (1 + dimensions). The vertices are w / bias."""
    silent: Array
    """Whether each ray is silent on each sample used, rays x samples."""
    checked: Array
    """Whether each ray is known to be nonnegative on every sample, used or not."""

    def heights(self, form: Array) -> Array:
        """w'Fw at each vertex; infinite along a ray that no sample has bounded yet."""
        bias, weights = self.rays[:, 0], self.rays[:, 1:]
        quadratic = np.vecdot(weights @ form, weights)
        return np.where(bias > SILENT, quadratic / np.maximum(bias, SILENT) ** 2, np.inf)

    @property
    def vertices(self) -> Array:
        return self.rays[:, 1:] / self.rays[:, :1]


def first_simplex(points: Array) -> Polytope:
    """The polytope of d + 1 samples that lie far apart."""
    return _simplex(points[_spanning(points, reach=1)])


def in_order(points: Array, limit: int) -> Polytope | None:
    """The whole polytope, from every sample in turn, or None if that takes more work than `limit`.

    In sorted order, a nearly full factorial is nearly a full factorial at every step, and so never
    has many facets. In any other order it can pass through exponentially many.
    """
    if len(points) * STEP_WORK > limit:
        return None
    chosen = _spanning(points, reach=1e-3)
    polytope = _simplex(points[chosen])
    for point in np.delete(points, chosen, axis=0):
        smaller, work = cut(polytope, point)
        limit -= work
        if smaller is None or limit < 0:
            return None
        polytope = smaller
    return polytope


def cut(polytope: Polytope, point: Array) -> tuple[Polytope | None, int]:
    """Use one more sample. Gives the new polytope, or None if that is too large, and the work."""
    rays, silent = polytope.rays, polytope.silent
    activity = rays[:, 0] + rays[:, 1:] @ point
    kept = activity >= -SILENT
    edges, work = _crossing_edges(
        polytope, np.flatnonzero(activity > SILENT), np.flatnonzero(~kept)
    )
    if edges is None or kept.sum() + len(edges[0]) > MAX_RAYS:
        return None, work
    above, below = edges
    new = _unit(activity[above, None] * rays[below] - activity[below, None] * rays[above])
    on_point = np.concatenate([activity[kept] <= SILENT, np.ones(len(new), dtype=bool)])
    smaller = Polytope(
        np.concatenate([rays[kept], new]),
        np.column_stack([np.concatenate([silent[kept], silent[above] & silent[below]]), on_point]),
        np.concatenate([polytope.checked[kept], np.zeros(len(new), dtype=bool)]),
    )
    return smaller, work + STEP_WORK + silent.size


def _crossing_edges(
    polytope: Polytope, above: Array, below: Array
) -> tuple[tuple[Array, Array] | None, int]:
    """The edges from a ray above to a ray below, and the work of finding them.

    Two rays share an edge if no third one is silent on all the samples on which both are.
    """
    if len(above) * len(below) > MAX_PAIRS:
        return None, 0
    needed = polytope.rays.shape[1] - 2
    silent = polytope.silent[:, polytope.silent[below].any(axis=0)].astype(np.float32)
    upper, lower = np.nonzero(silent[above] @ silent[below].T >= needed)
    work = len(above) * len(below) * (3 + silent.shape[1] // 16)
    above, below = above[upper], below[lower]

    # A ray that is silent on no more samples than it must be has an edge to each such partner.
    simple = polytope.silent.sum(axis=1) == needed + 1
    is_edge = simple[above] | simple[below]
    doubtful = np.flatnonzero(~is_edge)
    if len(doubtful) * len(silent) > MAX_PAIRS:
        return None, work
    if len(doubtful):
        shared = silent[above[doubtful]] * silent[below[doubtful]]
        is_edge[doubtful] = (shared @ (1 - silent).T == 0).sum(axis=1) == 2
        work += len(doubtful) * len(silent) * (2 + silent.shape[1] // 16)
    return (above[is_edge], below[is_edge]), work


def _spanning(points: Array, reach: float) -> list[int]:
    """d + 1 rows, each the first to lie `reach` times as far from the others' span as any does."""
    distances = 1 + np.vecdot(points, points)  # squared, for the rows (1, x)
    complement, chosen = np.eye(1 + points.shape[1]), []
    for _ in range(len(complement)):
        chosen.append(int((distances >= reach**2 * distances.max()).argmax()))
        axis = complement @ np.concatenate([[1], points[chosen[-1]]])
        axis /= np.linalg.norm(axis)
        complement -= np.outer(axis, axis)
        distances -= (axis[0] + points @ axis[1:]) ** 2
    return chosen


def _simplex(points: Array) -> Polytope:
    rays = _unit(np.linalg.inv(np.column_stack([np.ones(len(points)), points])).T)
    return Polytope(rays, ~np.eye(len(rays), dtype=bool), np.zeros(len(rays), dtype=bool))


def _unit(vectors: Array) -> Array:
    return vectors / np.sqrt(np.vecdot(vectors, vectors))[:, None]
