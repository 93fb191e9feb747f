"""A task for a linear RNN, written out trial by trial."""

from dataclasses import dataclass

from neuropriors.arrays import Array

NO_ACTION = -1  # a step that takes its input alone, with no recurrence and no bias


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
