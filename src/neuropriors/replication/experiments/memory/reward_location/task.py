"""Walk on a 3 x 3 torus, and report your position and the reward's displacement from you.

A room is the reward's place. A state is a position and a displacement, each a place.
"""

from itertools import product

import numpy as np

from neuropriors.arrays import Array
from neuropriors.replication.experiments.memory import tasks
from neuropriors.replication.experiments.memory.tasks import CELLS, MOVES, PLACES, Trials, places

START, CENTRE = 0, 4  # the places of cells (0, 0) and (1, 1)
SHOW = len(MOVES)  # the action that shows the room. It follows silence, so it is only a bias
COVERING_MOVES = 3  # two reach any cell, so the third takes every move from every cell


def room_probabilities(fixed_share: float) -> Array:
    """How often the reward is at each place.

    With every room fixed there are two, since in one alone position would give the displacement.

    >>> room_probabilities(1).nonzero()
    (array([0, 4]),)
    """
    at = np.eye(PLACES)
    if fixed_share == 1:
        return (at[START] + at[CENTRE]) / 2
    return fixed_share * at[CENTRE] + (1 - fixed_share) / PLACES


def state_probabilities(fixed_share: float, walk_states: int) -> Array:
    """Positions x displacements: the share of their steps that random walks spend in each state."""
    transition = np.eye(PLACES)[places(CELLS[:, None] + MOVES)].mean(axis=1)
    visits = [np.linalg.matrix_power(transition, step)[START] for step in range(walk_states)]
    rooms = places(CELLS[:, None] + CELLS)
    return np.mean(visits, axis=0)[:, None] * room_probabilities(fixed_share)[rooms]


def walks(rooms: Array, moves: Array, probabilities: Array) -> Trials:
    """Trials that show a room once and then take `moves` (trials x moves, rows of MOVES).

    The steps that are in one state share its probability. The activity must depend on the state
    and not on the path there, so its mean square is then that of the random walks.
    """
    starts = CELLS[np.column_stack([np.full_like(rooms, START), rooms])]
    targets = tasks.tracked(starts, np.array([1, -1]), moves)
    index = tasks.reported(targets) @ np.array([PLACES, 1])
    weights = probabilities.ravel()[index] / np.bincount(index.ravel())[index]
    actions = np.column_stack([np.full(len(rooms), SHOW), moves])
    inputs = np.eye(PLACES)[rooms, None] * (actions == SHOW)[..., None]
    return Trials(inputs, actions, targets, weights, features=targets)


def covering_walks(probabilities: Array) -> Trials:
    """Every move from every state. A network that gets these right gets every walk right."""
    rooms = np.flatnonzero(probabilities[START])
    trials = np.array(list(product(rooms, *[range(len(MOVES))] * COVERING_MOVES)))
    return walks(trials[:, 0], trials[:, 1:], probabilities)
