"""A recording split into cohorts of neurons that share their trials, with covariates taken out."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from neuropriors.arrays import Array
from neuropriors.errors import InputError
from neuropriors.metrics import responses as summaries
from neuropriors.metrics.anova import RANK_TOLERANCE, Anova
from neuropriors.metrics.responses import Conditions, Responses, standardised, summarise
from neuropriors.metrics.samples import named_columns


@dataclass(frozen=True, eq=False)
class Cohort:
    """Neurons that were recorded on the same trials, each scaled to a variance of 1."""

    neurons: Array  # their columns in the recording
    rows: Array  # their trials in the recording
    conditions: Array  # the recording's conditions that they saw
    of_trial: Array  # each trial's place in `conditions`
    anova: Anova  # one object for all cohorts with the same numbers of trials
    responses: Responses
    activity: Array  # trials x neurons, less all that the covariates could explain
    residuals: Array  # trials x neurons, less the covariates' and the conditions' effects
    events: Array  # the trials on which each neuron differs from its median

    def take(self, own: Array) -> "Cohort":
        """Some of the neurons."""
        return replace(
            self,
            neurons=self.neurons[own],
            responses=self.responses.take(own),
            activity=self.activity[:, own],
            residuals=self.residuals[:, own],
            events=self.events[own],
        )

    def inflated(self, inflation: Array) -> "Cohort":
        """With each neuron's noise scaled to what drift makes of the variance of its means."""
        variances = self.responses.variances * inflation[self.neurons]
        return replace(self, responses=replace(self.responses, variances=variances))


def find_cohorts(activity: Array, conditions: Conditions, covariates: Array) -> list[Cohort]:
    """The cohorts of `activity` (trials x neurons) whose trials can tell the variables apart."""
    anovas: dict[bytes, Anova] = {}
    cohorts = []
    for rows, neurons in _shared_trials(activity):
        seen, of_trial, trials = np.unique(
            conditions.of_trial[rows], return_inverse=True, return_counts=True
        )
        if len(rows) <= len(seen) + covariates.shape[1]:
            continue
        if (key := seen.tobytes() + trials.tobytes()) not in anovas:
            anovas[key] = Anova(conditions.levels[seen], trials)
        if anovas[key].separates_variables:
            values = standardised(activity[np.ix_(rows, neurons)])
            median = np.sort(values, axis=0)[len(rows) // 2]
            responses, *rest = _without_covariates(values, of_trial, covariates[rows])
            left, residuals = (each.astype(np.float32) for each in rest)
            events = (values != median).sum(axis=0)
            cohorts.append(
                Cohort(
                    neurons, rows, seen, of_trial, anovas[key], responses, left, residuals, events
                )
            )
    return cohorts


def covariate_columns(covariates: ArrayLike | None, of_trial: Array) -> Array:
    """Trials x numbers, with a column for each level of a covariate that is text."""
    if covariates is None or np.size(covariates) == 0:
        return np.zeros((len(of_trial), 0))
    frame = named_columns(covariates, "covariates", "covariate").infer_objects()
    if len(frame) != len(of_trial):
        raise InputError(
            f"There are {len(of_trial):,} trials, and the covariates have {len(frame):,} rows."
        )
    columns = []
    for name, column in frame.items():
        if column.isna().any() or column.isin([np.inf, -np.inf]).any():
            raise InputError(f"The covariate {name!r} has missing or infinite values.")
        if column.groupby(of_trial).nunique().max() == 1:
            raise InputError(
                f"The covariate {name!r} never varies within a condition, so its effect can't be "
                "told from tuning. Leave it out."
            )
        if not pd.api.types.is_numeric_dtype(column) and column.nunique() > len(column) / 10:
            raise InputError(
                f"The covariate {name!r} is text with {column.nunique():,} different values, too "
                "many to estimate the effect of each. Give numbers, or fewer categories."
            )
        columns.append(pd.get_dummies(column.to_frame(), drop_first=True).to_numpy(dtype=float))
    return np.hstack(columns)


def _shared_trials(activity: Array) -> Iterator[tuple[Array, Array]]:
    """The rows and columns of each block of `activity` that has no missing value."""
    patterns: dict[bytes, list[int]] = {}
    for neuron, present in enumerate(np.packbits(~np.isnan(activity), axis=0).T):
        patterns.setdefault(present.tobytes(), []).append(neuron)
    for neurons in patterns.values():
        rows = np.flatnonzero(~np.isnan(activity[:, neurons[0]]))
        width = max(1, summaries.BLOCK // max(len(rows), 1))
        for start in range(0, len(neurons), width):
            yield rows, np.array(neurons[start : start + width])


def _without_covariates(
    values: Array, of_trial: Array, covariates: Array
) -> tuple[Responses, Array, Array]:
    """The responses, the activity to test for tuning, and the residuals.

    The responses are those of an analysis of covariance, whose slopes are fitted within conditions
    and so take nothing from the tuning. The test is Freedman and Lane's: it sees only what the
    covariates alone can't explain, so a neuron that merely follows them is not tuned.
    """
    if not covariates.size:
        responses = summarise(values, of_trial)
        return responses, values, values - responses.means[of_trial]
    covariates = standardised(covariates)
    usual = summarise(covariates, of_trial).means
    basis, lengths, axes = np.linalg.svd(covariates - usual[of_trial], full_matrices=False)
    varies = lengths > RANK_TOLERANCE
    to_slopes = axes[varies].T / lengths[varies]
    adjusted = values - covariates @ to_slopes @ (basis[:, varies].T @ values)
    responses = summarise(adjusted, of_trial)
    spare = len(values) - len(usual)
    variances = responses.variances * spare / (spare - varies.sum())
    left = values - covariates @ np.linalg.lstsq(covariates, values, rcond=RANK_TOLERANCE)[0]
    return (
        replace(responses, variances=variances, slope_errors=usual @ to_slopes),
        standardised(np.where(left.std(axis=0) > RANK_TOLERANCE, left, 0)),
        adjusted - responses.means[of_trial],
    )
