"""Two tanh teachers, and inputs that steer their hidden states to a chosen distribution (App. H.2).

The pair is held as one network with block-diagonal weights: units 0 and 1 are the first teacher's,
and 2 and 3 the second's. Its input weights are the identity.
"""

from dataclasses import dataclass

import numpy as np
from scipy.linalg import block_diag
from scipy.optimize import linear_sum_assignment
from scipy.spatial.distance import cdist

from neuropriors.arrays import Array
from neuropriors.replication.experiments.recurrent.teacher_student import Teachers
from neuropriors.replication.training.orthogonal import orthogonal

TEACHERS, UNITS = 2, 2


@dataclass(frozen=True)
class Lesson:
    """h_t = tanh(W_rec h_{t-1} + i_t) and o_t = W_out h_t. Arrays are sequences x time x units."""

    w_rec: Array
    w_out: Array
    inputs: Array
    states: Array

    @property
    def outputs(self) -> Array:
        return self.states @ self.w_out.T


def lesson(table: Array, count: int, settings: Teachers, rng: np.random.Generator) -> Lesson:
    """`count` sequences in which each teacher's unit k and the other's are distributed as `table`.

    The weights are drawn first, so that equal generators give every distribution the same teachers.
    """
    w_rec = block_diag(*(orthogonal(UNITS, UNITS, rng) for _ in range(TEACHERS)))
    w_out = block_diag(*(orthogonal(1, UNITS, rng) for _ in range(TEACHERS)))
    inputs, states = np.empty((2, count, settings.length, TEACHERS * UNITS))
    state = np.zeros_like(states[:, 0])
    for t in range(settings.length):
        drift = state @ w_rec.T
        wanted = settings.reach * sample(table, count, rng)
        state = wanted[assign(drift, np.arctanh(wanted), settings.assigned_together)]
        inputs[:, t], states[:, t] = np.arctanh(state) - drift, state
    return Lesson(w_rec, w_out, inputs, states)


def sample(table: Array, count: int, rng: np.random.Generator) -> Array:
    """Independent states of all four units, each from -1 to 1."""
    cells = rng.choice(table.size, size=(count, UNITS), p=table.ravel())
    corners = np.hstack(np.unravel_index(cells, table.shape))
    return 2 * (corners + rng.random(corners.shape)) / len(table) - 1


def assign(drift: Array, drives: Array, together: int) -> Array:
    """Which drive each sequence gets, so that the inputs, drive less drift, have least energy."""
    order = []
    for first in range(0, len(drift), together):
        chunk = slice(first, first + together)
        cost = cdist(drift[chunk], drives[chunk], "sqeuclidean")
        # Shifting a column changes no optimum, and saves the solver a third of its search.
        _, chosen = linear_sum_assignment(cost - cost.min(axis=0))
        order.append(first + chosen)
    return np.concatenate(order)
