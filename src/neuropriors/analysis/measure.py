"""`neuropriors.measure`: `load` and `Recording.measure` in one call."""

import inspect
from typing import Any

from neuropriors.analysis.load import load
from neuropriors.analysis.recording import Recording
from neuropriors.analysis.result import Measurement
from neuropriors.data.load import read_recording
from neuropriors.data.selection import Variables

LOADING = list(inspect.signature(load).parameters.values())
ANALYSIS = list(inspect.signature(Recording.measure).parameters.values())[1:]
SIGNATURE = inspect.Signature([*LOADING, *ANALYSIS], return_annotation=Measurement)
# Options that name columns of the table, which are then no neurons and no sessions.
NAMING_COLUMNS = ("covariates", "versus", "task")


def measure(trials: Any, variables: Variables, activity: Any = None, **options: Any) -> Measurement:
    """Score how modular a population is, from 0 (evenly mixed) to 1 (a variable a neuron).

    This is `load` followed by `Recording.measure`, and takes the options of both.

    Parameters
    ----------
    trials, variables, activity, **options
        As `load` and `Recording.measure` describe them.

    Returns
    -------
    Measurement

    Examples
    --------
    >>> import numpy as np
    >>> import pandas as pd
    >>> rng = np.random.default_rng(0)
    >>> trials = pd.DataFrame(rng.integers(3, size=(300, 2)), columns=["shape", "size"])
    >>> counts = rng.poisson(2 + 4 * np.tile(trials, 10))
    >>> found = measure(trials, ["shape", "size"], counts)
    >>> round(found.score, 1), found.neurons_used
    (1.0, 20)
    """
    bound = SIGNATURE.bind(trials, variables, activity, **options)
    bound.apply_defaults()
    analysis = {each.name: bound.arguments.pop(each.name) for each in ANALYSIS}
    analysed = [analysis[option] for option in NAMING_COLUMNS]
    return Recording(**read_recording(bound.arguments, analysed)).measure(**analysis)


def _parameters(function: Any) -> str:
    """The entries under Parameters in a docstring."""
    return (inspect.getdoc(function) or "").partition("----------\n")[2].partition("\n\n")[0]


# Each option is declared and described once, and `help` and completion still show them all.
measure.__signature__ = SIGNATURE  # type: ignore[attr-defined]
measure.__doc__ = (inspect.getdoc(measure) or "").replace(
    _parameters(measure), f"{_parameters(load)}\n{_parameters(Recording.measure)}"
)
