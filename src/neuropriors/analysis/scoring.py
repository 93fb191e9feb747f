"""Score a recording: all its neurons and each group of them, in each task and window."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any, TypeVar

import numpy as np
import pandas as pd

from neuropriors.analysis.comparisons import align, compare_groups, compare_tasks
from neuropriors.analysis.finding import hold_against, without_prediction
from neuropriors.analysis.forecast import kinds_of
from neuropriors.analysis.hypothesis import hypothesis, rival
from neuropriors.analysis.population import PopulationScore, counts_of
from neuropriors.analysis.result import Measurement
from neuropriors.analysis.wording import artefact_lines
from neuropriors.arrays import Array
from neuropriors.data.design import Design, Variable
from neuropriors.data.recording import RecordingData
from neuropriors.data.selection import Variables
from neuropriors.errors import InputError
from neuropriors.io.table import Table
from neuropriors.metrics import estimator
from neuropriors.metrics.estimator import TUNED, Blocked, Session, Summary, Tuning, summarise
from neuropriors.metrics.estimator.population import TOO_UNCERTAIN
from neuropriors.metrics.recorded import recorded_cinfom

T = TypeVar("T")

MAX_GROUPS, MAX_TASKS = 100, 20
STRETCHES = 32  # in which a recording in time is thinned
AUTOCORRELATED = 1.2  # times the chance tuning of independent noise
DOMINANT = 0.85  # one variable's share of the main effects
# The fields of a population's score that the estimator's summary has too.
ESTIMATED = ["score", "interval", "segregation", "segregation_interval", "rotated_p"]
ESTIMATED += ["variable_shares", "interaction_share"]


@dataclass(frozen=True)
class Request:
    """The arguments of `Recording.measure` that bear on its numbers."""

    by: Any
    animal: Any
    task: str | None
    covariates: Variables
    interleaved: bool
    design: Any
    versus: Variables
    cinfom: bool
    seed: int


def score_recording(recording: RecordingData, request: Request) -> Measurement:
    """Everything that `measure` finds out."""
    by, animal = (_labels(recording, each) for each in (request.by, request.animal))
    if by is not None and by.nunique() > MAX_GROUPS:
        raise InputError(
            f"`by` makes {by.nunique():,} groups, and the limit is {MAX_GROUPS}. "
            "Choose a label that many neurons share, such as their area."
        )
    for variables in request.covariates, request.versus:
        recording = recording.complete(variables) if variables else recording
    request = replace(request, by=by, animal=animal)
    if (column := request.task) is None:
        return _Scorer(recording, request, {}).over_time()
    if recording.table.take(recording.design.rows).gaps(recording.table.find(column)).any():
        recording = recording.complete([column])

    scorers: dict[str, _Scorer] = {}

    def scored(name: str, is_own: Array) -> Measurement:
        own, rows = recording.take(is_own), int(is_own.sum())
        if recording.options["long"]:  # a row for each value
            rows = sum(int(np.isfinite(part.activity[0]).sum()) for part in own.parts)
        own = replace(own, notes=[], rows_used=rows, rows_dropped=0)
        scorers[name] = _Scorer(own, request, {column: name})
        return scorers[name].over_time()

    tasks = in_each_task(recording.table.take(recording.design.rows), column, scored)
    compared = compare_tasks(tasks, lambda name, share: scorers[name].thinned(None, share))
    return _of_tasks(recording, tasks, *compared)


def in_each_task(table: Table, column: str, analyse: Callable[[str, Array], T]) -> dict[str, T]:
    """The result of `analyse` on each task's name and the mask of its rows."""
    labels = table.text(column).where(~table.gaps(table.find(column)))
    if not 2 <= labels.nunique() <= MAX_TASKS:
        raise InputError(
            f"`task` needs a column with 2 to {MAX_TASKS} values, and {column!r} has "
            f"{labels.nunique():,} in the rows used."
        )
    results = {}
    for name in sorted(labels.dropna().unique()):
        try:
            results[name] = analyse(name, (labels == name).to_numpy())
        except InputError as error:
            raise InputError(f"In the task {name!r}: {error}") from None
    return results


def for_estimator(variables: Sequence[Variable], rows: Array | slice) -> dict[str, Any]:
    """The variables on some samples. A category is given by its position among the levels."""
    return {
        each.name: estimator.Variable(each.index[rows], categorical=True)
        if each.kind == "categorical"
        else estimator.Variable(each.levels[each.index[rows]], period=each.period)
        for each in variables
    }


class _Scorer:
    """Scores one task, which `where` picks from the table."""

    def __init__(self, recording: RecordingData, request: Request, where: dict[str, str]) -> None:
        self.recording, self.request, self.where = recording, request, where
        self.covariates = recording.variables_of(request.covariates)
        self.groups, self.animals = (
            None if labels is None else labels[recording.neurons.index].to_numpy(str)
            for labels in (request.by, request.animal)
        )
        self.sets = {"variables": hypothesis(recording, where, request.design)}
        if request.versus:
            self.sets["versus"] = rival(recording, where, request.versus)

    def thinned(self, group: str | None, share: float, window: int = 0) -> PopulationScore | None:
        """A group, or all the neurons, on a share of the samples; or None if those are too few."""
        recording, rng = self.recording, np.random.default_rng(self.request.seed)
        is_kept = np.zeros(len(recording.design.rows), dtype=bool)
        for part in recording.parts:
            if group is None or group in np.asarray(self.groups)[part.columns]:
                places = np.arange(len(part.rows)) / len(part.rows)
                # Samples in time are kept in stretches, since neighbours tell much the same.
                places = STRETCHES * places % 1 if recording.in_time else rng.permutation(places)
                is_kept[part.rows] = places < share
        try:
            fewer = _Scorer(recording.take(is_kept), self.request, self.where)
            tuning = fewer._fit(fewer.recording.design, window)[0]
        except InputError:
            return None
        return fewer._score(tuning if group is None else tuning.take(fewer.groups == group), 1, 1)

    def over_time(self) -> Measurement:
        """The whole span, and any windows of it."""
        whole, spans = self._measure(0, 1), self.recording.windows
        if spans is None or len(spans) == 1:
            return whole
        windows, summaries = [], []
        for index, (start, stop) in enumerate(spans[1:].tolist(), 1):
            found = self._measure(index, len(spans) - 1)
            windows.append({"start": start, "stop": stop, **found.to_dict()})
            summaries.append([each.summary for each in (found, *found.groups.values())])
        overall, *of_groups = map(estimator.change_p_value, zip(*summaries, strict=True))
        groups = {
            label: replace(each, change_p=p_value and min(p_value * len(of_groups), 1))
            for (label, each), p_value in zip(whole.groups.items(), of_groups, strict=True)
        }
        return replace(whole, change_p=overall, groups=groups, windows=windows)

    def _measure(self, window: int, windows: int) -> Measurement:
        recording, design, seed = self.recording, self.recording.design, self.request.seed
        tuning, refusals = self._fit(design, window)
        terms = None
        if self.request.cinfom:
            sources = pd.DataFrame({each.name: each.index for each in design.variables})
            terms = recorded_cinfom(recording.activity_in(window), sources, seed=seed)

        def scored(neurons: Array, groups: int) -> PopulationScore:
            found = self._score(tuning.take(neurons), groups, windows)
            cinfom, shuffled = terms.scores(neurons) if terms else (None, None)
            return replace(found, cinfom=cinfom, cinfom_shuffled=shuffled)

        labels = [] if self.groups is None else np.unique(self.groups).tolist()
        groups = {label: scored(self.groups == label, len(labels)) for label in labels}
        whole = vars(scored(np.full(len(tuning.neurons), True), 1))
        if groups:  # each has its own false discovery rate, so strong tuning lets no noise through
            whole |= counts_of(pd.concat([each.status for each in groups.values()])[tuning.neurons])
        comparisons, doubts = compare_groups(groups, partial(self.thinned, window=window))
        theory = self.sets["variables"]
        found = Measurement(
            **whole,
            **_as_read(recording),
            groups=groups,
            comparisons=comparisons,
            prediction={"verdict": theory.verdict, "summary": theory.summary},
            alignment=self._alignment(tuning, window),
        )
        return replace(found, notes=[*refusals, *self._doubts(found), *doubts, *found.notes])

    def _score(self, tuning: Tuning, groups: int, windows: int) -> PopulationScore:
        """One of several groups of neurons, in one of several windows."""
        code, seed, is_fitted = self.sets["variables"].code, self.request.seed, tuning.is_fitted
        whole = summarise(tuning, tests=windows, seed=seed)
        main = summarise(tuning, main_effects=True, tests=windows, seed=seed)
        reason = whole.reason if is_fitted.any() else pd.Series(tuning.left_out).mode()[0]
        drift = "sorted" if self.request.interleaved else None
        if reason == Blocked.status:
            drift = "confounded"
        elif is_fitted.any() and np.median(tuning.inflation[is_fitted]) > AUTOCORRELATED:
            drift = drift or "allowed for"
        units = {"animals": tuning.animals, "sessions": tuning.sessions}
        several = (unit for unit, own in units.items() if len(set(own[is_fitted])) > 1)
        theory = without_prediction("No finding, as there is no prediction.")
        if code is not None:
            theory = hold_against(code, tuning, whole, groups * windows, seed)
        return PopulationScore(
            **{name: getattr(whole, name) for name in ESTIMATED},
            **counts_of(pd.Series(tuning.status, tuning.neurons)),
            interval_over=next(several, "neurons"),
            reason=reason,
            additive_score=main.score,
            additive_interval=main.interval,
            reference={"modular": 1.0, "mixed": 0.0, "rotated": whole.rotated},
            drift=drift,
            trials_per_neuron=(int(tuning.samples.min()), int(tuning.samples.max())),
            theory=theory,
            tuning=tuning,
            summary=whole,
            recording=self.recording,
            code=code,
        )

    def _fit(self, design: Design, window: int) -> tuple[Tuning, list[str]]:
        """Every neuron's tuning, in the recording's order; and why, if none can be fitted."""
        recording, parts = self.recording, self.recording.parts
        columns = np.concatenate([part.columns for part in parts])
        sessions = [
            Session(
                part.activity[window],
                for_estimator(design.variables, part.rows),
                for_estimator(self.covariates, part.rows),
            )
            for part in parts
        ]

        def fit(sessions: list[Session]) -> Tuning:
            return estimator.fit_tuning(
                sessions,
                neurons=recording.neurons.index[columns],
                sessions=np.repeat([p.session for p in parts], [len(p.columns) for p in parts]),
                animals=None if self.animals is None else self.animals[columns],
                order="interleaved" if self.request.interleaved else "time",
                seed=self.request.seed,
            ).take(columns.argsort())

        try:
            return fit(sessions), []
        except Blocked as refusal:
            # Rows in the order of their conditions may have been sorted, which only the user knows.
            stretches = [design.condition[part.rows] for part in parts]
            if all(np.count_nonzero(np.diff(own)) < len(set(own)) for own in stretches):
                raise
            # Otherwise the answer is that there is no score. Silent neurons give its empty fit.
            empty = fit([replace(each, activity=0 * each.activity) for each in sessions])
            left_out = np.full(len(columns), refusal.status, dtype=object)
            return replace(empty, left_out=left_out), [str(refusal)]

    def _alignment(self, tuning: Tuning, window: int) -> dict[str, Any] | None:
        if "versus" not in self.sets:
            return None
        fits = {"variables": tuning, "versus": self._fit(self.sets["versus"].samples, window)[0]}
        seed = self.request.seed
        scores = {name: summarise(own, main_effects=True, seed=seed) for name, own in fits.items()}
        return align(self.sets, scores, seed)

    def _doubts(self, found: Measurement) -> Iterator[str]:
        """What to know before quoting the score."""
        if too_fine := found.tuning.too_fine:
            yield (
                f"A smooth curve missed some tuning, so each level of {' and '.join(too_fine)} "
                "has a value of its own. If the numbers are labels, name the column in "
                "`categorical`, which changes the prediction."
            )
        left_out = found.tuning.left_out
        reasons = pd.Series(left_out[~np.isin(left_out, ["", "constant", "nearly constant"])])
        if found.tuning.is_fitted.any():
            for reason, count in reasons.value_counts().items():
                yield f"Not tested for tuning: {count:,} of the neurons ({reason})."
        if self.recording.selection.filters and found.code and self.request.design is None:
            yield "The prediction is for the table before `where`. `design` names another."
        for name, share in (found.variable_shares or {}).items():
            if found.score is not None and share > DOMINANT:
                yield (
                    f"{name!r} has {share:.0%} of the main effects, which alone raises the score. "
                    "Segregation says whether different neurons carry different variables."
                )
        if found.reason == TOO_UNCERTAIN and found.interval_over != "neurons" and not found.groups:
            unit = found.interval_over
            yield f"Few {unit} give a wide interval. To score each one, name their label with `by`."
        yield from artefact_lines(found)


def _as_read(recording: RecordingData) -> dict[str, Any]:
    """The fields of a measurement that say how the data were read."""
    counts = recording.design.counts
    return {
        "rows_used": recording.rows_used,
        "rows_dropped": recording.rows_dropped,
        "conditions": len(counts),
        "trials_per_condition": (int(counts.min()), int(counts.max())),
        "variables": kinds_of(recording.design),
        "neurons_excluded": recording.excluded or None,
        "notes": recording.notes,
    }


def _of_tasks(
    recording: RecordingData,
    tasks: dict[str, Measurement],
    comparisons: list[dict[str, Any]],
    doubts: list[str],
) -> Measurement:
    """No fit spans the tasks: in one, pure neurons that change their variable would look mixed."""
    doubts += [f"In {name!r}: {note}" for name, each in tasks.items() for note in each.notes]
    status = pd.concat([each.status for each in tasks.values()])
    tuned_in_any = status.sort_values(key=lambda own: own == TUNED).groupby(level=0).last()
    fits = [each.tuning for each in tasks.values()]
    samples = pd.concat(pd.Series(fit.samples, fit.neurons) for fit in fits).groupby(level=0).sum()
    summary = "None for the tasks together: each is held against its own design."
    found = Measurement(
        **_as_read(recording),
        **counts_of(tuned_in_any),
        reason="each task has its own",
        reference={"modular": 1.0, "mixed": 0.0, "rotated": None},
        trials_per_neuron=(int(samples.min()), int(samples.max())),
        prediction={"verdict": None, "summary": summary},
        theory=without_prediction(summary),
        tasks=tasks,
        task_comparisons=comparisons,
        tuning=fits[0].take(np.arange(0)),  # of no neurons
        summary=Summary(influence=np.empty(0)),
        recording=recording,
    )
    return replace(found, notes=[*doubts, *found.notes])


def _labels(recording: RecordingData, given: Any) -> pd.Series | None:
    labels = recording.labels(given)
    return None if labels.empty else pd.Series(map(" / ".join, labels.to_numpy()), labels.index)
