"""What to know before quoting a tuning modularity."""

from collections.abc import Iterable, Iterator

import numpy as np
import pandas as pd

from neuropriors.metrics.estimate import Estimate
from neuropriors.metrics.kinds import PURE
from neuropriors.metrics.population import DRIFTING, TUNED, Population

HIGH_SCORE = 0.7
# A variable has hardly any neurons if under this share of an even split prefer it.
NEGLECTED = 0.2
# Past this ratio of a covariate's variance between levels to that within conditions, the error of
# its slope biases the score.
CONFOUNDED_COVARIATE = 4


def drift_notes(population: Population) -> Iterator[str]:
    """What was found of blocks and drift, and what was done about it."""
    drift, names = population.drift, population.sources
    blocked = _listed(np.array(names)[drift.blocked[population.conditions.column_of_source]], "and")
    if drifting := np.count_nonzero(population.status == DRIFTING):
        yield (
            f"Drift: the trials come in blocks of {blocked}, and activity is correlated from trial "
            f"to trial within them. Drift can't then be told from tuning, so {drifting:,} of "
            f"{len(population.status):,} neurons are not scored. If the table was only sorted, put "
            "it in the order of the trials, or use `interleaved=True`."
        )
    if 0 < np.count_nonzero(population.status == TUNED) <= drifting:
        yield (
            "No more neurons seem tuned than drift plainly. They may only drift less plainly, or "
            "step where a block ends, so don't trust the score."
        )
    if drift.sorted_afterwards:
        yield (
            f"The rows look sorted by {blocked} after the recording, as each block repeats the "
            "same slow change in activity. The trials are taken to have been interleaved. If they "
            "were run in blocks, to which the neurons adapt, drift can pass for tuning: don't "
            "trust the score."
        )
    if blocked and drift.verdict is None:
        yield (
            f"The trials are grouped by {blocked}. If they were run in that order, a change "
            "too slow to show within a block would pass for tuning."
        )
    if (inflated := drift.inflation > 1).any():
        yield (
            "Levels tend to repeat from one trial to the next, and activity drifts, so each "
            "neuron's test and selectivity allow for its own autocorrelation, which raises the "
            f"variance of its means by {drift.inflation[inflated].mean() - 1:.0%} on average."
        )


def covariate_notes(population: Population) -> Iterator[str]:
    """Whether covariates follow the variables so closely that the score is biased."""
    ratio = 0.0
    for cohort in population.cohorts:
        slopes, trials = cohort.responses.slope_errors, cohort.responses.trials
        if slopes is not None and (population.status[cohort.neurons] == TUNED).any():
            errors = cohort.anova.tuning(np.sqrt(trials)[:, None] * slopes, additive=True)
            ratio = max(ratio, np.linalg.svd(errors, compute_uv=False).max(initial=0) ** 2)
    if ratio > CONFOUNDED_COVARIATE:
        yield (
            f"The variables explain {ratio / (1 + ratio):.0%} of a covariate, or of a combination "
            "of covariates, so its effect can hardly be told from theirs. The score is then "
            "drawn towards the middle, by more than its interval allows."
        )


def score_notes(
    found: Estimate | None, used: pd.DataFrame, names: tuple[str, ...]
) -> Iterator[str]:
    """Where the score, or the kinds of the `used` neurons, say less than they seem to."""
    if found is None:
        return
    counts = used["preferred"].value_counts().reindex(names, fill_value=0)
    rare = counts[counts < NEGLECTED * counts.mean()]
    if found.score >= HIGH_SCORE and not rare.empty:
        yield (
            f"{f'Only {rare.sum():,}' if rare.any() else 'None'} of the {len(used):,} used neurons "
            f"prefer {_listed(rare.index, 'or')}. The high score says that the neurons follow "
            f"{_listed(counts.index.drop(rare.index), 'or')}, not that each variable has neurons "
            "of its own."
        )
    if (used["kind"] == PURE).mean() > found.interval[1] + 0.1:
        yield (
            "More neurons are counted as pure than the score allows: in many, a second variable "
            "is too weak to show in that neuron alone."
        )


def _listed(names: Iterable[str], conjunction: str) -> str:
    return f" {conjunction} ".join(repr(str(name)) for name in names)
