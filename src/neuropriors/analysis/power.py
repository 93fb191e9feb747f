"""How many neurons and trials it takes to find what the theory predicts."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache, partial
from itertools import product
from math import comb
from numbers import Integral
from typing import Self

import numpy as np
from tqdm import tqdm

from neuropriors.analysis.finding import ALPHA, TOLERANCE, hold_against
from neuropriors.analysis.forecast import Forecast, design_of_cells, forecast
from neuropriors.analysis.predicted_code import PredictedCode
from neuropriors.analysis.scoring import estimator_variables
from neuropriors.analysis.signal import AssumedSignal
from neuropriors.arrays import Array
from neuropriors.data.design import Design
from neuropriors.errors import InputError
from neuropriors.metrics.estimator import Session, Summary, Tuning, compare, fit_tuning, summarise

NEURONS, TRIALS = (10, 30, 50, 100, 200), (5, 10, 20, 30)
MAX_SIDE = 10  # of the grid
MAX_NEURONS, MAX_TRIALS, MAX_CONDITIONS = 2000, 1000, 1000
ENOUGH_POWER = 0.8

STANDARD_ERROR = 0.035  # of a power, which the most experiments always reach
BATCH, EXPERIMENTS = 40, 200
POOL = 3000  # simulated neurons to draw from, or more for the largest experiments
SAMPLES = 1000  # past about this many trials, several of a condition are summed into one sample

Success = Callable[[int, int, int], bool]  # of the neurons, the trials and an experiment's number
Powers = dict[tuple[int, int], float]  # by neurons and trials


@dataclass(frozen=True)
class PowerPlan:
    """The experiments to simulate."""

    neurons: list[int]
    trials: list[int]  # a condition, on average
    signal: AssumedSignal
    seed: int

    @classmethod
    def of(
        cls,
        neurons: Sequence[int] | None,
        trials: Sequence[int] | None,
        signal: AssumedSignal,
        seed: int,
    ) -> Self:
        """The plan that these arguments of `predict` describe."""
        neurons = _sizes("power_neurons", NEURONS if neurons is None else neurons, MAX_NEURONS)
        trials = _sizes("power_trials", TRIALS if trials is None else trials, MAX_TRIALS)
        return cls(neurons, trials, signal, seed)


def with_power(found: Forecast, plan: PowerPlan) -> Forecast:
    """The forecast, with how often `measure` would find what the theory predicts, were it right."""
    if found.tasks is not None:
        return _for_tasks(found, found.tasks, plan)
    planned = _Experiments(found.suggested or found.design, plan, 0)
    successes: dict[str, Success] = {"power": planned.is_as_predicted}
    if found.suggested and (differ := _comparison(_Experiments(found.design, plan, 1), planned, 1)):
        successes["comparison_power"] = differ
    assumptions = planned.assumptions("the suggested design" if found.suggested else "this design")
    return replace(found, power=_rows(_powers(successes, plan)), power_assumptions=assumptions)


class _Experiments:
    """Recordings of a design's optimal code, drawn from a pool of neurons that is fitted once.

    They take turns at the two ways of sharing neurons among the code's directions.
    """

    def __init__(self, design: Design, plan: PowerPlan, stream: int) -> None:
        if len(design.counts) > MAX_CONDITIONS:
            raise InputError(
                f"`power` takes up to {MAX_CONDITIONS:,} conditions, and this design has "
                f"{len(design.counts):,}. Round its continuous variables."
            )
        if (found := forecast(design)).verdict == "undecided":
            raise InputError(
                "`power` needs the theory's code, and this design is undecided. "
                "Try fewer variables or levels."
            )
        self.code_on = partial(PredictedCode.of, design, found.encoder)
        self.code = code = self.code_on(design)
        self.plan, self.stream = plan, stream
        size, shares = max(POOL, 3 * max(plan.neurons)), code.sharings.mean(axis=0)
        self.carried = shares.cumsum()[:-1].searchsorted((np.arange(size) + 0.5) / size)
        self.chances = (code.sharings / shares)[:, self.carried]
        self.pool = lru_cache(1)(self._pool)
        self.experiment = lru_cache(EXPERIMENTS)(self._experiment)

    def assumptions(self, design: str) -> dict[str, str]:
        """The keys of `power_assumptions`."""
        signal, alternative = self.plan.signal.describe(), self.code.alternative
        return {"design": design, "signal": signal, "alternative": alternative}

    def is_as_predicted(self, neurons: int, trials: int, number: int) -> bool:
        """The outcome of one experiment."""
        drawn, summary = self.experiment(neurons, trials, number)
        tuning, code = self.pool(trials)
        theory = hold_against(code, tuning.take(drawn), summary)
        return bool(theory["finding"] == "as predicted")

    def _experiment(self, neurons: int, trials: int, number: int) -> tuple[Array, Summary]:
        """One with more neurons has those of the smaller one, and others."""
        rng = np.random.default_rng([self.plan.seed, self.stream, trials, number + 1])
        drawn = rng.exponential(1 / self.chances[number % len(self.chances)]).argsort()[:neurons]
        return drawn, summarise(self.pool(trials)[0].take(drawn))

    def _pool(self, trials: int) -> tuple[Tuning, PredictedCode]:
        design, rng = (
            self.code.samples,
            np.random.default_rng([self.plan.seed, self.stream, trials]),
        )
        samples = min(trials, max(SAMPLES // len(design.counts), 2))
        counts = np.maximum(np.rint(design.counts / design.counts.mean() * samples), 1)
        shown = rng.permutation(np.arange(len(counts)).repeat(counts.astype(int)))
        curves = self.code.curves[:, shown][self.carried].T
        activity = self.plan.signal.record(curves, trials / samples, rng)
        run = design_of_cells(design, design.cells[shown])
        session = Session(activity, estimator_variables(run.variables, slice(None)))
        return fit_tuning(session), self.code_on(run)


def _for_tasks(found: Forecast, tasks: Mapping[str, Forecast], plan: PowerPlan) -> Forecast:
    """Each task's own power, and that of comparing the two whose codes differ most."""
    own = {name: _Experiments(tasks[name].design, plan, at) for at, name in enumerate(tasks)}
    lowest, *_, highest = sorted(own, key=lambda name: own[name].code.noise_free_scores.mean())
    successes: dict[str, Success] = {name: each.is_as_predicted for name, each in own.items()}
    if differ := _comparison(own[highest], own[lowest], comb(len(own), 2)):
        successes[""] = differ
    powers = _powers(successes, plan)
    tasks = {
        name: replace(
            each,
            power=_rows({"power": powers[name]}),
            power_assumptions=own[name].assumptions(name),
        )
        for name, each in tasks.items()
    }
    if not differ:
        note = "The theory predicts the same score in these tasks, so a comparison can't test it."
        return replace(found, tasks=tasks, notes=[*found.notes, note])
    assumptions = own[highest].assumptions(f"{highest} against {lowest}")
    assumptions["alternative"] = "no difference"
    power = _rows({"power": powers[""]})
    return replace(found, tasks=tasks, power=power, power_assumptions=assumptions)


def _comparison(first: _Experiments, second: _Experiments, tests: int) -> Success | None:
    """Whether an experiment finds a difference of the predicted sign, if one is predicted."""
    predicted = first.code.noise_free_scores.mean() - second.code.noise_free_scores.mean()

    def differ(*size: int) -> bool:
        pair = {"first": first.experiment(*size)[1], "second": second.experiment(*size)[1]}
        return any(
            each.p_value * tests < ALPHA and each.difference * predicted > 0
            for each in compare(pair)
        )

    return differ if abs(predicted) > TOLERANCE else None


def _powers(successes: Mapping[str, Success], plan: PowerPlan) -> dict[str, Powers]:
    """The share of successes at each size. One that dips by chance keeps the smaller size's."""
    powers: dict[str, Powers] = {name: {} for name in successes}
    sizes = list(product(plan.trials, plan.neurons))
    for trials, neurons in tqdm(sizes, "Simulating experiments", leave=False, disable=None):
        for name, succeeds in successes.items():
            smaller = max([0, *(own for size, own in powers[name].items() if size[1] == trials)])
            share = 1 if smaller == 1 else _share(partial(succeeds, neurons, trials))
            powers[name][neurons, trials] = float(max(round(share, 2), smaller))
    return powers


def _share(succeeds: Callable[[int], bool]) -> float:
    """Of as many experiments as make it precise."""
    outcomes: list[bool] = []
    for first in range(0, EXPERIMENTS, BATCH):
        outcomes += map(succeeds, range(first, first + BATCH))
        if np.var([*outcomes, True, False]) / len(outcomes) < STANDARD_ERROR**2:
            break
    return float(np.mean(outcomes))


def _rows(powers: Mapping[str, Powers]) -> list[dict[str, float]]:
    return [
        {"neurons": size[0], "trials": size[1]} | {name: own[size] for name, own in powers.items()}
        for size in sorted(powers["power"])
    ]


def _sizes(name: str, given: Sequence[int], most: int) -> list[int]:
    sizes = np.ravel(np.asarray(given, dtype=object)).tolist()
    if not 1 <= len(sizes) <= MAX_SIDE:
        raise InputError(f"`{name}` takes 1 to {MAX_SIDE} numbers, and has {len(sizes):,}.")
    for size in sizes:
        if not (isinstance(size, Integral) and 2 <= int(size) <= most):
            raise InputError(f"`{name}` takes whole numbers from 2 to {most:,}, and has {size!r}.")
    return sorted(set(map(int, sizes)))
