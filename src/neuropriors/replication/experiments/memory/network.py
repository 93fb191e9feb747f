"""The linear RNN, by which every solution is judged, and its task in a small basis.

Whatever its weights, a linear RNN's activity is a linear function of a few features of the trial
so far, such as "the first item, three steps ago". A *code* is features x neurons. Given a code,
the least weights that produce it and read it out are two linear regressions. The features are
orthonormal under the trials' weights, so the mean squared activity is the code's squared norm.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.linalg import orth

from neuropriors.arrays import Array
from neuropriors.replication.experiments.memory.tasks import Trials

RANK_TOLERANCE = 1e-9
PROBE_NEURONS = 128  # more than any task here has features


@dataclass(frozen=True)
class Network:
    """A linear RNN with a recurrent matrix and a bias for each action (Eqs. 124 to 126).

    Activity is a row, so each matrix is from x to.
    """

    input_weights: Array  # channels x neurons
    recurrent: Array  # actions x neurons x neurons
    biases: Array  # actions x neurons
    readout: Array  # neurons x outputs
    readout_bias: Array  # outputs

    def activity(self, trials: Trials) -> Array:
        """Trials x steps x neurons, starting from silence."""
        activity = trials.inputs @ self.input_weights
        before = np.zeros_like(activity[:, 0])
        for step, actions in enumerate(trials.actions.T):
            for action, (matrix, bias) in enumerate(zip(self.recurrent, self.biases, strict=True)):
                taken = actions == action
                activity[taken, step] += before[taken] @ matrix + bias
            before = activity[:, step]
        return activity

    def outputs(self, activity: Array) -> Array:
        """The affine readout of any activity."""
        return activity @ self.readout + self.readout_bias

    def energy(self, trials: Trials, activity: Array, weight_cost: float) -> float:
        """Mean squared activity plus `weight_cost` times the squared weights. Biases are free."""
        weights = (self.recurrent**2).sum() + (self.readout**2).sum()
        if not trials.free_inputs:
            weights += (self.input_weights**2).sum()
        return float((trials.weights * (activity**2).sum(axis=2)).sum() + weight_cost * weights)


def negativity(activity: Array) -> float:
    """The depth of the most negative activity.

    A small weight cost shrinks all activity, so below a peak of 1 this is relative to the peak.
    """
    return float(max(-activity.min(), 0) / min(np.abs(activity).max(), 1))


@dataclass(frozen=True)
class States:
    """The distinct states of a task, in any of which the activity must be nonnegative."""

    features: Array  # states x features
    targets: Array  # states x outputs
    shares: Array  # states

    @cached_property
    def weighted(self) -> Array:
        """The features times the root of each state's share: orthonormal columns."""
        return np.sqrt(self.shares)[:, None] * self.features

    @cached_property
    def centred(self) -> Array:
        """The features less their means, which a readout's free bias takes up."""
        return self.features - self.shares @ self.features

    @cached_property
    def equations(self) -> list[Array]:
        """Independent equations (sources, targets): sources @ code @ readout = targets."""
        root = np.sqrt(self.shares)[:, None]
        sides = root * self.centred, root * (self.targets - self.shares @ self.targets)
        return [orth(np.hstack(sides), RANK_TOLERANCE).T @ side for side in sides]


@dataclass(frozen=True)
class Dynamics:
    """Independent equations: after @ code = sum_a before[:, a] @ code @ W_a + inputs @ U.

    The weights that cost nothing are projected out, and follow from `free_after` and the like.
    """

    after: Array  # equations x features
    before: Array  # equations x actions x features
    inputs: Array  # equations x channels
    free_after: Array  # as above, with a row for each action's bias and then for each free input
    free_before: Array
    free_inputs: Array


def reduce(trials: Trials) -> tuple[States, Dynamics]:
    """A task's states and equations, in the basis of its features."""
    root = np.sqrt(trials.weights).reshape(-1, 1)
    spanning = _probe(trials) if trials.features is None else trials.features
    features = orth(root * spanning.reshape(len(root), -1), RANK_TOLERANCE) / root
    targets = trials.targets.reshape(len(root), -1)
    rows = np.hstack([features, targets]).round(7)
    _, first, state = np.unique(rows, axis=0, return_index=True, return_inverse=True)
    states = States(features[first], targets[first], np.bincount(state, trials.weights.ravel()))
    return states, _dynamics(trials, features, root)


def _probe(trials: Trials) -> Array:
    """The activity of a large random network, which spans that of every other."""
    random = np.random.default_rng(0)
    actions, size = trials.actions.max() + 1, PROBE_NEURONS
    network = Network(
        input_weights=random.normal(size=(trials.inputs.shape[2], size)),
        recurrent=random.normal(size=(actions, size, size)) / np.sqrt(size),
        biases=random.normal(size=(actions, size)) * trials.biases,
        readout=np.empty((size, 0)),
        readout_bias=np.empty(0),
    )
    return network.activity(trials)


def _dynamics(trials: Trials, features: Array, root: Array) -> Dynamics:
    steps = features.reshape(*trials.weights.shape, -1)
    previous = np.pad(steps[:, :-1], ((0, 0), (1, 0), (0, 0))).reshape(features.shape)
    taken = root * (trials.actions.reshape(-1, 1) == np.arange(trials.actions.max() + 1))
    after, before = root * features, taken[:, :, None] * previous[:, None, :]
    inputs = root * trials.inputs.reshape(len(root), -1)

    free = np.hstack([taken * trials.biases, inputs * trials.free_inputs])
    costly_inputs = inputs * (not trials.free_inputs)
    costly = np.hstack([after, before.reshape(len(root), -1), costly_inputs])
    solve_free = np.linalg.pinv(free, RANK_TOLERANCE)
    equations = orth(costly - free @ (solve_free @ costly), RANK_TOLERANCE).T
    parts = after, before, costly_inputs
    return Dynamics(
        *(np.tensordot(rows, part, 1) for rows in (equations, solve_free) for part in parts)
    )
