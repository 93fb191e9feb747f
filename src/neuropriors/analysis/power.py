"""How many neurons and trials it takes to find what the theory predicts."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from itertools import cycle, islice, product
from math import comb
from numbers import Integral, Real
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from tqdm import tqdm

from neuropriors.analysis.finding import ALPHA, TOLERANCE, hold_against
from neuropriors.analysis.forecast import Forecast, design_of_cells, forecast
from neuropriors.analysis.predicted_code import PredictedCode
from neuropriors.analysis.scoring import for_estimator
from neuropriors.arrays import Array
from neuropriors.errors import InputError
from neuropriors.inputs import is_path
from neuropriors.io.formats import as_table
from neuropriors.metrics.estimator import (
    TUNED,
    Session,
    Summary,
    Tuning,
    compare,
    fit_tuning,
    summarise,
)

MAX_SIDE = 10  # of the grid
MAX_NEURONS, MAX_TRIALS, MAX_CONDITIONS = 2000, 1000, 1000
MAX_SPIKES = 10_000

STANDARD_ERROR = 0.035  # of a power, which the most experiments always reach
BATCH, EXPERIMENTS = 20, 200
SAMPLES = 1000  # past about this many trials, several of a condition are summed into one sample

Powers = list[dict[str, float]]
# Samples x neurons of activity, from their noise-free curves and the trials that a sample sums.
Simulator = Callable[[Array, float, np.random.Generator], Array]


class PowerPlan:
    """The experiments to simulate, from the arguments of `predict` that were given."""

    def __init__(
        self,
        seed: int,
        power_neurons: Sequence[int] = (10, 30, 50, 100, 200),
        power_trials: Sequence[int] = (5, 10, 20, 30),
        pilot: Any = None,
        **counts: float,
    ) -> None:
        if pilot is not None and counts:
            raise InputError(f"`pilot` sets the signal, so leave out `{min(counts)}`.")
        self.seed = seed
        self.neurons = _sizes("power_neurons", power_neurons, MAX_NEURONS)
        self.trials = _sizes("power_trials", power_trials, MAX_TRIALS)
        assumed = _poisson_neurons(**counts) if pilot is None else _neurons_like(pilot)
        self.simulate, self.signal = assumed

    def added_to(self, found: Forecast) -> Forecast:
        """The forecast, with how often `measure` would find what it predicts, were it right."""
        if found.tasks is not None:
            return self._for_tasks(found, found.tasks)
        if found.suggested is None:
            return replace(found, **self._as_predicted(found, "this design"))
        suggested = forecast(found.suggested)
        keys = self._as_predicted(suggested, "the suggested design")
        for row, other in zip(keys["power"], self._differ(found, suggested, 1), strict=False):
            row["comparison_power"] = other["power"]
        return replace(found, **keys)

    def _for_tasks(self, found: Forecast, tasks: dict[str, Forecast]) -> Forecast:
        """Each task's own power, and that of comparing the two whose codes differ most."""
        lowest, *_, highest = sorted(tasks, key=lambda name: _score(tasks[name]))
        own = {
            name: replace(each, **self._as_predicted(each, name)) for name, each in tasks.items()
        }
        if power := self._differ(tasks[highest], tasks[lowest], comb(len(tasks), 2)):
            assumptions = self._assumptions(f"{highest} against {lowest}", "no difference")
            return replace(found, tasks=own, power=power, power_assumptions=assumptions)
        note = "The theory predicts the same score in these tasks, so a comparison can't test it."
        return replace(found, tasks=own, notes=[*found.notes, note])

    def _assumptions(self, design: str, alternative: str) -> dict[str, str]:
        return {"design": design, "signal": self.signal, "alternative": alternative}

    def _as_predicted(self, found: Forecast, name: str) -> dict[str, Any]:
        """The forecast's fields on the chance of the finding "as predicted"."""

        def outcomes(neurons: int, trials: int) -> Iterator[bool]:
            for experiment in self._experiments(found, neurons, trials, stream=0):
                yield hold_against(*experiment)["finding"] == "as predicted"

        assumptions = self._assumptions(name, _code(found).alternative)
        return {"power": self._powers(outcomes), "power_assumptions": assumptions}

    def _differ(self, first: Forecast, second: Forecast, tests: int) -> Powers:
        """The chance of finding a difference of the predicted sign, if one is predicted."""
        predicted = _score(first) - _score(second)

        def outcomes(neurons: int, trials: int) -> Iterator[bool]:
            ones = self._experiments(first, neurons, trials, stream=1)
            others = self._experiments(second, neurons, trials, stream=2)
            for (*_, one), (*_, other) in zip(ones, others, strict=True):
                yield any(
                    pair.p_value * tests < ALPHA and pair.difference * predicted > 0
                    for pair in compare({"first": one, "second": other})
                )

        return self._powers(outcomes) if abs(predicted) > TOLERANCE else []

    def _experiments(
        self, found: Forecast, neurons: int, trials: int, stream: int
    ) -> Iterator[tuple[PredictedCode, Tuning, Summary]]:
        """Recordings of a design's optimal code, without end. Each has neurons of its own.

        They take turns at the two ways of sharing neurons among the code's directions.
        """
        rng = np.random.default_rng([self.seed, stream, neurons, trials])
        design, sharings = found.design, cycle(_code(found).sharings)
        samples = min(trials, max(SAMPLES // len(design.counts), 2))
        counts = np.maximum(np.rint(design.counts / design.counts.mean() * samples), 1).astype(int)
        together = min(BATCH, MAX_NEURONS // neurons)  # experiments in one fit, which is faster
        while True:
            run = design_of_cells(design, rng.permutation(design.cells.repeat(counts, axis=0)))
            code = PredictedCode.of(design, found.encoder, run)
            curves = [rng.choice(code.curves, neurons, p=p) for p in islice(sharings, together)]
            activity = self.simulate(np.vstack(curves).T[run.condition], trials / samples, rng)
            fits = fit_tuning(Session(activity, for_estimator(run.variables, slice(None))))
            for own in map(fits.take, np.arange(together * neurons).reshape(together, -1)):
                yield code, own, summarise(own)

    def _powers(self, outcomes: Callable[[int, int], Iterator[bool]]) -> Powers:
        """The share of successes at each size. One that dips by chance keeps the smaller size's."""
        rows, best = [], dict.fromkeys(self.trials, 0.0)
        sizes = list(product(self.neurons, self.trials))
        for neurons, trials in tqdm(sizes, "Simulating experiments", leave=False, disable=None):
            if best[trials] < 1:
                best[trials] = max(best[trials], _share(outcomes(neurons, trials)))
            rows.append({"neurons": neurons, "trials": trials, "power": best[trials]})
        return rows


def _poisson_neurons(
    baseline: float = 2, modulation: float = 2, tuned: float = 1
) -> tuple[Simulator, str]:
    """Neurons whose mean count rises by `modulation`, if `tuned`; and that in words."""
    _check_positive("baseline", baseline, MAX_SPIKES)
    _check_positive("modulation", modulation, MAX_SPIKES)
    _check_positive("tuned", tuned, 1)

    def simulate(curves: Array, repeats: float, rng: np.random.Generator) -> Array:
        is_tuned = rng.random(curves.shape[1]) < tuned
        rise = (curves - curves.min(axis=0)) / np.ptp(curves, axis=0)
        return rng.poisson(repeats * (baseline + modulation * is_tuned * rise))

    return simulate, (
        f"Poisson neurons, {tuned:.0%} of them tuned, whose mean count runs from "
        f"{baseline:g} to {baseline + modulation:g} spikes a trial"
    )


def _neurons_like(pilot: Any) -> tuple[Simulator, str]:
    """Neurons with the signal of a pilot recording's; and that in words."""
    status, ratios = _pilot_neurons(pilot)
    if not (used := (status == TUNED).sum()):
        raise InputError(
            f"None of the pilot's {len(status):,} neurons is detectably tuned, so it says nothing "
            "of the signal. Record a larger pilot, or assume a signal with `baseline` and "
            "`modulation`."
        )
    ratios = np.sort(np.maximum(np.nan_to_num(ratios), 0))

    def simulate(curves: Array, repeats: float, rng: np.random.Generator) -> Array:
        gains = np.sqrt(repeats * rng.choice(ratios, curves.shape[1]) / curves.var(axis=0))
        return rng.normal(gains * curves)

    return simulate, (
        f"neurons with the signal and noise of the pilot's {len(ratios):,}, of which "
        f"{used:,} were detectably tuned"
    )


def _pilot_neurons(pilot: Any) -> tuple[Array, Array]:
    """Each neuron's status and signal, from a result of `measure` or the files that it wrote."""
    if hasattr(pilot, "neuron_table"):
        pilot = pilot.neuron_table()
    elif is_path(pilot) and Path(pilot).is_dir():
        pilot = Path(pilot) / "neurons.csv"
    advice = (
        "`pilot` needs a measurement of the pilot recording: the folder that was written with "
        "`out`, or its neurons.csv."
    )
    if not (is_path(pilot) or isinstance(pilot, pd.DataFrame)):
        raise InputError(advice)
    try:
        table = as_table(pilot, ["status", "signal"])
        return table.text("status").to_numpy(), table.parse([table.find("signal")])[0][:, 0]
    except InputError as error:
        raise InputError(f"{advice} {error}") from None


def _code(found: Forecast) -> PredictedCode:
    """The optimal code of a design that can be simulated."""
    if (conditions := len(found.design.counts)) > MAX_CONDITIONS:
        raise InputError(
            f"`power` takes up to {MAX_CONDITIONS:,} conditions, and this design has "
            f"{conditions:,}. Round its continuous variables."
        )
    if found.verdict == "undecided":
        raise InputError(
            "`power` needs the theory's code, and this design is undecided. "
            "Try fewer variables or levels."
        )
    return PredictedCode.of(found.design, found.encoder, found.design)


def _score(found: Forecast) -> float:
    return float(_code(found).noise_free_scores.mean())


def _share(outcomes: Iterator[bool]) -> float:
    """Of as many experiments as make it precise."""
    seen = list(islice(outcomes, BATCH))
    while len(seen) < EXPERIMENTS and np.var([*seen, True, False]) > len(seen) * STANDARD_ERROR**2:
        seen += islice(outcomes, BATCH)
    return round(float(np.mean(seen)), 2)


def _check_positive(name: str, given: float, most: float) -> None:
    if not (isinstance(given, Real) and 0 < given <= most):
        raise InputError(f"`{name}` needs a number above 0 and up to {most:,}, and has {given!r}.")


def _sizes(name: str, given: Sequence[int], most: int) -> list[int]:
    sizes = np.ravel(np.asarray(given, dtype=object)).tolist()
    if not 1 <= len(sizes) <= MAX_SIDE:
        raise InputError(f"`{name}` takes 1 to {MAX_SIDE} numbers, and has {len(sizes):,}.")
    for size in sizes:
        if not (isinstance(size, Integral) and 2 <= int(size) <= most):
            raise InputError(f"`{name}` takes whole numbers from 2 to {most:,}, and has {size!r}.")
    return sorted(set(map(int, sizes)))
