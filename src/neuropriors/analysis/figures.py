"""The results' figures: what each panel is given, and how the panels are laid out."""

from collections.abc import Mapping, Sequence
from itertools import combinations
from math import ceil, sqrt
from string import ascii_lowercase

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure, SubFigure

from neuropriors.analysis.population import PopulationScore, positions
from neuropriors.analysis.predicted_code import PredictedCode, ordered_variables
from neuropriors.analysis.signs import classify, predicted_weights, predicts_signs, signed_weights
from neuropriors.arrays import Array
from neuropriors.data.design import Design, Variable
from neuropriors.errors import InputError
from neuropriors.metrics.estimator import TUNED, Tuning, squared_selectivity
from neuropriors.plotting import neurons, scores
from neuropriors.plotting.design import draw_conditions, draw_power, draw_range, label_axis
from neuropriors.plotting.ranges import range_legend
from neuropriors.plotting.theme import Target, drawing, footnote, shortened, user_axes
from neuropriors.theory.verdict import predict

MAX_EXAMPLES, MAX_VARIABLES = 12, 3  # in the overview
COLUMNS = 3
PAIR_INCHES, POWER_INCHES = 2.6, 4.0
Tasks = Mapping[str, PopulationScore]


def forecast(
    verdicts: Mapping[str, tuple[Design, str]],
    power: pd.DataFrame,
    assumptions: Mapping[str, str],
    path: Target,
) -> Figure:
    """Each task's pairs of variables, with their own verdicts; and beside them any power curves."""
    pairs, notes = [], []
    for task, (design, verdict) in verdicts.items():
        pairs += [(task, Design(pair, design.rows)) for pair in combinations(design.variables, 2)]
        if len(design.variables) > 2:
            notes.append(f"The whole design{f' of {task}' if task else ''} is {verdict}.")
    rows, columns = _grid(len(pairs))
    widths = [max(PAIR_INCHES * columns, 3.8), *([POWER_INCHES] if len(power) else [])]
    if any(pair.sources.shape[1] == 2 for _, pair in pairs):
        notes.append("A mixed neuron saves energy if no trial reaches its critical line.")
    if any(pair.sources.shape[1] > 2 for _, pair in pairs):
        notes.append("A code of several dimensions has no hull or line in the plane.")
    with drawing(path, (sum(widths), PAIR_INCHES * rows + 1)) as figure:
        left, *right = figure.subfigures(1, len(widths), squeeze=False, width_ratios=widths)[0]
        for place, (task, pair) in enumerate(pairs, start=1):
            axes = left.add_subplot(rows, columns, place)
            own = _pair(axes, pair)
            title = f"This pair alone: {own}" if len(pairs) > len(verdicts) else own.capitalize()
            axes.set_title(f"Task {shortened(task)}\n{title}" if task else title)
        range_legend(left, columns=4 if len(pairs) == 1 else 5)
        footnote(left, " ".join(notes))
        if right:
            draw_power(right[0], power, assumptions)
    return figure


def overview(
    table: pd.DataFrame, tasks: Tasks, names: Sequence[str], path: Target, ax: Axes | None
) -> Figure:
    """For each task, the scores and the neurons' variances, above the tuning of a few neurons."""
    if ax is not None:
        return user_axes(lambda axes: scores.draw_scores(axes, table), path, ax)
    if len(names) > MAX_EXAMPLES:
        raise InputError(f"The figure shows up to {MAX_EXAMPLES} neurons, not {len(names):,}.")
    variables = min(len(next(iter(tasks.values())).tuning.variables), MAX_VARIABLES)
    heights = [
        max(2.7, 1.2 + 0.2 * len(table) / len(tasks)),
        0.35 + 1.6 * variables * ceil(max(len(names), 1) / COLUMNS),
    ] * len(tasks)
    with drawing(path, (7.2, sum(heights))) as figure:
        halves = figure.subfigures(len(heights), squeeze=False, height_ratios=heights)
        for (task, found), (top, bottom) in zip(tasks.items(), halves.reshape(-1, 2), strict=True):
            chosen = [at for at in found.status.index.get_indexer(names) if at >= 0]
            shown = chosen if names else _clearest(found.tuning)
            left, right = top.subplots(1, 2, width_ratios=[3, 2])
            scores.draw_scores(left, table[table["task"] == task] if task else table)
            _variances(right, found, _strongest(found.tuning, 2), shown)
            _examples(bottom, found, shown, were_chosen=bool(names))
    return figure


def variances(
    found: PopulationScore, names: Sequence[str], path: Target, ax: Axes | None
) -> Figure:
    """By default, of the two variables that explain most."""
    pair = positions("variable", names, found.tuning.variables) or _strongest(found.tuning, 2)
    if len(pair) != 2:
        raise InputError(f"`variables` needs two names, and has {len(pair)}.")
    return user_axes(lambda axes: _variances(axes, found, pair, []), path, ax)


def tuning(
    found: PopulationScore, name: str, variables: Sequence[str], path: Target, ax: Axes | None
) -> Figure:
    """One neuron's tuning to one variable."""
    (neuron,) = positions("neuron", [name], found.tuning.neurons)
    named = positions("variable", variables, found.tuning.variables)
    (variable,) = named or _strongest(found.tuning.take([neuron]), 1)
    return user_axes(lambda axes: _tuning(axes, found, neuron, variable), path, ax)


def theory(table: pd.DataFrame, tasks: Tasks, path: Target, ax: Axes | None) -> Figure:
    """The scores, and the weights in each task whose variables have signs."""
    signed = [
        (name, each.code, each.tuning)
        for name, each in tasks.items()
        if each.code and each.code.weights.shape[1] > 1
    ]
    if ax is not None:
        if len(signed) != 1:
            raise InputError("`ax` needs one task, with a prediction and two ordered variables.")
        return user_axes(lambda axes: _weights(axes, *signed[0]), path, ax)
    with drawing(path, (4.4 + 3 * len(signed), max(3.3, 1.3 + 0.2 * len(table)))) as figure:
        first, *others = figure.subplots(1, 1 + len(signed), squeeze=False)[0]
        scores.draw_scores(first, table, with_findings=True)
        for axes, each in zip(others, signed, strict=True):
            _weights(axes, *each)
    return figure


def time_course(table: pd.DataFrame, path: Target, ax: Axes | None) -> Figure:
    """A panel for all the neurons, and for each task or group that ever has a score."""
    order = table.groupby("start").cumcount()  # a group's label need not differ from the first's
    everyone, *groups = [rows for _, rows in table.groupby(order)]
    if ax is not None:
        if "task" in table:
            raise InputError("`ax` takes one task's windows. Choose the task from .tasks.")
        return user_axes(lambda axes: scores.draw_time_course(axes, everyone), path, ax)
    panels = [everyone, *(rows for rows in groups if rows["score"].notna().any())]
    height, columns = _grid(len(panels))
    note = "Intervals hold for all the windows together. A window without a score has no point."
    if unscored := len(groups) + 1 - len(panels):
        note += f" Populations that never have one are left out: {unscored}."
    with drawing(path, (max(2.4 * columns, 4.2), 2 * height + 0.8)) as figure:
        for place, rows in enumerate(panels, start=1):
            scores.draw_time_course(figure.add_subplot(height, columns, place), rows)
        range_legend(figure, columns=3)
        footnote(figure, note)
    return figure


def _grid(panels: int) -> tuple[int, int]:
    columns = panels if panels <= COLUMNS else ceil(sqrt(panels))
    return ceil(panels / columns), columns


def _strongest(fits: Tuning, count: int) -> list[int]:
    """The variables that explain most, in the user's order."""
    return sorted(np.argsort(-np.nansum(fits.variances[:, :-1], axis=0), kind="stable")[:count])


def _clearest(fits: Tuning) -> list[int]:
    """The tuned neurons that are clearest for each of two variables, and for both."""
    if not len(tuned := np.flatnonzero(fits.is_tuned)):
        return []
    pair = np.maximum(fits.variances[tuned][:, _strongest(fits, 2)], 1e-9)
    lead, mixed = pair[:, 0] - pair[:, 1], pair.min(axis=1) * (1 - squared_selectivity(pair))
    return list(dict.fromkeys(tuned[[lead.argmax(), lead.argmin(), mixed.argmax()]].tolist()))


def _pair(axes: Axes, pair: Design) -> str:
    """Draw which combinations of two variables occur, and give their verdict."""
    cells = zip(pair.variables, pair.cells.T, strict=True)
    points = np.column_stack([_places(variable)[levels] for variable, levels in cells])
    if pair.sources.shape[1] == 2:
        prediction = predict(points, pair.counts)
        draw_range(axes, points, pair.counts, prediction)
    else:
        prediction = predict(pair.sources, pair.counts, pair.groups)
        draw_conditions(axes, points)
    for axis, variable in zip((axes.xaxis, axes.yaxis), pair.variables, strict=True):
        label_axis(axis, variable.name, _labels(variable))
    return f"{prediction.verdict}, ratio {prediction.ratio:.3f}"


def _variances(axes: Axes, found: PopulationScore, pair: list[int], named: list[int]) -> None:
    table = pd.DataFrame(found.tuning.variances[:, :-1], columns=found.tuning.variables)
    neurons.draw_variances(axes, table.iloc[:, pair], found.status.to_numpy() == TUNED, named)


def _examples(
    figure: SubFigure, found: PopulationScore, shown: list[int], were_chosen: bool
) -> None:
    """A column for each neuron, with its tuning to each variable on one scale."""
    variables = _strongest(found.tuning, MAX_VARIABLES)
    rows = len(variables) * ceil(len(shown) / COLUMNS)
    for place, neuron in enumerate(shown):
        (block, column), curves = divmod(place, COLUMNS), []
        for row, variable in enumerate(variables, start=block * len(variables)):
            axes = figure.add_subplot(rows, COLUMNS, row * COLUMNS + column + 1)
            _tuning(axes, found, neuron, variable)
            axes.set_title(f"{ascii_lowercase[place]}: {axes.get_title('left')}", loc="left")
            curves += [axes] if axes.lines else []
        limits = [end for axes in curves for end in axes.get_ylim()]
        for axes in curves:
            axes.set_ylim(min(limits), max(limits))
    if shown:
        picked = "" if were_chosen else "The examples are the clearest neurons, not typical ones. "
        footnote(
            figure,
            f"{picked}Lines and maps: fitted, with the other variables at their average. "
            "Grey points: mean and standard error as recorded.",
        )


def _weights(axes: Axes, task: str, code: PredictedCode, fits: Tuning) -> None:
    """The two variables that the theory mixes most."""
    weights, errors = signed_weights(code, fits)
    predicted = predicted_weights(code)
    mixed = (np.abs(predicted).T @ np.abs(predicted)).round(6)
    pair = list(max(combinations(range(len(mixed)), 2), key=lambda pair: mixed[pair]))
    names = [fits.variables[index] for index in ordered_variables(code.samples)]
    classes = classify(code, weights, errors) if predicts_signs(code) else None
    if code.is_modular:  # a pure neuron's sign costs little, and is never tested
        predicted = np.vstack([predicted, -predicted])
    table = pd.DataFrame(weights, columns=names).iloc[:, pair]
    neurons.draw_weights(axes, table, predicted[:, pair], classes)
    if task:
        axes.set_xlabel(f"{axes.get_xlabel()}\nin the task {shortened(task)}")


def _tuning(axes: Axes, found: PopulationScore, neuron: int, index: int) -> None:
    recording, variable = found.recording, found.recording.design.variables[index]
    grid, (curve,) = found.tuning.take([neuron]).tuning_curves(variable.name)
    unit = f"activity per {'sample' if recording.in_time else 'trial'}"
    axes.set_title(f"neuron {shortened(found.tuning.neurons[neuron])}", loc="left")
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
    label_axis(axes.xaxis, variable.name, _labels(variable))
    axes.set_ylabel(unit)


def _places(variable: Variable) -> Array:
    """Where each level lies on an axis: at its value or, if it has no one value, its position."""
    has_values = variable.kind != "categorical" and variable.levels.ndim == 1
    return variable.levels if has_values else np.arange(len(variable.levels), dtype=float)


def _labels(variable: Variable) -> list[str] | None:
    if variable.kind != "categorical" and variable.levels.ndim == 1:
        return None
    return [variable.label(level) for level in range(len(variable.levels))]
