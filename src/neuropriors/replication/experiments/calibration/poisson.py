"""Simulated recordings whose modularity is known: Poisson neurons in a task of two variables."""

from typing import Literal

import numpy as np

from neuropriors.arrays import Array

Population = Literal["modular", "mixed", "untuned"]


def balanced_trials(levels: int, repeats: int) -> Array:
    """Trials x 2: every pair of levels, `repeats` times."""
    return np.indices((levels, levels)).reshape(2, -1).T.repeat(repeats, axis=0)


def correlated_trials(
    levels: int, repeats: int, correlation: float, rng: np.random.Generator
) -> Array:
    """As many random trials. In a share `correlation` of them, the second copies the first."""
    trials = rng.integers(levels, size=(levels**2 * repeats, 2))
    copied = rng.random(len(trials)) < correlation
    trials[copied, 1] = trials[copied, 0]
    return trials


def spike_counts(
    population: Population,
    trials: Array,
    neurons: int,
    baseline: float,
    modulation: float,
    rng: np.random.Generator,
) -> Array:
    """Trials x neurons. A tuned neuron's mean runs from `baseline` to `baseline + modulation`.

    Tuning curves rise or fall in random steps. A modular neuron has one, and a mixed neuron is the
    sum of two with equal variance.
    """
    if population == "untuned":
        return rng.poisson(baseline, (len(trials), neurons))
    curves = np.sort(rng.random((2, trials.max() + 1, neurons)), axis=1)
    curves *= rng.choice([-1, 1], (2, 1, neurons)) / curves.std(axis=1, keepdims=True)
    if population == "modular":
        curves *= np.eye(2)[:, None, np.arange(neurons) % 2]
    drive = curves[0][:, None] + curves[1][None, :]
    drive -= drive.min(axis=(0, 1))
    rates = baseline + modulation * drive / drive.max(axis=(0, 1))
    return rng.poisson(rates[trials[:, 0], trials[:, 1]])
