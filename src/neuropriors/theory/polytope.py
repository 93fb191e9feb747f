"""The polytope {w: 1 + w.x_i >= 0} of neurons with unit bias, found one sample at a time.

This is the double description method. Its vertices are the facet normals of the samples' hull, but
unlike Qhull it triangulates nothing, so a factorial design costs no more than its few facets. It
can also stop early: the samples used so far give a polytope that contains the true one.
"""

import numpy as np

from neuropriors.arrays import Array

# A neuron of unit length is silent on a whitened sample if its activity is below this.
SILENT = 1e-10
MAX_RAYS = 20_000
MAX_PAIRS = 20_000_000
STEP_WORK = 100_000
MAX_VERTICES = 2500
MAX_ENTRIES = 2_000_000
FLAT = 1e-12


class Polytope:
    """Neurons whose nonnegative sums are all those that are nonnegative on the samples used.

    `rays` are unit vectors (bias, w), and the vertices are w / bias. `silent` says whether each
    ray is silent on each sample used, and `checked` whether it is known to be nonnegative on every
    sample, used or not. It starts as the simplex of the d + 1 samples that `_spanning` chooses.
    """

    def __init__(self, points: Array, reach: float = 1) -> None:
        self.first_samples = _spanning(points, reach)
        size = len(self.first_samples)
        lifted = np.column_stack([np.ones(size), points[self.first_samples]])
        self.rays = _unit(np.linalg.inv(lifted).T)
        self.silent, self.checked = ~np.eye(size, dtype=bool), np.zeros(size, dtype=bool)

    def heights(self, form: Array) -> Array:
        """w'Fw at each vertex; infinite along a ray that no sample has bounded yet."""
        bias, weights = self.rays[:, 0], self.rays[:, 1:]
        quadratic = np.vecdot(weights @ form, weights)
        return np.where(bias > SILENT, quadratic / np.maximum(bias, SILENT) ** 2, np.inf)

    def cut(self, point: Array) -> int | None:
        """Use one more sample, and give the work. If that is too much, give None and stay as is."""
        rays, silent = self.rays, self.silent
        activity = rays[:, 0] + rays[:, 1:] @ point
        kept = activity >= -SILENT
        edges = self._edges(np.flatnonzero(activity > SILENT), np.flatnonzero(~kept))
        if edges is None or kept.sum() + len(edges[0]) > MAX_RAYS:
            return None
        above, below, work = edges
        new = _unit(activity[above, None] * rays[below] - activity[below, None] * rays[above])
        on_earlier = np.concatenate([silent[kept], silent[above] & silent[below]])
        on_point = np.concatenate([activity[kept] <= SILENT, np.ones(len(new), dtype=bool)])
        self.rays = np.concatenate([rays[kept], new])
        self.silent = np.column_stack([on_earlier, on_point])
        self.checked = np.concatenate([self.checked[kept], np.zeros(len(new), dtype=bool)])
        return work + STEP_WORK + silent.size

    def _edges(self, above: Array, below: Array) -> tuple[Array, Array, int] | None:
        """The ends of each edge from a ray above to a ray below, and the work of finding them.

        Two rays share an edge if no third one is silent on all the samples on which both are.
        """
        if len(above) * len(below) > MAX_PAIRS:
            return None
        needed = self.rays.shape[1] - 2
        silent = self.silent[:, self.silent[below].any(axis=0)].astype(np.float32)
        upper, lower = np.nonzero(silent[above] @ silent[below].T >= needed)
        work = len(above) * len(below) * (3 + silent.shape[1] // 16)
        above, below = above[upper], below[lower]

        # A ray that is silent on no more samples than it must be has an edge to each such partner.
        simple = self.silent.sum(axis=1) == needed + 1
        is_edge = simple[above] | simple[below]
        doubtful = np.flatnonzero(~is_edge)
        if len(doubtful) * len(silent) > MAX_PAIRS:
            return None
        if len(doubtful):
            shared = silent[above[doubtful]] * silent[below[doubtful]]
            is_edge[doubtful] = (shared @ (1 - silent).T == 0).sum(axis=1) == 2
            work += len(doubtful) * len(silent) * (2 + silent.shape[1] // 16)
        return above[is_edge], below[is_edge], work


def in_order(points: Array, limit: int) -> Polytope | None:
    """The whole polytope, from every sample in turn, or None if that takes more work than `limit`.

    In sorted order, a nearly full factorial is nearly a full factorial at every step, and so never
    has many facets. In any other order it can pass through exponentially many.
    """
    if len(points) * STEP_WORK > limit:
        return None
    polytope = Polytope(points, reach=1e-3)
    for point in np.delete(points, polytope.first_samples, axis=0):
        work = polytope.cut(point)
        if work is None or work > limit:
            return None
        limit -= work
    return polytope


def interior_peaks(polytope: Polytope, form: Array, floor: float) -> tuple[Array, float, int]:
    """Where w'Fw exceeds `floor` in a bounded polytope, given that it does so at no vertex.

    Some highest point lies in a face on which the form is strictly concave, and so in a simplex of
    that face's vertices. Such simplices are grown from edges, a vertex at a time, and the
    stationary point of each is solved for. Gives those above `floor`, highest first; a bound on the
    whole polytope, which unless a limit was met is `floor` or the first one's height; and the work.
    """
    vertices = polytope.rays[:, 1:] / polytope.rays[:, :1]
    curvatures, axes = np.linalg.eigh(form)
    # Dropping the negative curvature makes the form convex, and so highest at a vertex.
    bound = float(((vertices @ axes) ** 2 @ np.maximum(curvatures, 0)).max())
    if bound <= floor or len(vertices) > MAX_VERTICES:
        return vertices[:0], max(bound, floor), vertices.size

    gram = vertices @ form @ vertices.T
    silent = polytope.silent.astype(np.float32)
    # A concave face has no more dimensions than the form has negative eigenvalues.
    linked = silent @ silent.T >= (curvatures >= 0).sum()
    linked &= 2 * gram - np.diag(gram) - np.diag(gram)[:, None] > FLAT * floor
    work = gram.size * (10 + silent.shape[1] // 16)
    # At a stationary w, each vertex u of the simplex has u'Fw = w'Fw, a mean of the u'Fv.
    useful = np.flatnonzero((linked & (gram > floor)).any(axis=1))
    if not len(useful):
        return vertices[:0], floor, work
    vertices, gram, later = vertices[useful], gram[useful][:, useful], linked[useful][:, useful]
    later = np.triu(later)

    found, complete = [vertices[:0]], True
    simplices = np.argwhere(later)
    while len(simplices):
        entries = simplices.size * (simplices.shape[1] + len(vertices) // 16)
        if entries > MAX_ENTRIES:
            complete = False
            break
        work += 100 * entries
        simplices, shares = _stationary(gram, simplices)
        inside = (shares > 0).all(axis=1)
        found.append(np.einsum("sv,svd->sd", shares[inside], vertices[simplices[inside]]))
        parent, extra = np.nonzero(later[simplices].all(axis=1))
        simplices = np.column_stack([simplices[parent], extra])

    points = np.concatenate(found)
    heights = np.vecdot(points @ form, points)
    highest = heights.max(initial=floor) if complete else min(bound, gram.max())
    return points[np.argsort(-heights)[: (heights > floor).sum()]], float(highest), work


def _stationary(gram: Array, simplices: Array) -> tuple[Array, Array]:
    """The simplices on which the form is strictly concave, and each vertex's share in its peak."""
    products = gram[simplices[:, :, None], simplices[:, None, :]]
    slope = products[:, 1:, :1] - products[:, :1, :1]
    curvature = products[:, 1:, 1:] - products[:, :1, 1:] - slope
    extremes = np.linalg.eigvalsh(curvature)
    concave = extremes[:, -1] < FLAT * np.minimum(extremes[:, 0], 0)
    steps = np.linalg.solve(curvature[concave], -slope[concave])[:, :, 0]
    return simplices[concave], np.column_stack([1 - steps.sum(axis=1), steps])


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


def _unit(vectors: Array) -> Array:
    return vectors / np.sqrt(np.vecdot(vectors, vectors))[:, None]
