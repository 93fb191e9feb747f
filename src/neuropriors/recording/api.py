"""`neuropriors.measure`."""

from collections.abc import Mapping, Sequence
from os import PathLike
from pathlib import Path
from typing import Any

import pandas as pd

from neuropriors.design.selection import Selection, Where, names_of, read_design
from neuropriors.errors import InputError
from neuropriors.inputs import check_row_order
from neuropriors.io.array_files import open_arrays
from neuropriors.io.table import as_table
from neuropriors.recording import layouts, outputs
from neuropriors.recording.result import Measurement
from neuropriors.recording.scoring import score


def measure(
    trials: pd.DataFrame | str | PathLike[str],
    variables: Sequence[str],
    activity: Any = None,
    *,
    by: Any = None,
    categorical: Sequence[str] = (),
    circular: Mapping[str, float] | None = None,
    where: Where = (),
    long: tuple[str, str] | None = None,
    neurons: str | None = None,
    ignore: Sequence[str] = (),
    bins: int | None = None,
    out: str | PathLike[str] | None = None,
    seed: int = 0,
) -> Measurement:
    """Score how modular a population is, from 0 (evenly mixed) to 1 (a variable a neuron).

    Parameters
    ----------
    trials : DataFrame or path
        A row a trial or, with `long`, a row for each neuron and trial.
    variables : sequence of str
        The columns that hold the task's variables, two or more.
    activity : array-like of shape (trials, neurons), DataFrame or path, optional
        NaN or a mask marks a trial on which a neuron was not recorded. A path may end in
        ``:KEY``. By default, the activity is in the columns of `trials`.
    by : array-like of shape (neurons,) or str, optional
        Each neuron's label, such as its area, or the name of the column or array that holds it.
        Each group is also scored on its own.
    categorical, circular, where : optional
        As in `neuropriors.predict`.
    long : (str, str), optional
        The columns of `trials` that name the neuron and hold its activity.
    neurons : str, optional
        A pattern, such as ``"unit_*"``, for the columns of `trials` that are neurons.
    ignore : sequence of str, optional
        Columns of `trials` that are not neurons.
    bins : int, optional
        Cut each numeric or circular variable with more levels into this many equally filled bins.
    out : path, optional
        A folder in which to write tables of neurons and conditions, and a figure.
    seed : int, default 0
        Seeds the shuffles, the resampling and the simulated references.

    Returns
    -------
    Measurement

    Examples
    --------
    >>> import numpy as np
    >>> rng = np.random.default_rng(0)
    >>> trials = pd.DataFrame(rng.integers(3, size=(300, 2)), columns=["shape", "size"])
    >>> counts = rng.poisson(2 + 4 * np.tile(trials, 10))
    >>> found = measure(trials, ["shape", "size"], counts)
    >>> round(found.score, 1), found.neurons_used
    (1.0, 20)
    """
    if sum(layout is not None for layout in (activity, long, neurons)) > 1:
        raise InputError("Give only one of `activity`, `long` and `neurons`.")
    is_wide = activity is None and long is None
    if by is not None and is_wide:
        raise InputError(
            "`by` needs a label for each neuron, which a wide table has no place for. Use a long "
            "table or a .npz or .mat file, or measure each group in turn, as in `neurons='V1_*'`."
        )
    if ignore and not is_wide:
        raise InputError("`ignore` is for wide tables. With `long` or `activity`, leave it out.")
    check_row_order(trials=trials, activity=activity)
    arrays = open_arrays(str(activity)) if isinstance(activity, str | PathLike) else None
    if out is not None:
        inputs = [Path(trials)] if isinstance(trials, str | PathLike) else []
        outputs.check_folder(Path(out), [*inputs, *([arrays[0].path] if arrays else [])])

    selection = Selection.of(variables, categorical, circular, where)
    table = as_table(trials, selection.variables)
    design = read_design(table, selection)
    if arrays:
        recording = layouts.from_file(table, design, *arrays, by)
    elif activity is not None:
        recording = layouts.from_array(table, design, activity, by)
    elif long is not None:
        recording = layouts.from_long(table, design, *long, by)
    else:
        ignored = [*names_of(ignore), *(rule.column for rule in selection.filters)]
        recording = layouts.from_wide(table, design, ignored, neurons)
    found = score(recording, bins, seed)
    if out is not None:
        outputs.write(Path(out), found)
    return found
