"""What `measure` returns."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, fields
from os import PathLike
from typing import TYPE_CHECKING, Any, Self

import numpy as np
import pandas as pd

from neuropriors.analysis.predicted_code import (
    PredictedCode,
)
from neuropriors.analysis.signal import signals
from neuropriors.arrays import Array
from neuropriors.data.recording import RecordingData
from neuropriors.errors import InputError, did_you_mean
from neuropriors.inputs import names_of
from neuropriors.metrics.estimator import TUNED, Blocked, Summary, Tuning
from neuropriors.metrics.recorded import neuron_table
from neuropriors.results import DETAIL, ON_REQUEST, Result

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

ALL_NEURONS, ALL_TASKS = "all neurons", "all tasks"
AUTOCORRELATED = 1.2  # times the chance tuning of independent noise
Span = tuple[float, float] | None
Target = str | PathLike[str] | None


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class PopulationScore(Result):
    """The scores of one set of neurons. What the data can't say is None.

    Attributes
    ----------
    score, interval, interval_over, reason
        From 0 (evenly mixed) to 1 (modular); its 95% interval, over "neurons", "sessions" or
        "animals"; or why there is none.
    additive_score, additive_interval
        The same for main effects alone.
    segregation, segregation_interval
        0 if all neurons weigh the variables alike, and 1 if no neuron has two.
    variable_shares, interaction_share
        Each variable's share of the main effects, and the interactions' share of all the tuning.
    reference, rotated_p
        The scores of `modular` and `mixed` neurons, and of these `rotated` at random; and the
        chance of so high a score under such rotations.
    drift : str or None
        "allowed for" if the noise is autocorrelated, "confounded" if a variable can't be told from
        drift, and "sorted" with `interleaved`.
    neurons_used, neurons_total, neurons_left_out, trials_per_neuron
        How many are tuned, at a false discovery rate of 1%; how many there are; the rest, by
        reason; and the fewest and most samples of one.
    cinfom, cinfom_shuffled
        With `cinfom`, the paper's metric and its value by chance.
    theory : dict
        The range of scores `expected` of the optimal code, the `gap` from it, and the `finding`.
    change_p : float, optional
        With `step`, the p-value of no change in score among the windows that have one.
    """

    score: float | None
    interval: Span
    interval_over: str
    reason: str | None
    additive_score: float | None
    additive_interval: Span
    segregation: float | None
    segregation_interval: Span
    variable_shares: dict[str, float] | None
    interaction_share: float | None
    reference: dict[str, float | None]
    rotated_p: float | None
    drift: str | None
    neurons_used: int
    neurons_total: int
    neurons_left_out: dict[str, int]
    trials_per_neuron: tuple[int, int]
    cinfom: float | None
    cinfom_shuffled: float | None
    theory: dict[str, Any]
    change_p: float | None = field(default=None, metadata=ON_REQUEST)
    tuning: Tuning = field(metadata=DETAIL)
    summary: Summary = field(metadata=DETAIL)

    @classmethod
    def keys_of(
        cls, tuning: Tuning, whole: Summary, main: Summary, is_sorted: bool
    ) -> dict[str, Any]:
        """The fields that the estimator gives, with interactions and on `main` effects."""
        shared = {each.name for each in fields(cls)} & {each.name for each in fields(whole)}
        keys = {name: getattr(whole, name) for name in shared}
        drift = "sorted" if is_sorted else None
        if not tuning.is_fitted.any():
            keys["reason"] = pd.Series(tuning.left_out).mode()[0]
            drift = "confounded" if keys["reason"] == Blocked.status else drift
        elif not is_sorted and np.median(tuning.inflation[tuning.is_fitted]) > AUTOCORRELATED:
            drift = "allowed for"
        units = {"animals": tuning.animals, "sessions": tuning.sessions}
        several = (unit for unit, own in units.items() if len(set(own[tuning.is_fitted])) > 1)
        return keys | {
            "interval_over": next(several, "neurons"),
            "additive_score": main.score,
            "additive_interval": main.interval,
            "reference": {"modular": 1.0, "mixed": 0.0, "rotated": whole.rotated},
            "drift": drift,
            "trials_per_neuron": (int(tuning.samples.min()), int(tuning.samples.max())),
            "tuning": tuning,
            "summary": whole,
            **cls.counts_of([tuning]),
        }

    @staticmethod
    def counts_of(groups: Sequence[Tuning]) -> dict[str, Any]:
        """The fields that count neurons."""
        counts = pd.Series(np.concatenate([each.status for each in groups])).value_counts()
        return {
            "neurons_used": int(counts.get(TUNED, 0)),
            "neurons_total": int(counts.sum()),
            "neurons_left_out": counts.drop(TUNED, errors="ignore").to_dict(),
        }

    def to_frame(self) -> pd.DataFrame:
        """One row, with the score, what to compare it with, and the counts of neurons."""
        return _rows(PopulationScore.to_dict(self) | {"groups": {}}).drop(columns="group")

    def __repr__(self) -> str:
        score = "no score"
        if self.interval is not None:
            score = f"{self.score:.2f} ({self.interval[0]:.2f} to {self.interval[1]:.2f})"
        counts = f"{self.neurons_used:,} of {self.neurons_total:,} neurons tuned"
        return f"<{type(self).__name__}: {score}, {counts}>"


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Measurement(PopulationScore):
    """The scores of all the neurons, as in a `PopulationScore`, and what they rest on.

    Each method that plots saves its figure to any `path`, and draws on `ax` if given one.

    Attributes
    ----------
    groups : dict of PopulationScore
        The scores of each group of `by`.
    comparisons : list of dict
        For each pair of `groups` with a score, the higher first: their `difference`, with an
        `interval` and a `p_value` that allow for the number of pairs, their `signal_ratio`, and
        whether unequal `signal_could_explain` the difference.
    prediction : dict
        The `verdict` and `summary` of `neuropriors.predict`, for the table before `where`.
    tasks, task_comparisons : optional
        With `task`, each one's `Measurement`. And for each pair of `tasks`, the first's score less
        the second's: `predicted`, and found as `difference`, `interval` and `p_value`; and whether
        the neurons were `paired`.
    alignment : dict, optional
        With `versus`, the set of variables that the neurons are `aligned_with`, and for each set
        its alignment and what the theory predicts.
    rows_used, rows_dropped, conditions, trials_per_condition, variables, notes
        How the table was read, and what to know before quoting the score.
    neurons_excluded : dict, optional
        The number that were not scored for their quality or their rate, by reason.
    provenance : dict
        The `version`, the `seed` and all the `options`.

    Examples
    --------
    >>> from neuropriors import measure
    >>> trials = pd.DataFrame({"a": [0, 0, 1, 1] * 2, "b": [0, 1] * 4})
    >>> found = measure(trials, ["a", "b"], trials[["a", "b"]], by=["V1", "V2"])
    >>> found.to_frame()[["group", "score"]].round(2)
             group  score
    0  all neurons    1.0
    1           V1    1.0
    2           V2    1.0
    """

    groups: dict[str, PopulationScore]
    comparisons: list[dict[str, Any]]
    rows_used: int
    rows_dropped: int
    conditions: int
    trials_per_condition: tuple[int, int]
    variables: dict[str, dict[str, Any]]
    notes: list[str]
    prediction: dict[str, str | None]
    tasks: dict[str, "Measurement"] | None = field(default=None, metadata=ON_REQUEST)
    task_comparisons: list[dict[str, Any]] | None = field(default=None, metadata=ON_REQUEST)
    alignment: dict[str, Any] | None = field(default=None, metadata=ON_REQUEST)
    neurons_excluded: dict[str, int] | None = field(default=None, metadata=ON_REQUEST)
    provenance: dict[str, Any] | None = field(default=None, metadata=ON_REQUEST)
    recording: RecordingData = field(metadata=DETAIL)
    code: PredictedCode | None = field(metadata=DETAIL)
    examples: Sequence[str] = field(default=(), metadata=DETAIL)

    def to_frame(self) -> pd.DataFrame:
        """A row for all the neurons, then one for each group; and the same for each task."""
        return _by_task(self.to_dict(), _rows)

    def neuron_table(self) -> pd.DataFrame:
        """A row a neuron: its group, whether it is tuned, and its variances and weights."""
        tables = [
            neuron_table(each.tuning, each.summary).assign(
                group=label, signal=signals(each.tuning, self.recording.design)
            )
            for label, each in (self.groups or {"": self}).items()
        ]
        table = pd.concat(tables).set_index(["neuron", "group"]).loc[self.tuning.neurons]
        return table.reset_index().drop(columns=[] if self.groups else "group")

    def plot(
        self, path: Target = None, *, neurons: Sequence[str] = (), ax: "Axes | None" = None
    ) -> "Figure":
        """Draw the scores, the neurons' variances, and the tuning of some `neurons`, by name.

        On `ax`, only the scores are drawn.
        """
        # Matplotlib takes as long to import as all the rest.
        from neuropriors.analysis import figures

        scores = Measurement.to_frame(self)
        if ax is not None:
            return figures.draw_scores(scores, path, ax)
        chosen = find_neurons(self.tuning.neurons, names_of(neurons) or self.examples)
        return figures.draw_overview(
            scores, self.recording, self.tuning, self._is_tuned(), chosen, path
        )

    def plot_variances(
        self, path: Target = None, *, variables: Sequence[str] = (), ax: "Axes | None" = None
    ) -> "Figure":
        """Draw each neuron's variance for one of two `variables` against that for the other."""
        from neuropriors.analysis import figures

        return figures.draw_variances(self.tuning, self._is_tuned(), names_of(variables), path, ax)

    def plot_tuning(
        self,
        neuron: str,
        variable: str | None = None,
        path: Target = None,
        *,
        ax: "Axes | None" = None,
    ) -> "Figure":
        """Draw a neuron's tuning curve or rate map for a `variable`, by default its strongest."""
        from neuropriors.analysis import figures

        (position,) = find_neurons(self.tuning.neurons, [str(neuron)])
        return figures.draw_tuning(self.recording, self.tuning, position, variable, path, ax)

    def plot_theory(self, path: Target = None, *, ax: "Axes | None" = None) -> "Figure":
        """Draw the scores against the theory's range, and the weights over its directions.

        On `ax`, only the weights are drawn.
        """
        from neuropriors.analysis import figures

        tasks = (self.tasks or {"": self}).items()
        codes = {name: (each.code, each.tuning) for name, each in tasks if each.code}
        return figures.draw_theory(Measurement.to_frame(self), codes, path, ax)

    def _is_tuned(self) -> Array:
        return (self.neuron_table()["status"] == TUNED).to_numpy()


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class TimeCourse(Measurement):
    """A `Measurement` of the whole span, with one of each step through it.

    Attributes
    ----------
    windows : list of dict
        Each window's `start` and `stop`, in seconds, and the keys of its own measurement. The
        tests of tuning and the intervals hold for all the windows together.
    """

    windows: list[dict[str, Any]]

    @classmethod
    def of(cls, whole: Measurement, windows: list[dict[str, Any]]) -> Self:
        """The whole span's measurement, with its windows."""
        return cls(**{key.name: getattr(whole, key.name) for key in fields(whole)}, windows=windows)

    def to_frame(self) -> pd.DataFrame:
        """A row for each window and group, after one for all its neurons."""

        def over_time(keys: dict[str, Any]) -> pd.DataFrame:
            windows = {(each["start"], each["stop"]): _rows(each) for each in keys["windows"]}
            return _stacked(windows, ["start", "stop"])

        return _by_task(self.to_dict(), over_time)

    def plot(
        self, path: Target = None, *, neurons: Sequence[str] = (), ax: "Axes | None" = None
    ) -> "Figure":
        """Draw each group's score over time or, on `ax`, that of all the neurons.

        With `neurons`, draw the whole span and their tuning instead.
        """
        from neuropriors.analysis import figures

        if len(names_of(neurons)):
            return super().plot(path, neurons=neurons, ax=ax)
        return figures.draw_time_course(self.to_frame(), path, ax)


def find_neurons(known: Any, names: Sequence[str]) -> list[int]:
    """The positions of neurons with these names."""
    positions = {name: position for position, name in enumerate(known)}
    for name in names:
        if name not in positions:
            raise InputError(f"No neuron is called {name!r}. {did_you_mean(name, positions)}")
    return [positions[name] for name in names]


def _rows(keys: dict[str, Any]) -> pd.DataFrame:
    """A row for all the neurons of a measurement's keys, and one for each group."""
    populations = [(ALL_NEURONS, keys), *keys["groups"].items()]
    numbers = [
        {
            "score": each["score"],
            **dict(zip(("low", "high"), each["interval"] or (None, None), strict=True)),
            **each["reference"],
            **{key: each[key] for key in ("additive_score", "segregation", "interaction_share")},
            "expected_low": (each["theory"]["expected"] or [None])[0],
            "expected_high": (each["theory"]["expected"] or [None])[-1],
            "gap": each["theory"]["gap"],
        }
        for _, each in populations
    ]
    frame = pd.DataFrame(numbers, dtype=float)
    frame.insert(0, "group", [label for label, _ in populations])
    frame["finding"] = [each["theory"]["finding"] for _, each in populations]
    for key in "neurons_used", "neurons_total":
        frame[key] = [each[key] for _, each in populations]
    return frame


def _by_task(keys: dict[str, Any], table: Callable[[dict[str, Any]], pd.DataFrame]) -> pd.DataFrame:
    if "tasks" not in keys:
        return table(keys)
    tasks = {ALL_TASKS: keys} | keys["tasks"]
    return _stacked({name: table(each) for name, each in tasks.items()}, ["task"])


def _stacked(tables: Mapping[Any, pd.DataFrame], names: list[str]) -> pd.DataFrame:
    return pd.concat(tables, names=names).reset_index(names).reset_index(drop=True)
