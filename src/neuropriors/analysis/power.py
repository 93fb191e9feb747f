"""How many neurons and trials it takes to tell the theory's code from the alternative."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from numbers import Integral

import numpy as np
from tqdm import tqdm

from neuropriors.analysis import direction
from neuropriors.analysis.agreement import combine, judge_score
from neuropriors.analysis.expectation import expect
from neuropriors.analysis.forecast import Forecast
from neuropriors.analysis.hypothesis import SHARINGS, Hypothesis
from neuropriors.analysis.signal import Signal
from neuropriors.analysis.simulation import simulate, spread_over
from neuropriors.arrays import Array
from neuropriors.errors import InputError
from neuropriors.metrics.anova import Anova
from neuropriors.metrics.estimate import estimate

NEURONS = (10, 30, 50, 100, 200)
TRIALS = (5, 10, 20, 30)
MAX_SIDE = 10  # of the grid
MAX_NEURONS = 2000
MAX_TRIALS = 1000
MAX_CONDITIONS = 1000
ENOUGH_POWER = 0.8

EXPERIMENTS = 300  # at each point of the grid, for a standard error of at most 0.03
# If this many in a row all succeed or all fail, the rest are skipped.
UNANIMOUS = 100
DRAWS = 400  # of each experiment's bootstrap
POOL, POOL_VALUES = 20_000, 2_000_000


@dataclass(frozen=True)
class Grid:
    """The sizes of experiment to try."""

    neurons: list[int]
    trials: list[int]  # a condition, on average

    @classmethod
    def of(cls, neurons: Sequence[int] | None, trials: Sequence[int] | None) -> "Grid":
        """The grid that these arguments of `predict` describe."""
        return cls(
            _sizes("power_neurons", NEURONS if neurons is None else neurons, MAX_NEURONS),
            _sizes("power_trials", TRIALS if trials is None else trials, MAX_TRIALS),
        )


def with_power(found: Forecast, grid: Grid, signal: Signal, seed: int) -> Forecast:
    """The forecast, with how often `measure` would say that neurons which obey the theory agree.

    Conditions keep their relative frequencies. The experiments take turns at the two ways of
    sharing neurons among the directions.
    """
    design, hypothesis = found.design, found.hypothesis
    if hypothesis is None:
        raise InputError(
            "`power` needs the theory's code, and this design is undecided. "
            "Try fewer variables or levels."
        )
    if len(design.counts) > MAX_CONDITIONS:
        raise InputError(
            f"`power` takes up to {MAX_CONDITIONS:,} conditions, and this design has "
            f"{len(design.counts):,}. Round or bin its continuous variables."
        )
    powers, points = {}, len(grid.neurons) * len(grid.trials)
    with tqdm(total=points, desc="Simulating experiments", unit="size", leave=False) as bar:
        for trials in grid.trials:
            rng = np.random.default_rng([seed, trials])
            experiments = _Experiments(hypothesis, trials, signal, rng)
            for neurons in grid.neurons:
                rng = np.random.default_rng([seed, trials, neurons])
                powers[neurons, trials] = experiments.power(neurons, rng)
                bar.update()
    return replace(
        found,
        power=[
            {"neurons": neurons, "trials": trials, "power": round(power, 2)}
            for (neurons, trials), power in sorted(powers.items())
        ],
        power_assumptions={"signal": signal.describe(), "alternative": hypothesis.alternative},
    )


class _Experiments:
    """Draws populations from one large pool of simulated neurons, and tests each."""

    def __init__(
        self, hypothesis: Hypothesis, trials: int, signal: Signal, rng: np.random.Generator
    ) -> None:
        design = hypothesis.design
        counts = np.maximum(np.rint(design.counts / design.counts.mean() * trials), 1)
        anova = Anova(design.cells, counts.astype(int))
        if not anova.separates_variables:
            raise InputError(
                "`power` needs a design that `measure` can score, and in this one a variable is "
                "determined by the others. Leave it out, or bin continuous variables."
            )
        size = min(POOL, POOL_VALUES // len(counts))
        shares = np.array([hypothesis.shares(sharing) for sharing in SHARINGS])
        carried = spread_over(shares.mean(axis=0), size, rng)
        means, noise = signal.responses(hypothesis.tuning[:, carried], design.counts, rng)
        self.pool = simulate(anova, means, noise, rng)
        # For each way of sharing, the cumulative chance of drawing each neuron of the pool.
        self.chances = (shares / shares.mean(axis=0))[:, carried].cumsum(axis=1)
        centred = means - counts @ means / counts.sum()
        squares = counts @ centred**2 / np.broadcast_to(noise, means.shape).mean(axis=0)
        used_share = np.mean(~np.isnan(self.pool.corrected)) + 1 / size
        self.expected = expect(hypothesis, anova, design.sources, squares, used_share, rng)
        self.kinds = None
        if direction.predicts_signs(hypothesis):
            slopes = direction.fit_slopes(design, design.cells, design.sources, self.pool.responses)
            self.kinds = direction.classify(slopes, hypothesis)

    def power(self, neurons: int, rng: np.random.Generator) -> float:
        """The share of experiments with this many neurons that succeed."""
        successes = 0
        for done in range(EXPERIMENTS):
            if done == UNANIMOUS and successes in (0, done):
                return successes / done
            chances = self.chances[done % len(self.chances)]
            successes += self._succeeds(
                chances.searchsorted(rng.random(neurons) * chances[-1]), rng
            )
        return successes / EXPERIMENTS

    def _succeeds(self, drawn: Array, rng: np.random.Generator) -> bool:
        corrected = self.pool.corrected[drawn]
        if not len(corrected := corrected[~np.isnan(corrected)]):
            return False
        sessions, calibration = np.zeros(len(corrected)), self.pool.calibration
        found = estimate(corrected, sessions, 0, calibration, signal=np.nan, rng=rng, draws=DRAWS)
        by_signs = None
        if self.kinds is not None:
            kinds = self.kinds[drawn[self.pool.is_tuned[drawn]]]
            by_signs = direction.judge_signs(kinds, self.expected.mixed_share)
        by_score = judge_score(found.interval, self.expected.theory, self.expected.alternative)
        return combine(by_score, by_signs) == "agrees"


def _sizes(name: str, given: Sequence[int], most: int) -> list[int]:
    sizes = np.ravel(np.asarray(given, dtype=object)).tolist()
    if not 1 <= len(sizes) <= MAX_SIDE:
        raise InputError(f"`{name}` takes 1 to {MAX_SIDE} numbers, and has {len(sizes):,}.")
    for size in sizes:
        if not (isinstance(size, Integral) and 2 <= int(size) <= most):
            raise InputError(f"`{name}` takes whole numbers from 2 to {most:,}, and has {size!r}.")
    return sorted(set(map(int, sizes)))
