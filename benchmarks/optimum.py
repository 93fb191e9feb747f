"""The time to the least energy: `theory.optimum` against CVXPY on the same convex problem."""

from functools import partial

import cvxpy as cp
import numpy as np
from scipy.spatial import ConvexHull

from benchmarks.timing import Timing, seconds
from neuropriors.replication.experiments.shared.lattice import cut_corner, lattice
from neuropriors.theory import optimum

WEIGHT_COST = 0.1
WITHIN = 1e-4  # the two energies must agree to this share; ours is certified to 1e-9
SOLVERS = "CLARABEL", "SCS"

DESIGNS = (
    2 * lattice([5, 5])[cut_corner([5, 5], 0.75) > 0] - 1,
    2 * lattice([9, 9])[cut_corner([9, 9], 0.5) > 0] - 1,
    2 * lattice([3, 3, 3])[cut_corner([3, 3, 3], 1.0) > 0] - 1,
    np.array([[1.0, 1, 1], [1, -1, -1], [-1, 1, -1], [-1, -1, 1]]),
)


def run() -> list[Timing]:
    ours, peer, solving = np.sum([race(sources) for sources in DESIGNS], axis=0)
    note = f"{len(DESIGNS)} designs; the solver alone takes {solving / peer:.0%} of CVXPY's time"
    return [Timing("optimum-cvxpy", ours, peer, note=note)]


def race(sources: np.ndarray) -> tuple[float, float, float]:
    """Our time, CVXPY's with its faster solver, and the part of that spent in the solver."""
    ours = partial(optimum, sources, weight_cost=WEIGHT_COST)
    times = []
    for solver in SOLVERS:
        problem = solved_programme(sources, solver)
        assert abs(problem.value / ours().energy - 1) < WITHIN
        whole = seconds(partial(solved_programme, sources, solver), repeats=10)
        times.append((whole, problem.solver_stats.solve_time))
    return seconds(ours, repeats=10), *min(times)


def solved_programme(sources: np.ndarray, solver: str) -> cp.Problem:
    """Eq. 2 as a semidefinite programme, which is exact for up to four sources.

    The neurons that need a bias of 1 form a polytope, whose vertices are normal to the facets of
    the sources' hull. A neuron is a nonnegative sum of the vertices of one simplex on its surface,
    and its bias is the sum of the coefficients. Their second moments are completely positive,
    which for up to four vertices means semidefinite and nonnegative.
    """
    centred = sources - sources.mean(axis=0)
    dimensions = centred.shape[1]
    facets = np.unique(ConvexHull(centred).equations.round(12), axis=0)
    vertices = facets[:, :-1] / facets[:, -1:]
    simplices = vertices[ConvexHull(vertices).simplices]
    to_gram = np.einsum("kia,kjb->abkij", simplices, simplices).reshape(dimensions**2, -1)

    moments = cp.Variable((len(simplices), dimensions, dimensions), symmetric=True)
    gram = cp.reshape(to_gram @ cp.vec(moments, order="C"), (dimensions, dimensions), order="C")
    inverse, identity = cp.Variable(gram.shape, symmetric=True), np.eye(dimensions)
    cost = centred.T @ centred / len(centred) + WEIGHT_COST * identity
    energy = cp.vdot(cost, gram) + cp.sum(moments) + WEIGHT_COST * cp.trace(inverse)
    schur = cp.bmat([[gram, identity], [identity, inverse]])
    problem = cp.Problem(cp.Minimize(energy), [moments >> 0, moments >= 0, schur >> 0])
    problem.solve(solver, canon_backend="SCIPY")
    return problem
