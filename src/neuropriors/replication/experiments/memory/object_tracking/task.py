"""Keep track of three objects while walking on a 3 x 3 torus (range paper, App. J.4).

A room is objects x 2: each object's place east and north of the agent, from 0 to SIDE - 1.
"""

import numpy as np

from neuropriors.arrays import Array
from neuropriors.replication.experiments.memory.tasks import MOVES, NO_ACTION, SIDE, Trials, tracked

OBJECTS = 3
ROOMS = np.indices((SIDE,) * 2 * OBJECTS).reshape(2 * OBJECTS, -1).T.reshape(-1, OBJECTS, 2)


def lined_up(rooms: Array) -> Array:
    """Whether each object is one step north-east of the next."""
    return ((rooms[..., :-1, :] - rooms[..., 1:, :]) % SIDE == 1).all(axis=(-2, -1))


def room_probabilities(random_share: float) -> Array:
    """How often each of ROOMS occurs, if that share is drawn at random and the rest lined up."""
    line = lined_up(ROOMS)
    return random_share / len(ROOMS) + (1 - random_share) * line / line.sum()


def walks(rooms: Array, moves: Array, shares: Array) -> Trials:
    """Trials that show a room once and then take `moves` (trials x moves, rows of MOVES).

    The activity must depend on where the objects are and not on the path there, so a network that
    gets every single move right gets walks of any length right.
    """
    actions = np.column_stack([np.full(len(rooms), NO_ACTION), moves])
    targets = tracked(rooms, -1, moves)
    inputs = targets * (actions == NO_ACTION)[..., None]
    weights = np.outer(shares, np.full(actions.shape[1], 1 / actions.shape[1]))
    return Trials(inputs, actions, targets, weights, features=targets)


def single_moves(probabilities: Array) -> Trials:
    """Every move from every room."""
    room, move = np.indices((len(ROOMS), len(MOVES))).reshape(2, -1)
    return walks(ROOMS[room], move[:, None], probabilities[room] / len(MOVES))


def random_walks(
    probabilities: Array, trials: int, steps: int, random: np.random.Generator
) -> Trials:
    """Random walks through freshly drawn rooms."""
    rooms = ROOMS[random.choice(len(ROOMS), trials, p=probabilities)]
    moves = random.integers(len(MOVES), size=(trials, steps))
    return walks(rooms, moves, np.full(trials, 1 / trials))
