"""Simulate a recording whose modularity is known: a task, a code, noise, and what befalls it."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np
from numpy.random import Generator
from scipy.signal import lfilter
from scipy.stats import f_oneway

from neuropriors.arrays import Array

TRIALS, FRAMES = 320, 3000
RATE = 5.0  # spikes a trial
RARE_LEVELS = (0.7, 0.2, 0.07, 0.03)
# Roughly how often a mouse sees each pair of contrasts in Steinmetz et al. (2019).
CONTRASTS = np.array([[27, 4, 6, 9], [3, 2, 3, 6], [8, 3, 2, 3], [9, 9, 3, 2]])

Task = Literal["balanced", "rare levels", "contrasts", "band", "continuous", "repeating", "frames"]
Noise = Literal["spikes", "sparse spikes", "gaussian", "heavy tails", "larger if rare"]


@dataclass(frozen=True)
class Simulated:
    """A recording. `activity` holds rates until the noise is added."""

    activity: Array
    sources: Array
    covariates: Array | None = None
    sessions: Array | None = None
    animals: Array | None = None


Step = Callable[[Simulated, Generator], Simulated]


@dataclass(frozen=True)
class Scenario:
    """A task and a population."""

    selectivities: tuple[float, ...] = ()  # each neuron draws one; none for untuned neurons
    signal: float = 0.3  # the tuning's variance over the noise's
    signal_spread: float = 0  # the standard deviation of its logarithm over neurons
    one_favourite: bool = False  # every neuron prefers the first variable
    is_monotonic: bool = False  # the curve of a discrete variable only rises, or only falls
    products: float = 0  # the share of neurons that are pure interactions
    neurons: int = 60
    clusters: Literal["sessions", "animals"] | None = None  # which differ in their neurons
    levels: tuple[int, ...] = (4, 4)
    task: Task = "balanced"
    correlation: float = 0  # the share of trials on which the second variable copies the first
    blocks: int = 0  # in which the first variable comes
    noise: Noise = "spikes"
    before: Step | None = None  # changes the rates
    after: Step | None = None  # changes what was recorded
    is_sorted: bool = False  # afterwards, which the analyst knows

    @property
    def additive_truth(self) -> float:
        """The mean squared selectivity of the neurons with main effects; NaN if there are none."""
        return float(np.mean(np.square(self.selectivities))) if self.selectivities else np.nan

    @property
    def truth(self) -> float:
        return (1 - self.products) * self.additive_truth


def simulate(scenario: Scenario, rng: Generator, trials: int = TRIALS) -> Simulated:
    """One recording."""
    made = tuned(scenario, rng, trials)
    made = replace(made, activity=RATE + np.sqrt(RATE) * made.activity)
    made = scenario.before(made, rng) if scenario.before else made
    made = replace(made, activity=_noisy(made, scenario.noise, rng))
    made = scenario.after(made, rng) if scenario.after else made
    order = np.lexsort(made.sources.T) if scenario.is_sorted else slice(None)
    return replace(made, activity=made.activity[order], sources=made.sources[order])


def tuned(scenario: Scenario, rng: Generator, trials: int) -> Simulated:
    """The task, and each neuron's tuning in standard deviations of its noise."""
    sources, count = _sources(scenario, trials, rng), scenario.neurons
    if not scenario.selectivities:
        return Simulated(np.zeros((len(sources), count)), sources)
    selectivity, sessions, animals = rng.choice(scenario.selectivities, count), None, None
    if scenario.clusters:
        sessions = np.arange(count) // 12
        animals = sessions // 4 if scenario.clusters == "animals" else None
        cluster = sessions if animals is None else animals
        is_last = rng.random(count) < rng.beta(2, 2, cluster.max() + 1)[cluster]
        selectivity = np.array(scenario.selectivities)[is_last.astype(int)]
    variables = sources.shape[1]
    preferred = rng.integers(1 if scenario.one_favourite else variables, size=count)
    shares = selectivity * np.eye(variables)[preferred].T + (1 - selectivity) / variables
    curves = np.array([_curves(scenario, sources, i, rng) for i in range(variables)])
    tuning = (curves * np.sqrt(shares)[:, None]).sum(axis=0)
    tuning = np.where(rng.random(count) < scenario.products, curves.prod(axis=0), tuning)
    signal = np.minimum(scenario.signal * rng.lognormal(0, scenario.signal_spread, count), 1)
    return Simulated(tuning * np.sqrt(signal), sources, None, sessions, animals)


def _sources(scenario: Scenario, trials: int, rng: Generator) -> Array:
    levels = scenario.levels
    cells = rng.permutation(trials) % np.prod(levels)
    if scenario.task == "contrasts":
        cells = rng.choice(CONTRASTS.size, trials, p=CONTRASTS.ravel() / CONTRASTS.sum())
    sources = np.column_stack(np.unravel_index(cells, levels))
    match scenario.task:
        case "rare levels":
            sources = rng.choice(4, (trials, 2), p=RARE_LEVELS)
        case "band":
            sources[:, 1] = (sources[:, 0] + rng.integers(-1, 2, trials)).clip(0, levels[1] - 1)
        case "continuous":
            return rng.multivariate_normal([0, 0], [[1, 0.72], [0.72, 1]], trials).clip(-2, 2)
        case "repeating":  # as when an error is followed by the same trial again
            return sources[np.maximum.accumulate(np.arange(trials) * (rng.random(trials) > 0.4))]
        case "frames":  # position on a track and heading in degrees, both random walks
            position, heading = rng.normal(0, [0.12, 35], (FRAMES, 2)).cumsum(axis=0).T
            return np.column_stack([np.abs(position % 2 - 1), heading % 360])
    if scenario.correlation:
        sources[:, 1] = np.where(rng.random(trials) < scenario.correlation, *sources.T)
    if scenario.blocks:
        rounds = [rng.permutation(levels[0]) for _ in range(scenario.blocks // levels[0])]
        sources[:, 0] = np.concatenate(rounds)[np.arange(trials) * scenario.blocks // trials]
    return sources


def _curves(scenario: Scenario, sources: Array, variable: int, rng: Generator) -> Array:
    """Trials x neurons: a random curve for each, of unit variance over the levels or the frames."""
    values, count = sources[:, variable, None], scenario.neurons
    if scenario.task == "continuous":
        return standardised(values * rng.normal(size=count))
    if scenario.task == "band":
        ramps = np.outer(np.arange(values.max() + 1), rng.normal(size=count))
        return standardised(ramps)[values[:, 0]]
    if scenario.task != "frames":
        curves = standardised(rng.normal(size=(values.max() + 1, count)))
        if scenario.is_monotonic:
            curves = np.sort(curves, axis=0) * rng.choice([-1, 1], count)
        return curves[values[:, 0]]
    if variable == 0:
        return standardised(np.exp(-((values - rng.random(count)) ** 2) / 0.08))
    return standardised(np.exp(np.cos(np.radians(values - rng.uniform(0, 360, count)))))


def _noisy(made: Simulated, noise: Noise, rng: Generator) -> Array:
    rates, normal = made.activity, np.sqrt(RATE) * rng.normal(size=made.activity.shape)
    match noise:
        case "spikes":
            return rng.poisson(np.maximum(rates, 0.05))
        case "sparse spikes" if np.ptp(rates):  # 0.2 a trial, and none in the worst condition
            above = rates - rates.min(axis=0)
            return rng.poisson(0.2 * above / above.mean(axis=0))
        case "sparse spikes":
            return rng.poisson(0.05, rates.shape)
        case "heavy tails":
            return rates + np.exp(0.7 * normal)
        case "larger if rare":
            return rates + normal * (1 + (made.sources >= 2).any(axis=1, keepdims=True))
    return rates + normal


def standardised(values: Array) -> Array:
    return (values - values.mean(axis=0)) / values.std(axis=0)


def _wandering(persistence: float, shape: tuple[int, int], rng: Generator) -> Array:
    """A stationary autoregression of unit variance."""
    steps = rng.normal(size=shape)
    steps[1:] *= np.sqrt(1 - persistence**2)
    return lfilter([1], [1, -persistence], steps, axis=0)


def spanning(made: Simulated, rng: Generator, baseline: float, modulation: float) -> Simulated:
    """A tuned neuron's rate runs from `baseline` to `baseline + modulation`."""
    rise = made.activity - made.activity.min(axis=0)
    return replace(made, activity=baseline + modulation * rise / rise.max(axis=0).clip(1e-9))


def drifting(made: Simulated, rng: Generator, size: float = 0.2, block: int = 0) -> Simulated:
    """Each neuron's gain wanders, and adapts from the start of every `block` trials."""
    gain = np.exp(size * _wandering(0.98, made.activity.shape, rng))
    if block:
        gain *= 1 + np.exp(-4 * (np.arange(len(gain)) % block) / block)[:, None]
    return replace(made, activity=made.activity * gain)


def shared_gain(made: Simulated, rng: Generator, persistence: float = 0.9) -> Simulated:
    gain = np.exp(0.3 * _wandering(persistence, (len(made.activity), 1), rng))
    return replace(made, activity=made.activity * gain)


def running(made: Simulated, rng: Generator) -> Simulated:
    """Rates saturate in a speed, which rises with the first variable."""
    speed = np.exp(0.6 * (made.sources[:, :1] + rng.normal(size=(len(made.sources), 1))))
    effect = 1.2 * standardised(speed / (speed + 2)) * rng.normal(size=made.activity.shape[1])
    return replace(made, activity=made.activity + effect, covariates=speed)


def arousal(made: Simulated, rng: Generator) -> Simulated:
    """A gain of all the neurons, half of whose variance the stimuli drive."""
    evoked = standardised(made.sources.sum(axis=1, keepdims=True))
    pupil = standardised(evoked + rng.normal(size=evoked.shape))
    return replace(made, activity=made.activity * np.exp(0.2 * pupil), covariates=pupil)


def choosing(made: Simulated, rng: Generator) -> Simulated:
    """A third of the neurons follow only a choice, which depends on both stimuli."""
    evidence = np.diff(made.sources) + rng.normal(size=(len(made.sources), 1))
    choice = 1.0 * ((evidence > 0) != (rng.random(evidence.shape) < 0.1))
    rates = made.activity.copy()
    rates[:, ::3] = RATE + standardised(choice) * rng.choice([-1.8, 1.8], rates[0, ::3].size)
    return replace(made, activity=rates, covariates=choice)


def exponentiated(made: Simulated, rng: Generator) -> Simulated:
    """Every neuron adds two equal inputs, and exponentiates them."""
    inputs = standardised(rng.normal(size=(4, made.activity.shape[1])))
    drive = inputs[made.sources[:, 0]] + rng.permuted(inputs, axis=0)[made.sources[:, 1]]
    return replace(made, activity=RATE * np.exp(drive / 2))


def unrecorded(made: Simulated, rng: Generator) -> Simulated:
    return replace(made, covariates=None)


def lost(made: Simulated, rng: Generator) -> Simulated:
    """One neuron in twenty falls silent at a random trial."""
    trials, count = made.activity.shape
    ends = np.where(np.arange(count) % 20, trials, rng.integers(trials, size=count))
    return replace(made, activity=made.activity * (np.arange(trials)[:, None] < ends))


def artefact(made: Simulated, rng: Generator) -> Simulated:
    """A knock adds hundreds of spikes to every neuron on one trial."""
    trials, count = made.activity.shape
    is_hit = np.arange(trials) == rng.integers(trials)
    return replace(made, activity=made.activity + np.outer(is_hit, rng.integers(100, 900, count)))


def calcium(made: Simulated, rng: Generator, decay: float, noise: float = 0) -> Simulated:
    trace = lfilter([1], [1, -decay], made.activity - RATE, axis=0)
    return replace(made, activity=trace + noise * rng.normal(size=trace.shape))


def merged(made: Simulated, rng: Generator) -> Simulated:
    """Spike sorting adds 30 of the neurons to 30 others."""
    units = made.activity[:, 30:].copy()
    units[:, :30] += made.activity[:, :30]
    return replace(made, activity=units)


def resampled(made: Simulated, rng: Generator) -> Simulated:
    """Each neuron's trials of a condition are drawn with replacement, for a pseudo-population."""
    activity, cells = made.activity.copy(), made.sources @ [4, 1]
    for cell in np.unique(cells):
        own = activity[cells == cell]
        activity[cells == cell] = np.take_along_axis(own, rng.integers(len(own), size=own.shape), 0)
    return replace(made, activity=activity)


def chosen(made: Simulated, rng: Generator, by_condition: bool = False) -> Simulated:
    """Only the neurons that pass an analysis of variance at 1% are kept."""
    labellings = [made.sources @ [4, 1]] if by_condition else made.sources.T
    p_values = [
        f_oneway(*(made.activity[labels == each] for each in set(labels))).pvalue
        for labels in labellings
    ]
    return replace(made, activity=made.activity[:, np.min(p_values, axis=0) < 0.01])
