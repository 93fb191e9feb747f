"""Three tasks in which two items are remembered (range paper, Apps. J.1 to J.3)."""

from typing import Literal

import numpy as np

from neuropriors.arrays import Array
from neuropriors.replication.experiments.memory.trials import NO_ACTION, Trials
from neuropriors.replication.experiments.shared.item_codes import circle

Sampling = Literal["with replacement", "without replacement", "correlated"]

COLOURS, IMAGES = 4, 4
SEQUENCE_DELAY = 2  # the step between the second item and the first report
IMAGE_STEPS, IMAGE_ONSETS, IMAGE_REPORT = 10, (0, 4), 8


def pair_probabilities(items: int, sampling: Sampling) -> Array:
    """Items x items: how often each first item comes with each second.

    "correlated" shows opposite items twice as often as any other pair.

    >>> pair_probabilities(2, "correlated") * 6
    array([[1., 2.],
           [2., 1.]])
    """
    counts = np.ones((items, items))
    if sampling == "without replacement":
        counts -= np.eye(items)
    if sampling == "correlated":
        counts += np.roll(np.eye(items), items // 2, axis=1)
    return counts / counts.sum()


IMAGE_PAIRS = pair_probabilities(IMAGES, "without replacement")


def shown_pairs(probabilities: Array) -> tuple[Array, Array]:
    """The pairs that occur (pairs x 2), in the order of every task's trials, and their shares."""
    return np.argwhere(probabilities > 0), probabilities[probabilities > 0]


def sequence_task(code: Array, probabilities: Array) -> Trials:
    """Xie et al.: see two items, wait a step, then report them in order (Eq. 124)."""
    pairs, shares = shown_pairs(probabilities)
    inputs, targets = np.zeros((2, len(pairs), 5, code.shape[1]))
    inputs[:, :SEQUENCE_DELAY] = targets[:, SEQUENCE_DELAY + 1 :] = code[pairs]
    actions = np.zeros((len(pairs), 5), dtype=int)
    return Trials(inputs, actions, targets, np.outer(shares, np.full(5, 1 / 5)))


def cued_task(probabilities: Array, biases: bool) -> Trials:
    """Panichello and Buschman: hold two colours, then report the one that is cued (Eq. 125).

    Each pair has an input channel of its own, at no cost, so the delay activity is any function of
    the pair. All the trials that cue the top colour come first.
    """
    pairs, shares = shown_pairs(probabilities)
    count = len(pairs)
    inputs, targets = np.zeros((2 * count, 2, count)), np.zeros((2 * count, 2, 2))
    inputs[:, 0] = np.tile(np.eye(count), (2, 1))
    targets[:, 1] = circle(len(probabilities))[pairs.T.ravel()]
    actions = np.column_stack([np.full(2 * count, NO_ACTION), np.repeat([0, 1], count)])
    # The delay and the two cued states count equally, and each delay is in two trials.
    weights = np.outer(np.tile(shares, 2), [1 / 6, 1 / 3])
    return Trials(inputs, actions, targets, weights, free_inputs=True, biases=biases)


def image_task(probabilities: Array) -> Trials:
    """Warden and Miller: see two images, each followed by a delay, then report both (App. J.3).

    The step that brings the second image has a recurrent matrix and bias of its own.
    """
    pairs, shares = shown_pairs(probabilities)
    count, images = len(pairs), len(probabilities)
    shown = np.eye(images)[pairs]
    inputs = np.zeros((count, IMAGE_STEPS, images))
    inputs[:, IMAGE_ONSETS] = shown
    targets = np.zeros((count, IMAGE_STEPS, 2 * images))
    targets[:, IMAGE_REPORT] = shown.reshape(count, -1)
    actions = np.zeros((count, IMAGE_STEPS), dtype=int)
    actions[:, IMAGE_ONSETS] = NO_ACTION, 1
    return Trials(inputs, actions, targets, np.outer(shares, np.full(IMAGE_STEPS, 1 / IMAGE_STEPS)))
