"""`neuropriors.predict`."""

from collections.abc import Mapping, Sequence
from os import PathLike
from pathlib import Path
from typing import Any, Literal

import pandas as pd

from neuropriors.analysis.forecast import Forecast, forecast, with_removals, with_suggestions
from neuropriors.analysis.power import Grid, with_power
from neuropriors.analysis.signal import choose_signal
from neuropriors.data.selection import Selection, Variables, Where, task_design
from neuropriors.errors import InputError
from neuropriors.inputs import check_seed

PLOT_SUFFIXES = (".png", ".pdf", ".svg")


def predict(
    trials: pd.DataFrame | str | PathLike[str],
    variables: Variables,
    *,
    categorical: Sequence[str] = (),
    circular: Mapping[str, float] | None = None,
    where: Where = (),
    missing: Sequence[str] = (),
    fill: Mapping[str, Any] | None = None,
    time: str | None = None,
    accept: Sequence[str] = (),
    suggest: bool = False,
    towards: Literal["modular", "mixed"] = "modular",
    power: bool = False,
    power_neurons: Sequence[int] | None = None,
    power_trials: Sequence[int] | None = None,
    baseline: float | None = None,
    modulation: float | None = None,
    tuned: float | None = None,
    pilot: Any = None,
    plot: str | PathLike[str] | None = None,
    seed: int = 0,
) -> Forecast:
    """Say whether the most efficient code for a task gives each variable its own neurons.

    Parameters
    ----------
    trials : DataFrame or path
        A row a trial. Rows that lack a variable's value are dropped and counted.
    variables : sequence of str
        The columns that hold the task's variables, two or more.
    categorical : sequence of str, optional
        Variables whose numbers are labels. Text always is.
    circular : mapping, optional
        The period of each variable that wraps round, as in ``{"angle": 360}``.
    where : mapping or sequence of str, optional
        The rows to use, as in ``{"block": [1, 2]}`` or ``["outcome!=abort"]``.
    missing : sequence of str, optional
        Further words or numbers that mean a missing value.
    fill : mapping, optional
        What an empty cell of each column means, as in ``{"contrast_left": 0}``.
    time : str, optional
        The column of each row's time, if the rows are samples of behaviour.
    accept : sequence of str, optional
        With ``["codes"]``, a value such as -999 is a true one.
    suggest : bool, default False
        Also find the fewest conditions to add so that the design becomes modular.
    towards : {"modular", "mixed"}, default "modular"
        With "mixed", `suggest` finds the fewest to leave out so that mixing saves 1% or more.
    power : bool, default False
        Also simulate the chance that `neuropriors.measure` tells the predicted code from a modular
        one or, for a modular design, from a randomly mixed one.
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
    plot : path, optional
        A .png, .pdf or .svg file in which to draw each pair of variables, and any power curves.
    seed : int, default 0
        Seeds the simulations of `power`.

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
    check_seed(seed)
    if plot is not None:
        _check_plot(Path(plot))
    if towards not in ("modular", "mixed"):
        raise InputError(f"`towards` needs 'modular' or 'mixed', and has {towards!r}.")
    if towards == "mixed" and not suggest:
        raise InputError("`towards` steers the suggestions, so add `suggest=True`.")
    sizes, strengths = (power_neurons, power_trials), (pilot, baseline, modulation, tuned)
    if not power and any(option is not None for option in (*sizes, *strengths)):
        raise InputError("Those options set up the power analysis, so add `power=True`.")
    grid, signal = Grid.of(*sizes), choose_signal(*strengths)
    found = forecast(task_design(trials, Selection.of(**locals())))
    if suggest:
        found = with_removals(found) if towards == "mixed" else with_suggestions(found)
    if power:
        found = with_power(found, grid, signal, seed)
    if plot is not None:
        found.plot(plot)
    return found


def _check_plot(path: Path) -> None:
    if path.suffix.lower() not in PLOT_SUFFIXES:
        raise InputError(f"`plot` needs a file that ends in {', '.join(PLOT_SUFFIXES)}.")
    if not path.parent.is_dir():
        raise InputError(f"`plot`: there is no folder {path.parent}. Make it first.")
