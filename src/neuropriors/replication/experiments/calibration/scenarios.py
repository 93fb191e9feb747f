"""Simulated recordings that could mislead a score, each with the score that it should get."""

from dataclasses import dataclass, replace
from typing import Literal

import numpy as np
from scipy.signal import lfilter

from neuropriors.arrays import Array

NEURONS, TRIALS = 50, 320
STRONG, WEAK = 0.3, 0.065  # tuning variance over noise variance; half of weak neurons are detected
UNBALANCED = (0.7, 0.2, 0.07, 0.03)

Order = Literal["random", "first blocked", "all blocked", "repeating", "sorted afterwards"]
Noise = Literal["gaussian", "spikes", "heavy tails", "larger if rare", "shared"]


@dataclass(frozen=True)
class Scenario:
    """A task and a population. Gaussian noise has a variance of 1, drift included."""

    selectivities: tuple[float, ...] = ()  # each neuron draws one; none for untuned neurons
    signal: float = STRONG
    levels: tuple[int, ...] = (4, 4)
    frequencies: tuple[float, ...] | None = None  # of each variable's levels
    correlation: float = 0  # the share of trials on which the second variable copies the first
    band: bool = False  # the variables are at most a level apart, and tuning is linear
    order: Order = "random"
    noise: Noise = "gaussian"
    rate: float = 0.2  # spikes a trial, if the noise is that of spikes
    drift: float = 0  # its share of the noise
    persistence: float = 0.98  # the drift's correlation from one trial to the next
    neurons: int = NEURONS
    sessions: int = 1  # each moves its neurons' selectivity by up to 0.3
    running: float = 0  # neurons follow a covariate, which rises this much a level of one variable

    @property
    def truth(self) -> float:
        """The mean selectivity of the population that the neurons are drawn from."""
        return float(np.mean(self.selectivities)) if self.selectivities else np.nan


@dataclass(frozen=True)
class Simulated:
    """The arguments of `tuning_modularity`."""

    activity: Array
    sources: Array
    covariates: Array | None = None
    sessions: Array | None = None


UNTUNED = Scenario()
MIXED, THREE_TO_ONE, MODULAR = (Scenario((selectivity,)) for selectivity in (0, 0.5, 1))

SCENARIOS = {
    "Poisson spikes": replace(UNTUNED, noise="spikes", rate=4),
    "sparse spikes": replace(UNTUNED, noise="spikes", rate=0.05, frequencies=UNBALANCED),
    "heavy tails": replace(UNTUNED, noise="heavy tails", frequencies=UNBALANCED),
    "noise shared by neurons": replace(UNTUNED, noise="shared"),
    "noise doubled in rare levels": replace(
        UNTUNED, noise="larger if rare", frequencies=UNBALANCED
    ),
    "slow drift, one variable blocked": replace(UNTUNED, drift=0.2, order="first blocked"),
    "faint drift, one variable blocked": replace(UNTUNED, drift=0.02, order="first blocked"),
    "fast drift, all blocked": replace(UNTUNED, drift=1, persistence=0.2, order="all blocked"),
    "slow drift, all blocked": replace(UNTUNED, drift=0.2, order="all blocked"),
    "slow drift, random order": replace(UNTUNED, drift=0.2),
    "slow drift, conditions often repeated": replace(UNTUNED, drift=0.5, order="repeating"),
    "running speed, as a covariate": replace(UNTUNED, running=0.5),
    "mixed": MIXED,
    "mixed, three variables": replace(MIXED, levels=(3, 3, 3)),
    "mixed, five binary variables": replace(MIXED, levels=(2,) * 5),
    "mixed, unbalanced levels": replace(MIXED, frequencies=UNBALANCED),
    "mixed, unbalanced levels, signal of 1": replace(MIXED, frequencies=UNBALANCED, signal=1),
    "mixed, half detected": replace(MIXED, signal=WEAK),
    "mixed, linear on a diagonal band": replace(MIXED, band=True),
    "mixed, sparse spikes": replace(MIXED, noise="spikes"),
    "mixed, running speed follows a variable": replace(MIXED, running=1.3),
    "3 to 1": THREE_TO_ONE,
    "3 to 1, half detected": replace(THREE_TO_ONE, signal=WEAK),
    "3 to 1, correlated variables": replace(THREE_TO_ONE, correlation=0.6),
    "3 to 1, shared noise": replace(THREE_TO_ONE, noise="shared"),
    "3 to 1, drift, sorted afterwards": replace(THREE_TO_ONE, drift=0.2, order="sorted afterwards"),
    "3 to 1, running speed": replace(THREE_TO_ONE, running=0.5),
    "3 to 1, five sessions that differ": replace(THREE_TO_ONE, sessions=5),
    "half mixed, half modular": Scenario((0, 1)),
    "half mixed, half modular, four neurons": Scenario((0, 1), neurons=4),
    "modular": MODULAR,
    "modular, half detected": replace(MODULAR, signal=WEAK),
    "modular, linear on a diagonal band": replace(MODULAR, band=True),
    "modular, sparse spikes": replace(MODULAR, noise="spikes"),
    "modular, drift, conditions often repeated": replace(MODULAR, drift=0.5, order="repeating"),
}

PAIRS = {
    "one population": (THREE_TO_ONE, THREE_TO_ONE),
    "half the signal": (THREE_TO_ONE, replace(THREE_TO_ONE, signal=STRONG / 2)),
    "half the signal, weak": (
        replace(THREE_TO_ONE, signal=2 * WEAK),
        SCENARIOS["3 to 1, half detected"],
    ),
    "half the signal, weak, modular": (
        replace(MODULAR, signal=2 * WEAK),
        SCENARIOS["modular, half detected"],
    ),
    "3 to 1 against modular": (THREE_TO_ONE, MODULAR),
}


def simulate(scenario: Scenario, rng: np.random.Generator) -> Simulated:
    """One recording."""
    sources = _trials(scenario, rng)
    sessions = np.arange(scenario.neurons) % scenario.sessions
    activity = _with_noise(_tuning(scenario, sources, sessions, rng), scenario, sources, rng)
    speed = None
    if scenario.running:
        speed = scenario.running * sources[:, :1] + rng.normal(size=(TRIALS, 1))
        activity = activity + speed * rng.normal(size=scenario.neurons)
    if scenario.order == "sorted afterwards":
        order = np.lexsort(sources.T)
        activity, sources = activity[order], sources[order]
    return Simulated(activity, sources, speed, sessions)


def _trials(scenario: Scenario, rng: np.random.Generator) -> Array:
    columns = [rng.choice(levels, TRIALS, p=scenario.frequencies) for levels in scenario.levels]
    sources = np.column_stack(columns)
    copied = rng.random(TRIALS) < scenario.correlation
    sources[copied, 1] = sources[copied, 0]
    if scenario.band:
        sources[:, 1] = (sources[:, 0] + rng.integers(-1, 2, TRIALS)).clip(
            0, scenario.levels[1] - 1
        )
    if scenario.order == "first blocked":
        sources[:, 0].sort()
    if scenario.order == "all blocked":
        return sources[np.lexsort(sources.T)]
    if scenario.order == "repeating":  # as when an error is followed by the same trial again
        return sources[np.maximum.accumulate(np.arange(TRIALS) * (rng.random(TRIALS) > 0.4))]
    return sources


def _tuning(scenario: Scenario, sources: Array, sessions: Array, rng: np.random.Generator) -> Array:
    """Trials x neurons: sums of random curves, whose variances over levels have the set shares."""
    tuning, variables = np.zeros((TRIALS, scenario.neurons)), len(scenario.levels)
    if not scenario.selectivities:
        return tuning
    selectivity = rng.choice(scenario.selectivities, scenario.neurons)
    if scenario.sessions > 1:
        selectivity = selectivity + rng.uniform(-0.3, 0.3, scenario.sessions)[sessions]
    preferred = rng.integers(variables, size=scenario.neurons)
    for variable, levels in enumerate(scenario.levels):
        share = selectivity * (preferred == variable) + (1 - selectivity) / variables
        curves = rng.normal(size=(levels, scenario.neurons))
        if scenario.band:
            curves = np.outer(np.arange(levels), curves[0])
        curves = (curves - curves.mean(axis=0)) / curves.std(axis=0)
        tuning += (curves * np.sqrt(scenario.signal * share))[sources[:, variable]]
    return tuning


def _with_noise(
    tuning: Array, scenario: Scenario, sources: Array, rng: np.random.Generator
) -> Array:
    if scenario.noise == "spikes":
        if not scenario.selectivities:
            return rng.poisson(scenario.rate, tuning.shape)
        # Silent in its worst condition, where the noise is then 0.
        above = tuning - tuning.min(axis=0)
        return rng.poisson(scenario.rate * above / above.mean(axis=0))
    noise = rng.normal(size=tuning.shape)
    if scenario.noise == "heavy tails":
        noise = np.exp(1.5 * noise)
    if scenario.noise == "larger if rare":
        noise *= 1 + (sources >= 2).any(axis=1, keepdims=True)
    if scenario.noise == "shared":  # a correlation of 0.2
        noise = np.sqrt(0.8) * noise + np.sqrt(0.2) * rng.normal(size=(TRIALS, 1))
    if scenario.drift:
        steps = rng.normal(size=tuning.shape)
        steps[1:] *= np.sqrt(1 - scenario.persistence**2)
        drift = lfilter([1], [1, -scenario.persistence], steps, axis=0)
        noise = np.sqrt(1 - scenario.drift) * noise + np.sqrt(scenario.drift) * drift
    return tuning + noise
