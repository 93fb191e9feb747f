"""Tasks for a linear RNN: three with two remembered items, and the torus of the other two."""

from dataclasses import dataclass

import numpy as np

from neuropriors.arrays import Array
from neuropriors.replication.experiments.memory import WITHOUT, Sampling
from neuropriors.replication.experiments.shared.item_codes import circle

NO_ACTION = -1  # a step that takes its input alone, with no recurrence and no bias

COLOURS, IMAGES = 4, 4
SEQUENCE_DELAY = 2  # the step between the second item and the first report
IMAGE_STEPS, IMAGE_ONSETS, IMAGE_REPORT = 10, (0, 4), 8

# The torus on which an agent walks. A cell is (east, north), each from 0 to SIDE - 1.
SIDE = 3
PLACES = SIDE**2
CELLS = np.argwhere(np.ones((SIDE, SIDE)))  # in the order of `places`
MOVES = np.array([[0, 1], [0, -1], [1, 0], [-1, 0]])  # north, south, east, west


@dataclass(frozen=True)
class Trials:
    """Every kind of trial of a task. Each array starts with the axes trials x steps."""

    inputs: Array  # trials x steps x channels
    actions: Array  # which recurrent matrix and bias lead into the step, or NO_ACTION
    targets: Array  # trials x steps x outputs
    weights: Array  # each step's share of the mean activity; they sum to 1
    features: Array | None = None  # if given, the activity must be linear in these
    free_inputs: bool = False  # whether the input weights cost nothing
    biases: bool = True  # whether the recurrent steps have biases


def shown_pairs(items: int, sampling: Sampling) -> tuple[Array, Array]:
    """The pairs that occur (pairs x 2), in the order of every task's trials, and their shares.

    "correlated" shows opposite items twice as often as any other pair.

    >>> pairs, shares = shown_pairs(2, "correlated")
    >>> pairs.tolist(), 6 * shares
    ([[0, 0], [0, 1], [1, 0], [1, 1]], array([1., 2., 2., 1.]))
    """
    counts = np.ones((items, items))
    if sampling == "without replacement":
        counts -= np.eye(items)
    if sampling == "correlated":
        counts += np.roll(np.eye(items), items // 2, axis=1)
    return np.argwhere(counts), counts[counts > 0] / counts.sum()


def sequence_task(code: Array, sampling: Sampling) -> Trials:
    """Xie et al.: see two rows of `code`, wait a step, then report them in order (Eq. 124)."""
    pairs, shares = shown_pairs(len(code), sampling)
    inputs, targets = np.zeros((2, len(pairs), 5, code.shape[1]))
    inputs[:, :SEQUENCE_DELAY] = targets[:, SEQUENCE_DELAY + 1 :] = code[pairs]
    actions = np.zeros((len(pairs), 5), dtype=int)
    return Trials(inputs, actions, targets, np.outer(shares, np.full(5, 1 / 5)))


def cued_task(sampling: Sampling, biases: bool) -> Trials:
    """Panichello and Buschman: hold two colours, then report the one that is cued (Eq. 125).

    Each pair has an input channel of its own, at no cost, so the delay activity is any function of
    the pair. All the trials that cue the top colour come first.
    """
    pairs, shares = shown_pairs(COLOURS, sampling)
    count = len(pairs)
    inputs, targets = np.zeros((2 * count, 2, count)), np.zeros((2 * count, 2, 2))
    inputs[:, 0] = np.tile(np.eye(count), (2, 1))
    targets[:, 1] = circle(COLOURS)[pairs.T.ravel()]
    actions = np.column_stack([np.full(2 * count, NO_ACTION), np.repeat([0, 1], count)])
    # The delay and the two cued states count equally, and each delay is in two trials.
    weights = np.outer(np.tile(shares, 2), [1 / 6, 1 / 3])
    return Trials(inputs, actions, targets, weights, free_inputs=True, biases=biases)


def image_task() -> Trials:
    """Warden and Miller: see two images, each followed by a delay, then report both (App. J.3).

    The step that brings the second image has a recurrent matrix and bias of its own.
    """
    pairs, shares = shown_pairs(IMAGES, WITHOUT)
    count, shown = len(pairs), np.eye(IMAGES)[pairs]
    inputs = np.zeros((count, IMAGE_STEPS, IMAGES))
    inputs[:, IMAGE_ONSETS] = shown
    targets = np.zeros((count, IMAGE_STEPS, 2 * IMAGES))
    targets[:, IMAGE_REPORT] = shown.reshape(count, -1)
    actions = np.zeros((count, IMAGE_STEPS), dtype=int)
    actions[:, IMAGE_ONSETS] = NO_ACTION, 1
    return Trials(inputs, actions, targets, np.outer(shares, np.full(IMAGE_STEPS, 1 / IMAGE_STEPS)))


def places(cells: Array) -> Array:
    """Each cell as one number, below PLACES. The edges wrap around.

    >>> places(np.array([[0, 2], [1, 0], [-1, 3]]))
    array([2, 3, 6])
    """
    return cells % SIDE @ np.array([SIDE, 1])


def tracked(starts: Array, signs: Array | int, moves: Array) -> Array:
    """Trials x steps x outputs: some places, each one-hot, before the first move and after each.

    `starts` is trials x sources x 2, and `moves` is trials x moves, of rows of MOVES. A source
    moves with the agent where its sign is 1, and against it, as a fixed object does, where -1.
    """
    travelled = np.pad(MOVES[moves], ((0, 0), (1, 0), (0, 0))).cumsum(axis=1)
    return one_hot(places(starts[:, None] + np.reshape(signs, (-1, 1)) * travelled[:, :, None]))


def one_hot(sources: Array) -> Array:
    """PLACES outputs for each place along the last axis."""
    return np.eye(PLACES)[sources].reshape(*sources.shape[:-1], -1)


def reported(outputs: Array) -> Array:
    """The inverse of `one_hot`: the place of the largest output for each source."""
    return outputs.reshape(*outputs.shape[:-1], -1, PLACES).argmax(axis=-1)
