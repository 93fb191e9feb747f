"""`neuropriors.load`."""

from collections.abc import Mapping, Sequence
from typing import Any

from neuropriors.analysis.recording import Recording
from neuropriors.data.load import read_recording
from neuropriors.data.selection import Variables, Where


def load(
    trials: Any,
    variables: Variables,
    activity: Any = None,
    *,
    categorical: Sequence[str] = (),
    circular: Mapping[str, float] | None = None,
    where: Where = (),
    missing: Sequence[str] = (),
    fill: Mapping[str, Any] | None = None,
    time: str | None = None,
    long: tuple[str, str] | None = None,
    neurons: str | Sequence[str] | None = None,
    ignore: Sequence[str] = (),
    session: str | Sequence[str] | None = None,
    spikes: Any = None,
    align: str | None = None,
    window: tuple[float, float] | None = None,
    step: float | None = None,
    bin_width: float | None = None,
    frame_rate: float | None = None,
    axes: Sequence[str] = (),
    quality: Sequence[str] = (),
    min_rate: float | None = None,
    accept: Sequence[str] = (),
) -> Recording:
    """Read a recording, so that you can look at it and then measure it.

    Where the data allow two readings, it raises an `InputError` that names the option to add.

    Parameters
    ----------
    trials : DataFrame, path or pynapple object, or a list with one for each session
        A row a trial, a row a moment of behaviour or, with `long`, a row for each neuron and trial.
        An NWB file supplies the activity too. An `IntervalSet` is trials. A `TsdFrame`, a dict of
        `Tsd` and a DataFrame indexed by time are behaviour, and need no `time`.
    variables : sequence of str, or mapping
        The columns that hold the task's variables, two or more. A variable may have several, as in
        ``{"position": ["x", "y"], "heading": "heading"}`` or ``["position=x,y", "heading"]``.
    activity : array-like, DataFrame, TsdFrame or path, or a list of them, optional
        Trials x neurons, the same with an axis of time, or one long recording. NaN or a mask marks
        what was not recorded. A path may end in ``:KEY``. A list has one for each session or, with
        one table, a path for each probe or plane. By default, it is in the columns of `trials`.
    categorical : sequence of str, optional
        Columns whose numbers are labels. Text always is.
    circular : mapping, optional
        The period of each column that wraps round, as in ``{"angle": 360}``.
    where : str, sequence of str or mapping, optional
        The rows to use, as in ``"speed>3"``, ``["outcome!=abort"]`` or ``{"block": [1, 2]}``.
    missing : sequence of str, optional
        Further words or numbers that mean a missing value.
    fill : mapping, optional
        What an empty cell of each column means, as in ``{"contrast_left": 0}``.
    time : str, optional
        The column of each row's time in seconds, if the rows are samples of behaviour. Spikes are
        counted, and frames averaged, halfway to the samples on either side.
    long : (str, str), optional
        The columns of `trials` that name the neuron and hold its activity.
    neurons : str or sequence of str, optional
        Patterns, such as ``"unit_*"``, for the columns of `trials` that are neurons.
    ignore : sequence of str, optional
        Columns of `trials` that are not neurons, and don't tell sessions or trials apart.
    session : str or sequence of str, optional
        The columns that name each row's session. A neuron is its session and its name.
    spikes : path, TsGroup, DataFrame, or a sequence or mapping of spike times, optional
        A folder of Kilosort, Phy or ALF files; each neuron's times in seconds; or a table with the
        columns ``time`` and ``unit``.
    align : str, optional
        The column of each trial's event, in seconds on the recording's clock. With
        ``"start_time+cue"``, the event is counted from another column.
    window : (float, float), optional
        The seconds from the event to count over. It holds its start and not its stop.
    step : float, optional
        Also count in each consecutive window of this length.
    bin_width : float, optional
        The seconds in a time bin of `activity`.
    frame_rate : float, optional
        The frames a second of a long recording whose file has no rate.
    axes : sequence of str, optional
        What the axes of `activity` are, as in ``["trials", "time", "neurons"]``.
    quality : sequence of str, optional
        The labels from sorting to keep, such as ``"good"``. By default, all but noise.
    min_rate : float, optional
        Leave out neurons with fewer spikes a second.
    accept : sequence of {"codes", "repeats", "overlap", "order"}, optional
        Checks to overrule: a value such as -999 is true; equal rows are separate trials; windows
        are meant to overlap; `activity` follows the rows of a table that was sorted.

    Returns
    -------
    Recording

    Examples
    --------
    >>> import pandas as pd
    >>> trials = pd.DataFrame({"size": [1, 1, 2, 2], "side": list("LRLR"), "cue": [1, 3, 5, 7]})
    >>> spikes = {"pyramidal": [1.1, 5.1, 5.2], "basket": [3.3, 7.4]}
    >>> recording = load(trials, ["size", "side"], spikes=spikes, align="cue", window=(0, 0.5))
    >>> recording
    <Recording: 4 trials, 2 neurons, 1 session>
      size: numeric, 2 levels from 1 to 2
      side: categorical, 2 levels: 'L' (2), 'R' (2)
      neurons: pyramidal, basket
      window: 0 to 0.5 s from cue
    >>> recording.activity.T.tolist()
    [[1.0, 0.0, 2.0, 0.0], [0.0, 1.0, 0.0, 1.0]]
    """
    return Recording(**read_recording(locals()))
