"""What the theory's own code would show on given trials, at a given signal and noise."""

from dataclasses import dataclass

import numpy as np

from neuropriors.analysis import direction
from neuropriors.analysis.agreement import Range
from neuropriors.analysis.hypothesis import SHARINGS, Hypothesis
from neuropriors.analysis.simulation import simulate, spread_over
from neuropriors.arrays import Array
from neuropriors.metrics.anova import Anova

# For each simulated population: enough twins that about this many are used, within these limits.
USED_TWINS, MOST_TWINS, MOST_VALUES = 500, 4000, 100_000
FEWEST_USED_TWINS = 50
NEARLY_ALL = 0.95  # if this share of the neurons is used, it hardly matters which are the weaker


@dataclass(frozen=True)
class Expectation:
    """What to hold a recording against."""

    theory: Range  # the least and greatest score of main effects
    alternative: Range  # the same for the code that must be ruled out
    mixed_share: float  # at least this share of tuned neurons shows the predicted signs

    @classmethod
    def without_noise(cls, hypothesis: Hypothesis) -> "Expectation":
        """The scores of exact neurons. It asks for no share of mixed ones."""
        return cls(_range(hypothesis.exact_scores), _range([hypothesis.alternative_score]), 0)


def expect(
    hypothesis: Hypothesis,
    anova: Anova,
    sources: Array,
    squares: Array,
    used_share: float,
    rng: np.random.Generator,
) -> Expectation:
    """Simulate twins on the trials of `anova`, whose conditions have these `sources`.

    `squares` holds the tuning of real neurons, as a sum of squares over trials in units of their
    noise, and `used_share` is how many of them were used.

    Under the theory a direction's energy is split among its neurons, so the mixed ones can be the
    weaker, and be detected less often. The range covers both ways of sharing neurons, with that
    effect and the noise, and without them.
    """
    trials = anova.trials
    most = min(MOST_TWINS, max(MOST_VALUES // len(trials), 4 * FEWEST_USED_TWINS))
    twins, sources = (
        int(min(USED_TWINS / used_share, most)),
        sources - trials @ sources / trials.sum(),
    )
    codes = [(hypothesis.directions, hypothesis.shares(sharing)) for sharing in SHARINGS]
    if hypothesis.alternative == "modular":
        codes.append((hypothesis.unmixed, hypothesis.energy))
    means = []
    for directions, shares in codes:
        curves, carried = sources @ directions.T, spread_over(shares, twins, rng)
        gains = hypothesis.energy / shares / (hypothesis.energy @ (trials @ curves**2))
        means.append(curves[:, carried] * np.sqrt(gains[carried] * rng.choice(squares, twins)))
    # The populations are simulated as one, their twins by turns.
    pool = simulate(anova, np.stack(means, axis=-1).reshape(len(trials), -1), 1.0, rng)
    is_used = ~np.isnan(corrected := pool.corrected.reshape(twins, -1))
    if is_used.sum(axis=0).min() < FEWEST_USED_TWINS:
        return Expectation.without_noise(hypothesis)
    scores = [pool.calibration.score(mean) for mean in np.nanmean(corrected, axis=0)]

    mixed_share, theory = 0.0, slice(len(SHARINGS))
    if direction.predicts_signs(hypothesis):
        slopes = direction.fit_slopes(hypothesis.design, anova.levels, sources, pool.responses)
        is_predicted = direction.classify(slopes, hypothesis).reshape(twins, -1) > 0
        mixed_share = is_predicted.mean(axis=0, where=pool.is_tuned.reshape(twins, -1))[
            theory
        ].min()
    of_theory = hypothesis.exact_scores + scores[theory]
    if hypothesis.alternative == "modular" and used_share < NEARLY_ALL:
        of_theory += _at_equal_depth(hypothesis, anova, sources, rng.choice(squares, twins), rng)
    return Expectation(
        _range(of_theory),
        _range([hypothesis.alternative_score, *scores[theory.stop :]]),
        float(mixed_share),
    )


def _at_equal_depth(
    hypothesis: Hypothesis, anova: Anova, sources: Array, squares: Array, rng: np.random.Generator
) -> list[float]:
    """The lower-scoring way of sharing, if every direction spans the same range of firing.

    The mixed neurons can then be the stronger, and be detected more often.
    """
    shares = hypothesis.shares(SHARINGS[np.argmin(hypothesis.exact_scores)])
    curves = sources @ hypothesis.directions.T
    curves /= np.maximum(np.ptp(curves, axis=0), 1e-12)
    gains = np.sqrt(squares / (shares @ (anova.trials @ curves**2)))
    pool = simulate(anova, curves[:, spread_over(shares, len(gains), rng)] * gains, 1.0, rng)
    used = pool.corrected[~np.isnan(pool.corrected)]
    return [pool.calibration.score(used.mean())] if len(used) >= FEWEST_USED_TWINS else []


def _range(scores: list[float]) -> Range:
    return min(scores), max(scores)
