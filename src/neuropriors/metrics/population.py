"""A recording's neurons, and which of them are tuned."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import ArrayLike

from neuropriors.arrays import Array
from neuropriors.errors import InputError
from neuropriors.metrics.cohorts import Cohort, covariate_columns, find_cohorts
from neuropriors.metrics.detection import discoveries, permutation_p_values
from neuropriors.metrics.drift import Drift, find_drift, no_drift
from neuropriors.metrics.responses import Conditions, find_conditions
from neuropriors.metrics.samples import paired_samples

LEAST_EVENTS = 5  # trials on which a noisy neuron must differ from its median to be tested
TUNED, UNTUNED = "tuned", "no detectable tuning"
DRIFTING = "drifts while a variable is blocked"


@dataclass(frozen=True, eq=False)
class Population:
    """Every array has an entry a neuron."""

    neurons: Array  # their names
    sources: tuple[str, ...]
    trials: Array
    sessions: Array
    conditions: Conditions
    cohorts: list[Cohort]
    drift: Drift
    is_exact: bool  # no neuron has any noise
    status: Array  # `TUNED`, or why not
    p_values: Array  # NaN if it was not tested

    def tested(self, seed: int, progress: bool = False) -> "Population":
        """After testing each neuron that has the trials and events for it, and does not drift."""
        testable = self.status == UNTUNED
        # A model's exact activations need no test, however few they are.
        p_values = np.where(testable, 0, np.nan)
        if not self.is_exact:
            inflation = self.drift.inflation
            p_values = permutation_p_values(self.cohorts, testable, inflation, seed, progress)
        status = np.where(discoveries(p_values), TUNED, self.status)
        return replace(self, status=status, p_values=p_values)

    def take(self, neurons: Array) -> "Population":
        """Some of the neurons. What all of them show of drift still holds for these."""
        place = np.full(len(self.status), -1)
        place[neurons] = np.arange(len(neurons))
        cohorts = [
            replace(cohort.take(own), neurons=place[cohort.neurons[own]])
            for cohort in self.cohorts
            if (own := place[cohort.neurons] >= 0).any()
        ]
        confounded, inflation = self.drift.confounded[neurons], self.drift.inflation[neurons]
        return replace(
            self,
            neurons=self.neurons[neurons],
            trials=self.trials[neurons],
            sessions=self.sessions[neurons],
            cohorts=cohorts,
            drift=replace(self.drift, confounded=confounded, inflation=inflation),
            status=self.status[neurons],
            p_values=self.p_values[neurons],
        )

    def gather(self, values: Sequence[Array]) -> Array:
        """Arrays for each cohort as one for the population, with NaN for a neuron in none."""
        return _gather(self.cohorts, values, len(self.status))

    def each(self, measure: Callable[[Cohort], Array]) -> Array:
        """`measure` of each cohort, gathered."""
        return self.gather([measure(cohort) for cohort in self.cohorts])

    def in_standard_order(self, chosen: Array) -> Array:
        """The `chosen` neurons, ordered by their responses, so that seeded draws ignore columns."""
        # Any weights serve that no simple pattern of responses cancels.
        key = self.each(lambda c: np.cos(1 + c.conditions) @ c.responses.means + c.responses.noise)
        return np.flatnonzero(chosen)[np.argsort(key[chosen], kind="stable")]


def read_population(
    activity: ArrayLike,
    sources: ArrayLike,
    covariates: ArrayLike | None = None,
    sessions: ArrayLike | None = None,
    interleaved: bool = False,
) -> Population:
    """The neurons, not yet tested, from the arguments of `tuning_modularity`."""
    samples = paired_samples(activity, sources, allow_missing=True)
    count, sizes = len(samples.neurons), (len(samples.neurons), samples.sources.shape[1])
    labels = np.zeros(count) if sessions is None else np.asarray(sessions).astype(str).ravel()
    if len(labels) != count:
        raise InputError(f"`sessions` has {len(labels):,} labels for {count:,} neurons.")
    conditions = find_conditions(samples)
    columns = covariate_columns(covariates, conditions.of_trial)
    cohorts = find_cohorts(samples.activity, conditions, columns)
    events = _gather(cohorts, [cohort.events for cohort in cohorts], count)
    is_exact = not any(cohort.responses.noise.any() for cohort in cohorts)
    drift = no_drift(*sizes) if interleaved or is_exact else find_drift(cohorts, *sizes)
    reasons = {
        "too few trials": np.isnan(events),
        "constant": events == 0,
        "nearly constant": events < (1 if is_exact else LEAST_EVENTS),
        DRIFTING: drift.confounded,
    }
    return Population(
        neurons=np.array(samples.neurons, dtype=object),
        sources=tuple(samples.sources.columns),
        trials=(~np.isnan(samples.activity)).sum(axis=0),
        sessions=labels,
        conditions=conditions,
        cohorts=[cohort.inflated(drift.inflation) for cohort in cohorts],
        drift=drift,
        is_exact=is_exact,
        status=np.select(list(reasons.values()), list(reasons), UNTUNED),
        p_values=np.full(count, np.nan),
    )


def _gather(cohorts: Sequence[Cohort], values: Sequence[Array], neurons: int) -> Array:
    whole = np.full((*values[0].shape[:-1], neurons) if values else neurons, np.nan)
    for cohort, own in zip(cohorts, values, strict=True):
        whole[..., cohort.neurons] = own
    return whole
