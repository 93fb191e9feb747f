"""The plain definition of the model, by which every solution is judged."""

from dataclasses import dataclass

import numpy as np

from neuropriors.arrays import Array
from neuropriors.replication.experiments.memory.trials import Trials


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
