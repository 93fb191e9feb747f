"""Activity in an array: which of its axes is which, and its sum over each window."""

from collections.abc import Collection
from itertools import permutations

import numpy as np
import pandas as pd

from neuropriors.arrays import Array
from neuropriors.data.options import Options, Reading, Trials
from neuropriors.data.variables import CODES, refuse_codes
from neuropriors.errors import InputError

# A code such as 99 may be a true count, but -1 is none.
ACTIVITY_CODES = np.r_[CODES[(CODES < 0) | (CODES >= 999)], -1]


def _find_axes(
    shape: tuple[int, ...], name: str, trials: Trials, given: list[str], labelled: Collection[int]
) -> list[str]:
    """What each axis is: as the user says, or in the one way that fits."""
    options = trials.options
    if len(shape) > 3 or not shape:
        raise InputError(f"{name} has shape {shape}, and must be trials x neurons (x time).")
    if len(shape) < 3 and options.windows is not None:
        raise InputError(
            f"{name} has shape {shape}, and `window` and `step` need trials x neurons x time. If "
            "it is one long recording, add `align` to cut it into trials."
        )
    readings = [list(each) for each in permutations(["trials", "neurons", "time"][: len(shape)])]
    if given:
        # Rows that are samples of behaviour are as well called time.
        in_time = trials.in_time and len(shape) < 3
        given = ["trials" if in_time and axis == "time" else axis for axis in given]
        if given not in readings:
            raise InputError(
                f"{name} has shape {shape}, so `axes` needs each of {', '.join(readings[0])} once."
            )
        readings = [given]
    count = len(trials.table) if len(trials.table) in shape else len(trials.rows)
    readings = [axes for axes in readings if shape[axes.index("trials")] == count]
    if not readings:
        raise InputError(
            f"{name} has shape {shape}, and {trials.table.name} has {len(trials.table):,} rows. "
            "The activity's axis of trials must have one for each row."
        )
    bins = 0.0
    if options.windows is not None and options.bin_seconds is not None:
        bins = options.windows.max() / options.bin_seconds - 1e-3

    def is_shown(axes: list[str]) -> bool:
        """By labels of the neurons, or by the window. One that is too long must not swap axes."""
        neurons, time = axes.index("neurons"), axes.index("time")
        is_only_fit = shape[neurons] < bins <= shape[time]
        return shape[neurons] in labelled or (is_only_fit and neurons < time)

    if len(shape) == 3:
        readings = list(filter(is_shown, readings)) or readings
    if len(readings) > 1:
        choices = " or ".join(f"`axes={axes}`" for axes in readings)
        raise InputError(f"{name} has shape {shape}, which leaves its axes open. Add {choices}.")
    return readings[0]


def from_array(
    array: Array, name: str, trials: Trials, axes: list[str], labelled: Collection[int] = ()
) -> Reading:
    """The trials that are used, summed over each window.

    `labelled` holds the lengths of any labels of neurons that come with the array.
    """
    options = trials.options
    if array.dtype.kind not in "biuf" or array.size == 0:
        raise InputError(f"{name} must hold real numbers, for at least one neuron.")
    if len(axes) != array.ndim and (array.ndim != 3 or options.windows is None):
        array = array.squeeze()
    axes = _find_axes(array.shape, name, trials, axes, labelled)
    notes = [f"{name} is read as {' x '.join(axes)}."] if axes[1:] not in ([], ["neurons"]) else []
    binned = array.transpose([axes.index(at) for at in ("trials", "neurons", "time") if at in axes])
    binned = binned.reshape([*binned.shape, 1, 1][:3])
    options.refuse_past_limits(len(trials.rows), binned.shape[1])
    if len(binned) != len(trials.table):
        notes.append(f"{name} is matched to the {len(binned):,} rows that are used.")
    elif len(binned) != len(trials.rows):
        binned = binned[trials.rows]
    binned = without_codes(binned, name, options)

    edges = np.array([[0, binned.shape[2]]])
    if options.windows is not None:
        edges = _bins(options.windows, options.bin_seconds, binned.shape[2], name)
    elif binned.shape[2] > 1:
        notes.append(f"All {binned.shape[2]:,} time bins are summed. `window` chooses among them.")
    with np.errstate(invalid="ignore"):  # an infinite value is reported later
        activity = np.stack([binned[..., a:b].sum(axis=2, dtype=float) for a, b in edges])
    rates = None
    if options.bin_seconds is not None and options.min_rate is not None:
        means = np.ma.masked_invalid(binned.mean(axis=2, dtype=float))
        rates = means.mean(axis=0).filled(0) / options.bin_seconds
    neurons = pd.DataFrame(index=range(binned.shape[1]))
    return Reading(np.arange(len(binned)), activity, neurons, rates, notes=notes)


def padded(matrices: Array, name: str, options: Options) -> Array:
    """Trials of unequal length as trials x neurons x time, with NaN after the end of each."""
    shapes = np.array([(*matrix.shape, 1)[:2] for matrix in matrices.flat])
    is_fixed = np.ptp(shapes, axis=0) == 0
    if is_fixed.sum() != 1 or options.windows is None:
        raise InputError(
            f"{name} holds matrices of different sizes. Each must have the same neurons, and "
            "`window` and `bin_width` must choose a span of their time bins."
        )
    neurons, length = shapes[0, is_fixed][0], shapes[:, ~is_fixed].max()
    options.refuse_past_limits(len(shapes), neurons)
    binned = np.full((len(shapes), neurons, length), np.nan, dtype=np.float32)
    for trial, matrix in zip(binned, matrices.flat, strict=True):
        trial[:, : matrix.size // neurons] = matrix if is_fixed[0] else matrix.T
    return binned


def without_codes(values: Array, name: str, options: Options) -> Array:
    """Activity with NaN for the user's marks of a missing value. Stops at any other such mark."""
    marks = pd.to_numeric(pd.Series(options.missing), errors="coerce").dropna().to_numpy()
    if len(marks):
        marks = marks.astype(values.dtype) if values.dtype.kind == "f" else marks
        values = np.where(np.isin(values, marks), np.nan, values)
    if "codes" not in options.accept and values.dtype.kind != "b":
        refuse_codes(values, name, ACTIVITY_CODES)
    return values


def _bins(windows: Array, width: float | None, length: int, name: str) -> Array:
    """The first bin of each window, and the one after its last. Bins start at the event."""
    if width is None:
        raise InputError(f"`window` is in seconds, so give the `bin_width` of {name}.")
    edges = windows / width
    if edges.min() < -1e-3 or edges.max() > length + 1e-3:
        raise InputError(
            f"The window from {windows[0, 0]:g} to {windows[0, 1]:g} s is outside {name}, whose "
            f"{length:,} bins run from 0 to {length * width:g} s."
        )
    # A width such as 0.0333 is rounded, so its edges creep.
    is_split = np.abs(edges - edges.round()) > 1e-3 * edges.clip(1, 100)
    if is_split.any():
        raise InputError(
            f"A window's edge at {windows[is_split][0]:g} s would split a bin of {name}. "
            f"Give `window` and `step` in multiples of {width:g} s."
        )
    return edges.round().astype(int)
