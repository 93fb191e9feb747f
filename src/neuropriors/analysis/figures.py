"""The results' figures: what each panel is given, and how the panels are laid out."""

from collections.abc import Mapping, Sequence
from itertools import combinations
from math import ceil, sqrt
from string import ascii_lowercase

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from neuropriors.analysis.predicted_code import PredictedCode, ordered_variables
from neuropriors.analysis.signs import classify, predicted_weights, predicts_signs, signed_weights
from neuropriors.arrays import Array
from neuropriors.data.design import Design, Variable
from neuropriors.data.recording import RecordingData
from neuropriors.errors import InputError, did_you_mean
from neuropriors.metrics.estimator import Tuning, squared_selectivity
from neuropriors.plotting import design as design_plots
from neuropriors.plotting import neurons, scores
from neuropriors.plotting.theme import (
    Target,
    UserFigure,
    footnote,
    shortened,
    user_axes,
    user_figure,
)

MAX_EXAMPLES, MAX_VARIABLES = 12, 3  # in the overview
COLUMNS = 3


def draw_forecast(
    design: Design,
    verdict: str,
    power: list[dict[str, float]] | None,
    assumptions: dict[str, str] | None,
    path: Target,
) -> Figure:
    """Each pair of variables and, beside them, any power curves."""
    pairs = []
    for variables in combinations(design.variables, 2):
        pair = Design(variables, design.rows)
        places = [_places(each)[cells] for each, cells in zip(variables, pair.cells.T, strict=True)]
        points = pd.DataFrame(np.column_stack(places), columns=[each.name for each in variables])
        labels = [_labels(each) for each in variables]
        pairs.append(design_plots.Pair(points, labels, pair.counts, pair.sources, pair.groups))
    table = None if power is None else pd.DataFrame(power)
    return user_figure(lambda: design_plots.draw_design(pairs, verdict, table, assumptions), path)


def draw_overview(
    table: pd.DataFrame,
    recording: RecordingData,
    tuning: Tuning,
    is_tuned: Array,
    chosen: list[int],
    path: Target,
) -> Figure:
    """The scores and the neurons' variances, above the tuning of a few neurons."""
    if len(chosen) > MAX_EXAMPLES:
        raise InputError(f"The figure shows up to {MAX_EXAMPLES} neurons, not {len(chosen):,}.")
    variables, shown = _by_share(tuning)[:MAX_VARIABLES], chosen or _examples(tuning)
    heights = [
        max(2.7, 1.2 + 0.2 * len(table)),
        0.35 + 1.6 * len(variables) * ceil(len(shown) / COLUMNS),
    ]

    def draw() -> Figure:
        figure = UserFigure(figsize=(7.2, sum(heights)))
        top, bottom = figure.subfigures(2, squeeze=False, height_ratios=heights).flat
        left, right = top.subplots(1, 2, width_ratios=[3, 2])
        scores.draw_scores(left, table)
        _variances(right, tuning, is_tuned, sorted(variables[:2]), shown)
        rows = len(variables) * ceil(len(shown) / COLUMNS)
        for place, neuron in enumerate(shown):
            block, column = divmod(place, COLUMNS)
            panels = [
                bottom.add_subplot(rows, COLUMNS, row * COLUMNS + column + 1)
                for row in range(block * len(variables), (block + 1) * len(variables))
            ]
            for axes, variable in zip(panels, sorted(variables), strict=True):
                _tuning(axes, recording, tuning, neuron, variable)
                axes.set_title(f"{ascii_lowercase[place]}: {axes.get_title('left')}", loc="left")
            if len(curves := [axes for axes in panels if axes.lines]) > 1:
                limits = np.array([axes.get_ylim() for axes in curves])
                for axes in curves:
                    axes.set_ylim(limits.min(), limits.max())
        if shown:
            picked = "" if chosen else "The examples are the clearest neurons, not typical ones. "
            footnote(
                bottom,
                f"{picked}Lines and maps: fitted, with the other variables at their average. "
                "Grey points: mean and standard error as recorded.",
            )
        return figure

    return user_figure(draw, path)


def draw_scores(table: pd.DataFrame, path: Target, ax: Axes) -> Figure:
    """Each population's score."""
    return user_axes(lambda axes: scores.draw_scores(axes, table), path, ax)


def draw_variances(
    tuning: Tuning, is_tuned: Array, names: Sequence[str], path: Target, ax: Axes | None
) -> Figure:
    """By default, of the two variables that explain most."""
    pair = [_position(tuning, name) for name in names] or sorted(_by_share(tuning)[:2])
    if len(pair) != 2:
        raise InputError(f"`variables` needs two names, and has {len(pair)}.")
    return user_axes(lambda axes: _variances(axes, tuning, is_tuned, pair, []), path, ax)


def draw_tuning(
    recording: RecordingData,
    tuning: Tuning,
    neuron: int,
    name: str | None,
    path: Target,
    ax: Axes | None,
) -> Figure:
    """One neuron's tuning to one variable."""
    variable = _by_share(tuning.take([neuron]))[0] if name is None else _position(tuning, name)
    return user_axes(lambda axes: _tuning(axes, recording, tuning, neuron, variable), path, ax)


def draw_theory(
    table: pd.DataFrame,
    codes: Mapping[str, tuple[PredictedCode, Tuning]],
    path: Target,
    ax: Axes | None,
) -> Figure:
    """The scores, and the weights in each task whose variables have signs."""
    signed = {name: each for name, each in codes.items() if each[0].weights.shape[1] > 1}
    if ax is not None:
        if len(signed) != 1:
            raise InputError("`ax` needs one task, with a prediction and two ordered variables.")
        return user_axes(lambda axes: _weights(axes, *next(iter(signed.values()))), path, ax)

    def draw() -> Figure:
        figure = UserFigure(figsize=(4.4 + 3 * len(signed), max(3.3, 1.3 + 0.2 * len(table))))
        first, *others = figure.subplots(1, 1 + len(signed), squeeze=False)[0]
        scores.draw_scores(first, table, with_findings=True)
        for axes, (name, each) in zip(others, signed.items(), strict=True):
            _weights(axes, *each)
            if name:
                axes.set_xlabel(f"{axes.get_xlabel()}\nin the task {shortened(name)}")
        return figure

    return user_figure(draw, path)


def draw_time_course(table: pd.DataFrame, path: Target, ax: Axes | None) -> Figure:
    """A panel for all the neurons, and for each group that ever has a score."""
    order = table.groupby("start").cumcount()  # a group's label need not differ from the first's
    everyone, *groups = [rows for _, rows in table.groupby(order)]
    if ax is not None:
        return user_axes(lambda axes: scores.draw_time_course(axes, everyone), path, ax)
    panels = [everyone, *(rows for rows in groups if rows["score"].notna().any())]
    columns = len(panels) if len(panels) <= COLUMNS else ceil(sqrt(len(panels)))
    height = ceil(len(panels) / columns)

    def draw() -> Figure:
        figure = UserFigure(figsize=(max(2.4 * columns, 4.2), 2 * height + 0.8))
        for place, rows in enumerate(panels, start=1):
            scores.draw_time_course(figure.add_subplot(height, columns, place), rows)
        entries = figure.axes[0].get_legend_handles_labels()
        figure.legend(*entries, loc="outside upper center", ncols=3)
        unscored = len(groups) + 1 - len(panels)
        footnote(
            figure,
            "Intervals hold for all the windows together. A window without a score has no point."
            + (f" Groups that never have one are left out: {unscored}." if unscored else ""),
        )
        return figure

    return user_figure(draw, path)


def _by_share(tuning: Tuning) -> list[int]:
    """The variables, from the one that explains most."""
    return np.argsort(-np.nansum(tuning.variances[:, :-1], axis=0), kind="stable").tolist()


def _position(tuning: Tuning, name: str) -> int:
    if name not in tuning.variables:
        raise InputError(f"There is no variable {name!r}. {did_you_mean(name, tuning.variables)}")
    return tuning.variables.index(name)


def _examples(tuning: Tuning) -> list[int]:
    """The tuned neurons that are clearest for each of two variables, and for both."""
    if not len(tuned := np.flatnonzero(tuning.is_tuned)):
        return []
    pair = np.maximum(tuning.variances[tuned][:, sorted(_by_share(tuning)[:2])], 1e-9)
    lead, mixed = pair[:, 0] - pair[:, 1], pair.min(axis=1) * (1 - squared_selectivity(pair))
    return list(dict.fromkeys(tuned[[lead.argmax(), lead.argmin(), mixed.argmax()]].tolist()))


def _variances(
    axes: Axes, tuning: Tuning, is_tuned: Array, pair: list[int], named: list[int]
) -> None:
    names = [tuning.variables[index] for index in pair]
    table = pd.DataFrame(tuning.variances[:, pair], tuning.neurons, names)
    neurons.draw_variances(axes, table, is_tuned, named)


def _weights(axes: Axes, code: PredictedCode, tuning: Tuning) -> None:
    """The two variables that the theory mixes most."""
    weights, errors = signed_weights(code, tuning)
    predicted = predicted_weights(code)
    mixed = (np.abs(predicted).T @ np.abs(predicted)).round(6)
    pair = list(max(combinations(range(len(mixed)), 2), key=lambda pair: mixed[pair]))
    names = [tuning.variables[index] for index in ordered_variables(code.samples)]
    classes = classify(code, weights, errors) if predicts_signs(code) else None
    if code.is_modular:  # a pure neuron's sign costs little, and is never tested
        predicted = np.vstack([predicted, -predicted])
    table = pd.DataFrame(weights, columns=names).iloc[:, pair]
    neurons.draw_weights(axes, table, predicted[:, pair], classes)


def _tuning(axes: Axes, recording: RecordingData, tuning: Tuning, neuron: int, index: int) -> None:
    variable = recording.design.variables[index]
    grid, (curve,) = tuning.take([neuron]).tuning_curves(variable.name)
    unit = f"activity per {'sample' if recording.in_time else 'trial'}"
    axes.set_title(f"neuron {shortened(tuning.neurons[neuron])}", loc="left")
    part = next(part for part in recording.parts if neuron in part.columns)
    if variable.levels.ndim > 1:
        visited = variable.values[part.rows]
        is_within = ((visited.min(axis=0) <= grid) & (grid <= visited.max(axis=0))).all(axis=1)
        places = pd.DataFrame(grid, columns=variable.columns)
        neurons.draw_rate_map(axes, places, np.where(is_within, curve, np.nan), unit)
        return
    activity = part.activity[0][:, part.columns.tolist().index(neuron)]
    values = _places(variable)[variable.index[part.rows]]
    values = values % variable.period if variable.period else values
    neurons.draw_tuning_curve(axes, pd.Series(curve, grid.ravel()), pd.Series(activity, values))
    design_plots.label_axis(axes.xaxis, variable.name, _labels(variable))
    axes.set_ylabel(unit)


def _places(variable: Variable) -> Array:
    """Where each level lies on an axis: at its value or, if it has no one value, its position."""
    has_values = variable.kind != "categorical" and variable.levels.ndim == 1
    return variable.levels if has_values else np.arange(len(variable.levels), dtype=float)


def _labels(variable: Variable) -> list[str] | None:
    if variable.kind != "categorical" and variable.levels.ndim == 1:
        return None
    return [variable.label(level) for level in range(len(variable.levels))]
