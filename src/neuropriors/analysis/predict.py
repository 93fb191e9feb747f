"""`neuropriors.predict`."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from os import PathLike
from pathlib import Path
from typing import Any, Literal, TypedDict, Unpack

import pandas as pd

from neuropriors.analysis.forecast import Forecast, forecast, with_removals, with_suggestions
from neuropriors.analysis.power import PowerPlan
from neuropriors.analysis.scoring import in_each_task
from neuropriors.data.selection import (
    Selection,
    Variables,
    Where,
    read_design,
    read_trials,
    task_design,
)
from neuropriors.errors import InputError
from neuropriors.inputs import check_seed

PLOT_SUFFIXES = (".png", ".pdf", ".svg")
POWER_OPTIONS = "power_neurons", "power_trials", "baseline", "modulation", "tuned", "pilot"


class PredictOptions(TypedDict, total=False):
    """The less common keywords of `predict`."""

    missing: Sequence[str]
    fill: Mapping[str, Any] | None
    time: str | None
    accept: Sequence[str]
    power_neurons: Sequence[int] | None
    power_trials: Sequence[int] | None
    baseline: float | None
    modulation: float | None
    tuned: float | None
    pilot: Any


def predict(
    trials: pd.DataFrame | str | PathLike[str],
    variables: Variables,
    *,
    categorical: Sequence[str] = (),
    circular: Mapping[str, float] | None = None,
    where: Where = (),
    task: str | None = None,
    suggest: bool = False,
    towards: Literal["modular", "mixed"] = "modular",
    power: bool = False,
    plot: str | PathLike[str] | None = None,
    seed: int = 0,
    **options: Unpack[PredictOptions],
) -> Forecast:
    """Say whether the most efficient code for a task gives each variable its own neurons.

    Parameters
    ----------
    trials : DataFrame or path
        A row a trial. Rows that lack a variable's value are dropped and counted.
    variables : sequence of str, or mapping
        The columns that hold the task's variables, two or more. A variable may have several, as in
        ``{"position": ["x", "y"], "heading": "heading"}``.
    categorical : sequence of str, optional
        Variables whose numbers are labels. Text always is.
    circular : mapping, optional
        The period of each variable that wraps round, as in ``{"angle": 360}``.
    where : mapping or sequence of str, optional
        The rows to use, as in ``{"block": [1, 2]}`` or ``["outcome!=abort"]``.
    task : str, optional
        The column that names each trial's task. Each task gets a forecast of its own.
    suggest : bool, default False
        Also find the fewest conditions to add so that the design becomes modular.
    towards : {"modular", "mixed"}, default "modular"
        With "mixed", `suggest` finds the fewest to leave out so that mixing saves 1% or more.
    power : bool, default False
        Also simulate the chance that `neuropriors.measure` finds the optimal code "as predicted",
        in the suggested design if there is one. With `task`, or a suggestion, also the chance that
        it finds the predicted difference between two designs.
    plot : path, optional
        A .png, .pdf or .svg file in which to draw each pair of variables, and any power curves.
    seed : int, default 0
        Seeds the simulations of `power`.
    options : keyword arguments
        Those that follow.

    Other Parameters
    ----------------
    missing : sequence of str, optional
        Further words or numbers that mean a missing value.
    fill : mapping, optional
        What an empty cell of each column means, as in ``{"contrast_left": 0}``.
    time : str, optional
        The column of each row's time, if the rows are samples of behaviour.
    accept : sequence of str, optional
        With ``["codes"]``, a value such as -999 is a true one.
    power_neurons : sequence of int, optional
        The numbers of recorded neurons to try.
    power_trials : sequence of int, optional
        The numbers of trials a condition to try.
    baseline : float, optional
        For `power`, a Poisson neuron's mean count in its worst condition; 2 if not given.
    modulation : float, optional
        How many more it has in its best; 2 if not given.
    tuned : float, optional
        The share of the neurons that are tuned; 1 if not given.
    pilot : Measurement or path, optional
        Take the signal from a pilot recording instead: what `neuropriors.measure` returned for it,
        or the folder that it wrote.

    Returns
    -------
    Forecast
        Its attributes are the command's JSON keys.

    Examples
    --------
    >>> trials = pd.DataFrame({"reward": [1, 1, 2], "delay": [0, 5, 5]})
    >>> found = predict(trials, ["reward", "delay"], suggest=True)
    >>> found.verdict, found.suggestions
    ('mixed', [{'reward': 2, 'delay': 0}])
    """
    if unknown := options.keys() - PredictOptions.__annotations__.keys():
        raise TypeError(f"predict() got an unexpected keyword argument {min(unknown)!r}")
    check_seed(seed)
    if plot is not None:
        _check_plot(Path(plot))
    if towards not in ("modular", "mixed"):
        raise InputError(f"`towards` needs 'modular' or 'mixed', and has {towards!r}.")
    if towards == "mixed" and not suggest:
        raise InputError("`towards` steers the suggestions, so add `suggest=True`.")
    if task is not None and suggest:
        raise InputError("`suggest` changes one design, so choose a task with `where`, not `task`.")
    setup: dict[str, Any] = {k: v for k in POWER_OPTIONS if (v := options.get(k)) is not None}
    if setup and not power:
        raise InputError("Those options set up the power analysis, so add `power=True`.")
    plan = PowerPlan(seed, **setup)
    reading = {"categorical": categorical, "circular": circular, "where": where, **options}
    selection = Selection.of(variables, **reading)
    found = forecast(task_design(trials, selection))
    if task is not None:
        table = replace(read_trials(trials, selection).take(found.design.rows), notes=())
        plain = replace(selection, filters=())
        tasks = in_each_task(
            table, task, lambda _, own: forecast(read_design(table.take(own), plain))
        )
        found = replace(found, tasks=tasks)
    if suggest:
        found = with_removals(found) if towards == "mixed" else with_suggestions(found)
    if power:
        found = plan.added_to(found)
    if plot is not None:
        found.plot(plot)
    return found


def _check_plot(path: Path) -> None:
    if path.suffix.lower() not in PLOT_SUFFIXES:
        raise InputError(f"`plot` needs a file that ends in {', '.join(PLOT_SUFFIXES)}.")
    if not path.parent.is_dir():
        raise InputError(f"`plot`: there is no folder {path.parent}. Make it first.")
