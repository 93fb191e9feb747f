"""Tuning modularity: a score for noisy recordings, from 0 (evenly mixed) to 1 (modular)."""

from dataclasses import dataclass, field

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from neuropriors.arrays import Array
from neuropriors.metrics.estimate import Estimate
from neuropriors.metrics.kinds import KINDS, find_kinds
from neuropriors.metrics.population import TUNED, Population, read_population
from neuropriors.metrics.references import references
from neuropriors.metrics.selectivities import Selectivities, find_selectivities
from neuropriors.metrics.tuning_notes import covariate_notes, drift_notes, score_notes

USED = "used"


@dataclass(frozen=True)
class TuningModularity:
    """How modular a recorded population is, and what that rests on.

    Attributes
    ----------
    score : float or None
        From 0 (evenly mixed) to 1 (modular). None if no neuron is detectably tuned.
    interval : (float, float) or None
        The 95% interval of the score.
    additive_score, additive_interval
        The same for main effects alone. None if no tuned neuron has any.
    kinds : dict
        How many of the used neurons are "pure", "additive" and "interacting".
    reference : dict
        The scores of "modular" and evenly "mixed" neurons with these trials and this signal, and
        of this population "rotated" at random.
    matrix : ndarray of shape (sources, neurons)
        The variance that each source explains, as a share of the neuron's variance over trials.
    sources : tuple of str
        The names of the matrix's rows.
    drift : str or None
        None unless activity drifts and levels repeat. Then "confounded" (the drifting neurons are
        left out), "allowed for" (as more noise) or "sorted" (the rows were, afterwards).
    draws_skipped : int
        Bootstrap draws that held no neuron: 0, as every draw gives each neuron some weight.

    Examples
    --------
    >>> sources = np.indices((2, 2, 2)).reshape(3, -1).T[:, :2]
    >>> a, b = sources.T
    >>> found = tuning_modularity(np.column_stack([a, b, a + b, a ^ b]), sources)
    >>> round(found.score, 2), round(found.additive_score, 2), found.kinds
    (0.5, 0.67, {'pure': 2, 'additive': 1, 'interacting': 1})
    """

    score: float | None
    interval: tuple[float, float] | None
    draws_skipped: int
    reference: dict[str, float | None]
    matrix: Array
    sources: tuple[str, ...]
    additive_score: float | None
    additive_interval: tuple[float, float] | None
    kinds: dict[str, int]
    trial_notes: tuple[str, ...]
    score_notes: tuple[str, ...]
    drift: str | None
    estimate: Estimate | None
    population: Population = field(repr=False)
    _neurons: pd.DataFrame

    @property
    def used(self) -> Array:
        """The neurons that enter the score."""
        return (self._neurons["status"] == USED).to_numpy()

    @property
    def notes(self) -> tuple[str, ...]:
        """What was done about drift, and what else to know before quoting the score."""
        return self.trial_notes + self.score_notes

    def to_frame(self) -> pd.DataFrame:
        """A row a neuron. The score is the mean of `selectivity` less `noise_bias`."""
        shares = {f"variance_{name}": self.matrix[i] for i, name in enumerate(self.sources)}
        return self._neurons.assign(**shares)


def tuning_modularity(
    activity: ArrayLike,
    sources: ArrayLike,
    *,
    covariates: ArrayLike | None = None,
    sessions: ArrayLike | None = None,
    interleaved: bool = False,
    seed: int = 0,
    progress: bool = False,
) -> TuningModularity:
    """How modular the tuned neurons of a recording are.

    The score is Eq. 108 of the range paper on the variance that each variable explains beyond the
    others, over the neurons that pass a permutation test, less the bias of noise and selection.

    Parameters
    ----------
    activity : array-like of shape (trials, neurons)
        In any units, with trials in the order in which they were run. NaN marks a trial on which
        a neuron was not recorded.
    sources : array-like of shape (trials, variables)
        Each distinct value is a level, and conditions must repeat.
    covariates : array-like of shape (trials, covariates), optional
        What to account for first, such as running speed. Numbers have a linear effect, and each
        value of a text has its own.
    sessions : array-like of shape (neurons,), optional
        Each neuron's session. The interval then includes how sessions differ.
    interleaved : bool
        The conditions came in random order, whatever the order of the rows, so drift is harmless.
    seed : int
        Of the shuffles, the simulated twins and the bootstrap.
    progress : bool
        Show a bar on stderr during long work.

    Returns
    -------
    TuningModularity
        Its `score` is None if no neuron is detectably tuned, or drift can't be told from tuning.

    Examples
    --------
    >>> rng = np.random.default_rng(0)
    >>> sources = rng.integers(3, size=(600, 2))
    >>> round(tuning_modularity(rng.poisson(2 + 3 * np.tile(sources, 20)), sources).score, 1)
    1.0
    >>> print(tuning_modularity(rng.poisson(5, size=(600, 40)), sources).score)
    None
    """
    population = read_population(activity, sources, covariates, sessions, interleaved)
    population = population.tested(seed, progress)
    return describe(population, find_selectivities(population, additive=False, seed=seed), seed)


def main_effects_score(activity: ArrayLike, sources: ArrayLike, seed: int = 0) -> Estimate | None:
    """The `additive_score` of interleaved trials, without the rest of `tuning_modularity`."""
    population = read_population(activity, sources, interleaved=True).tested(seed)
    return find_selectivities(population, additive=True, seed=seed).estimate


def describe(
    population: Population, found: Selectivities, seed: int, kinds: Array | None = None
) -> TuningModularity:
    """The score that was `found`, with the kinds of the neurons (unless known) and references."""
    names, used = population.sources, found.used
    matrix = found.variance[population.conditions.column_of_source]
    unclear = np.where(used, USED, "tuned, but the design can't say to what")
    kinds = find_kinds(population, used) if kinds is None else kinds
    table = pd.DataFrame(
        {
            "neuron": population.neurons,
            "status": np.where(population.status == TUNED, unclear, population.status),
            "trials": population.trials,
            "p_value": population.p_values,
            "preferred": pd.Series(np.array(names)[matrix.argmax(axis=0)]).where(used),
            "selectivity": np.where(used, found.selectivity, np.nan),
            "noise_bias": np.where(used, found.noise_bias, np.nan),
            "kind": pd.Series(kinds).where(used),
            "signal": found.signal,
        }
    )
    additive = find_selectivities(population, additive=True, seed=seed).estimate
    return TuningModularity(
        score=found.estimate.score if found.estimate else None,
        interval=found.estimate.interval if found.estimate else None,
        draws_skipped=0,
        reference=references(population, found, seed),
        matrix=matrix,
        sources=names,
        additive_score=additive.score if additive else None,
        additive_interval=additive.interval if additive else None,
        kinds={kind: int((kinds[used] == kind).sum()) for kind in KINDS},
        trial_notes=(*drift_notes(population), *covariate_notes(population)),
        score_notes=tuple(score_notes(found.estimate, table[used], names)),
        drift=population.drift.verdict,
        estimate=found.estimate,
        population=population,
        _neurons=table,
    )
