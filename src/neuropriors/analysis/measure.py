"""`neuropriors.measure`."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from os import PathLike
from pathlib import Path
from typing import Any

import pandas as pd
from tqdm import tqdm

from neuropriors.analysis import outputs
from neuropriors.analysis.result import Measurement
from neuropriors.analysis.scoring import score
from neuropriors.analysis.time_course import TimeCourse
from neuropriors.data.load import load
from neuropriors.data.request import Request, is_path, positive, split_by
from neuropriors.data.selection import Selection, Where, names_of
from neuropriors.data.windows import Windows
from neuropriors.errors import InputError
from neuropriors.inputs import check_seed
from neuropriors.io.array_files import split_key


def measure(
    trials: pd.DataFrame | str | PathLike[str] | Sequence[pd.DataFrame | str | PathLike[str]],
    variables: Sequence[str],
    activity: Any = None,
    *,
    by: Any = None,
    categorical: Sequence[str] = (),
    circular: Mapping[str, float] | None = None,
    where: Where = (),
    missing: Sequence[str] = (),
    fill: Mapping[str, Any] | None = None,
    long: tuple[str, str] | None = None,
    neurons: str | None = None,
    ignore: Sequence[str] = (),
    session: str | Sequence[str] | None = None,
    spikes: Any = None,
    align: str | None = None,
    window: tuple[float, float] | None = None,
    step: float | None = None,
    bin_width: float | None = None,
    quality: Sequence[str] = (),
    min_rate: float | None = None,
    covariates: Sequence[str] = (),
    interleaved: bool = False,
    bins: int | None = None,
    versus: Sequence[str] = (),
    out: str | PathLike[str] | None = None,
    seed: int = 0,
) -> Measurement:
    """Score how modular a population is, from 0 (evenly mixed) to 1 (a variable a neuron).

    Parameters
    ----------
    trials : DataFrame or path, or a list with one for each session
        A row a trial or, with `long`, a row for each neuron and trial. An NWB file supplies the
        activity too.
    variables : sequence of str
        The columns that hold the task's variables, two or more.
    activity : array-like, DataFrame or path, or a list with one for each session, optional
        Trials x neurons, or trials x neurons x time. NaN or a mask marks a trial on which a neuron
        was not recorded. A path may end in ``:KEY``. By default, it is in the columns of `trials`.
    by : array-like of shape (neurons,), DataFrame, str or list of str, optional
        Each neuron's labels, such as its area, or their names in the table or file. Each group is
        also scored on its own.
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
    long : (str, str), optional
        The columns of `trials` that name the neuron and hold its activity.
    neurons : str, optional
        A pattern, such as ``"unit_*"``, for the columns of `trials` that are neurons.
    ignore : sequence of str, optional
        Columns of `trials` that are not neurons, or that don't tell neurons or trials apart.
    session : str or sequence of str, optional
        The columns that name each row's session. A neuron is its session and its name.
    spikes : path, or a sequence or mapping of each neuron's spike times, optional
        A folder of Kilosort, Phy or ALF files, or times in seconds.
    align : str, optional
        The column of each trial's event, in seconds on the recording's clock.
    window : (float, float), optional
        The seconds from the event to count over. It holds its start and not its stop.
    step : float, optional
        Also score each consecutive window of this length.
    bin_width : float, optional
        The seconds in a time bin of `activity`, or from one frame to the next.
    quality : sequence of str, optional
        The labels from sorting to keep, such as ``"good"``. By default, all but noise.
    min_rate : float, optional
        Leave out neurons with fewer spikes a second.
    covariates : sequence of str, optional
        Columns of `trials` to account for first, such as running speed.
    interleaved : bool, default False
        The conditions came in random order, whatever the order of the rows, so drift is harmless.
    bins : int, optional
        Cut each numeric or circular variable with more levels into this many equally filled bins.
    versus : sequence of str, optional
        A second set of variables for the same conditions, to see which set the neurons align with.
    out : path, optional
        A folder in which to write tables and figures.
    seed : int, default 0
        Seeds the shuffles, the resampling and the simulated references.

    Returns
    -------
    Measurement
        With `step`, a `TimeCourse`, which adds `windows`.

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
    check_seed(seed)
    if sum(layout is not None for layout in (activity, spikes, long, neurons)) > 1:
        raise InputError("Give only one of `activity`, `spikes`, `long` and `neurons`.")
    if step is not None and window is None:
        raise InputError("`step` divides a span, so give that as `window`.")
    if long is not None and len(names_of(long)) != 2:
        raise InputError(
            f"`long` needs the columns of the neuron and its activity, and has {long}."
        )
    tables, sources = _each(trials), _each(activity) + _each(spikes)
    if out is not None:
        inputs = [split_key(each)[0] for each in tables + sources if is_path(each)]
        outputs.check_folder(Path(out), inputs)

    names, labels = split_by(by, has_names=all(map(is_path, sources)))
    request = Request(
        long=long,
        neurons=neurons,
        ignore=names_of(ignore),
        session=names_of(session),
        covariates=names_of(covariates),
        versus=names_of(versus),
        labels=names,
        align=align,
        bin_width=positive(bin_width, "bin_width"),
        windows=None if window is None else Windows.of(window, positive(step, "step")),
        quality=names_of(quality),
        min_rate=None if min_rate == 0 else positive(min_rate, "min_rate"),
    )
    selection = Selection.of(variables, categorical, circular, where, missing, fill)
    loaded = load(trials, activity, spikes, selection, request, labels)

    def scored(window: int) -> Measurement:
        return score(loaded.recording(window), bins, interleaved, seed)

    found = replace(scored(0), neurons_excluded=loaded.excluded or None)
    if request.windows is not None and step is not None:
        steps = tqdm(
            request.windows.spans[1:].tolist(), "Scoring", unit="window", delay=2, leave=False
        )
        found = TimeCourse.of(
            found,
            [
                {"start": start, "stop": stop, **scored(index).to_dict()}
                for index, (start, stop) in enumerate(steps, 1)
            ],
        )
    if out is not None:
        outputs.write(Path(out), found)
    return found


def _each(given: Any) -> list[Any]:
    return [] if given is None else list(given) if isinstance(given, list | tuple) else [given]
