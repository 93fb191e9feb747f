"""Maxima of an indefinite quadratic form that lie inside a polytope's faces, not at vertices."""

import numpy as np

from neuropriors.arrays import Array
from neuropriors.theory.polytope import Polytope

MAX_VERTICES = 2500
MAX_ENTRIES = 2_000_000
FLAT = 1e-12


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
