"""Scores of noisy recordings, from arrays or data frames: tuning modularity, and CInfoM."""

from contextlib import suppress
from dataclasses import dataclass, field
from math import ceil

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from neuropriors.arrays import Array
from neuropriors.errors import InputError
from neuropriors.inputs import check_row_order, check_seed
from neuropriors.metrics.cinfom import cinfom
from neuropriors.metrics.estimator import Session, Summary, Tuning, fit_tuning, summarise
from neuropriors.metrics.modularity import ROUNDING, selectivity
from neuropriors.metrics.samples import level_codes, named_columns, paired_samples, same_samples

# Trials are shuffled until about this many neurons have been seen, for a standard error near 0.02.
SHUFFLED_NEURONS = 500


@dataclass(frozen=True)
class TuningModularity:
    """How modular a recorded population is, and what that rests on.

    Attributes
    ----------
    score, interval
        From 0 (evenly mixed) to 1 (modular), with its 95% interval. None if the data can't say.
    additive_score, additive_interval
        The same on main effects alone.
    summary : neuropriors.metrics.estimator.Summary
        The segregation, the shares of variance, the test of rotation, or why there is no score.
    tuning : neuropriors.metrics.estimator.Tuning
        Each neuron's fit.
    """

    score: float | None
    interval: tuple[float, float] | None
    additive_score: float | None
    additive_interval: tuple[float, float] | None
    summary: Summary = field(repr=False)
    tuning: Tuning = field(repr=False)

    @property
    def sources(self) -> tuple[str, ...]:
        """The names of the matrix's rows."""
        return self.tuning.variables

    @property
    def matrix(self) -> Array:
        """Sources x neurons: the share of a neuron's variance that a source's curve explains."""
        return self.tuning.variances[:, :-1].T

    @property
    def used(self) -> Array:
        """The neurons that are tuned, at a false discovery rate of 1%."""
        return self.tuning.is_tuned

    @property
    def reference(self) -> dict[str, float | None]:
        """The scale's two ends, and the score of these neurons "rotated" at random."""
        return {"modular": 1.0, "mixed": 0.0, "rotated": self.summary.rotated}

    def to_frame(self) -> pd.DataFrame:
        """A row a neuron."""
        return neuron_table(self.tuning, self.summary)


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
    """How modular the neurons of a recording are: their mean squared selectivity, free of noise.

    Parameters
    ----------
    activity : array-like of shape (trials, neurons)
        In any units, with trials in the order in which they were run. NaN marks a trial on which
        a neuron was not recorded.
    sources : array-like of shape (trials, variables)
        Numbers get a smooth curve, unless they have at most 12 levels or the neurons show that
        they are labels. Then, like text and pandas' categories, they get a value for each level.
    covariates : array-like of shape (trials, covariates), optional
        What to account for first, such as running speed. They get curves too.
    sessions : array-like of shape (neurons,), optional
        Each neuron's session. The interval then includes how sessions differ.
    interleaved : bool
        The trials were run in random order, and the rows sorted afterwards.
    seed : int
        Of the random rotations, and of the folds that measure shared noise.
    progress : bool
        Has no effect.

    Raises
    ------
    InputError
        If a variable can't be told from drift, or from the other variables.

    Examples
    --------
    >>> rng = np.random.default_rng(0)
    >>> sources = rng.integers(3, size=(600, 2))
    >>> round(tuning_modularity(rng.poisson(2 + 3 * np.tile(sources, 20)), sources).score, 1)
    1.0
    >>> print(tuning_modularity(rng.poisson(5, size=(600, 40)), sources).score)
    None
    """
    check_seed(seed)
    check_row_order(activity=activity, sources=sources, covariates=covariates)
    samples = paired_samples(activity, sources, allow_missing=True)
    others = None if covariates is None else named_columns(covariates, "covariates", "covariate")
    tuning = fit_tuning(
        Session(samples.activity, _by_name(samples.sources), _by_name(others)),
        neurons=samples.neurons,
        sessions=sessions,
        order="interleaved" if interleaved else "time",
        seed=seed,
    )
    whole, main = (summarise(tuning, main_effects=each, seed=seed) for each in (False, True))
    return TuningModularity(whole.score, whole.interval, main.score, main.interval, whole, tuning)


def _by_name(table: pd.DataFrame | None) -> dict[str, pd.Series]:
    if table is None:
        return {}
    if not table.columns.is_unique:
        raise InputError(f"Two columns are named {table.columns[table.columns.duplicated()][0]!r}.")
    return dict(table.items())


def neuron_table(tuning: Tuning, summary: Summary) -> pd.DataFrame:
    """A row a neuron.

    `selectivity` is Eq. 108 on a tuned neuron's fitted curves, and `noise_bias` is the part of that
    which is noise. `influence` is the neuron's weight in the score. Each variable has its share of
    the variance and its signed weight, with standard errors.
    """
    main, used = tuning.variances[:, :-1], tuning.is_tuned
    fitted = tuning.coefficients**2 @ tuning.terms.parts[:-1].T
    has_main_effect = used & (main > ROUNDING).any(axis=1)
    raw, corrected = (
        selectivity(np.where(has_main_effect, each.T, np.nan)) for each in (fitted, main)
    )
    preferred = np.array(tuning.variables)[main.argmax(axis=1)]
    columns = {
        "neuron": tuning.neurons,
        "status": tuning.status,
        "trials": tuning.samples,
        "artefacts": tuning.artefacts,
        "p_value": tuning.p_values,
        "preferred": pd.Series(preferred).where(has_main_effect),
        "selectivity": raw,
        "noise_bias": raw - corrected,
        "influence": summary.influence,
    }
    for index, name in enumerate(tuning.variables):
        columns[f"variance_{name}"] = main[:, index]
        columns[f"variance_error_{name}"] = tuning.variance_errors[:, index]
        columns[f"weight_{name}"] = tuning.weights[:, index]
        columns[f"weight_error_{name}"] = tuning.weight_errors[:, index]
    if tuning.terms.interactions:
        columns["interaction"] = tuning.variances[:, -1]
        columns["interaction_error"] = tuning.variance_errors[:, -1]
    return pd.DataFrame(columns)


@dataclass(frozen=True)
class RecordedCinfom:
    """Each neuron's term of Eq. 108, or NaN if it has no information."""

    observed: Array
    shuffled: Array  # shuffles x neurons

    def scores(self, neurons: Array | slice = slice(None)) -> tuple[float, float]:
        """CInfoM of these neurons, with the true labels and with shuffled ones."""
        return _mean(self.observed[neurons]), _mean(self.shuffled[:, neurons])


def recorded_cinfom(activity: ArrayLike, sources: ArrayLike, *, seed: int = 0) -> RecordedCinfom:
    """CInfoM from each neuron's own trials, where NaN marks one that was not recorded.

    Every neuron counts as active, since a recorded neuron's gain is arbitrary.
    """
    samples = paired_samples(activity, sources, allow_missing=True)
    codes, rng = level_codes(samples.sources), np.random.default_rng(seed)
    shuffles = min(20, ceil(SHUFFLED_NEURONS / len(samples.neurons)))
    terms, is_measured = np.full((1 + shuffles, len(samples.neurons)), np.nan), False
    for rows, neurons in same_samples(~np.isnan(samples.activity)):
        observed = samples.activity[np.ix_(rows, neurons)]
        versions = [observed, *(rng.permuted(observed, axis=0) for _ in range(shuffles))]
        with suppress(InputError):  # these trials don't repeat, or one source follows from the rest
            matrix = cinfom(np.hstack(versions), codes[rows]).matrix
            informed = np.where((matrix > 0).any(axis=0), matrix, np.nan)
            terms[:, neurons] = selectivity(informed).reshape(len(terms), -1)
            is_measured = True
    if not is_measured:
        raise InputError(
            "CInfoM needs conditions that repeat, and variables that don't follow from the others. "
            "Bin the continuous ones, or leave out `cinfom=True`."
        )
    return RecordedCinfom(terms[0], terms[1:])


def _mean(terms: Array) -> float:
    return 0.0 if np.isnan(terms).all() else float(np.nanmean(terms))
