"""What the user says of the activity, and what passes between the steps that read it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np
import pandas as pd

from neuropriors.arrays import Array
from neuropriors.errors import InputError
from neuropriors.inputs import as_floats, names_of
from neuropriors.io.cells import parse_numbers
from neuropriors.io.table import Table

MAX_SAMPLES = 10**6
MAX_NEURONS = 10**5
MAX_VALUES = 3 * 10**8  # over all windows
MAX_STEPS = 200
CHOICES = {
    "axes": ("trials", "neurons", "time"),
    "array_order": ("table", "trials"),
    "accept": ("codes", "repeats", "overlap"),
}


@dataclass(frozen=True, eq=False, kw_only=True)
class Options:
    """The arguments of `load` that say where the activity is, and which of it to use."""

    are_spikes: bool
    long: list[str]
    neurons: list[str]
    ignore: list[str]
    session: list[str]
    align: str | None
    windows: Array | None  # (windows, 2): the whole span, then each step through it
    bin_width: float | None
    frame_rate: float | None
    axes: list[str]
    array_order: str | None
    quality: list[str]
    min_rate: float | None
    accept: list[str]
    missing: list[str]  # those of the user's marks that can't be a spike count
    analysed: Sequence[str] = ()  # columns that the analysis will use, if that is known

    @classmethod
    def of(cls, given: Mapping[str, Any], analysed: Sequence[str] = ()) -> Self:
        """The options among the arguments of `load`, checked."""
        if sum(given[name] is not None for name in ("activity", "spikes", "long", "neurons")) > 1:
            raise InputError("Give only one of `activity`, `spikes`, `long` and `neurons`.")
        for first, second in ("align", "time"), ("bin_width", "frame_rate"):
            if given[first] is not None and given[second] is not None:
                raise InputError(f"Give only one of `{first}` and `{second}`.")
        for name, choices in CHOICES.items():
            if not set(names_of(given[name])) <= set(choices):
                raise InputError(f"`{name}` takes {', '.join(choices)}, and has {given[name]!r}.")
        if len(long := names_of(given["long"])) not in (0, 2):
            raise InputError(
                f"`long` needs the columns of the neuron and its activity, not {long}."
            )
        marks = names_of(given["missing"])
        numbers = parse_numbers(pd.Series(marks, dtype="str"), decimal_comma=False)
        lists = "long", "neurons", "ignore", "session", "axes", "quality", "accept"
        return cls(
            **{name: names_of(given[name]) for name in lists},
            are_spikes=given["spikes"] is not None,
            align=given["align"],
            windows=_windows(given["window"], _positive(given["step"], "step")),
            bin_width=_positive(given["bin_width"], "bin_width"),
            frame_rate=_positive(given["frame_rate"], "frame_rate"),
            array_order=given["array_order"],
            min_rate=_positive(given["min_rate"] or None, "min_rate"),
            missing=[mark for mark, at in zip(marks, numbers, strict=True) if not 0 <= at < 999],
            analysed=analysed,
        )

    @property
    def bin_seconds(self) -> float | None:
        """The length of a time bin or a frame, however it was given."""
        return self.bin_width if self.frame_rate is None else 1 / self.frame_rate


@dataclass(frozen=True, eq=False)
class Trials:
    """The rows of one table that the design uses."""

    table: Table  # with all its rows
    rows: Array  # their positions in the table
    condition: Array
    others: list[str]  # the columns that are no neurons, and that no option names
    in_time: bool  # whether the rows are samples of behaviour

    @property
    def used(self) -> Table:
        """The table of just these rows."""
        return self.table.take(self.rows)

    @property
    def times(self) -> Array | None:
        """Each row's event or time, if it has one."""
        return self.used.numbers(self.table.clock).sum(axis=1) if self.table.clock else None


@dataclass(frozen=True, eq=False)
class Reading:
    """Neurons that one source gave, on the same trials."""

    trials: Array  # positions among the rows that are used, in the order in which they were run
    activity: Array  # windows x trials x neurons
    neurons: pd.DataFrame  # indexed by their names, with what the source says of each
    quality: Array | None = None  # each neuron's label from sorting
    rates: Array | None = None  # spikes a second
    session: str = ""
    notes: Sequence[str] = ()
    unshared: frozenset[str] = frozenset()  # columns of a long table that differ between neurons

    @classmethod
    def joined(cls, probes: Sequence[Self]) -> Self:
        """The neurons of several readings of the same trials."""
        if len(probes) == 1:
            return probes[0]
        quality = [[""] * len(at.neurons) if at.quality is None else at.quality for at in probes]
        rates = [each.rates for each in probes if each.rates is not None]
        return cls(
            probes[0].trials,
            np.concatenate([each.activity for each in probes], axis=-1),
            pd.concat([each.neurons for each in probes]),
            np.concatenate(quality) if any(map(any, quality)) else None,
            np.concatenate(rates) if len(rates) == len(probes) else None,
            notes=[note for each in probes for note in each.notes],
        )

    def with_neurons(self, is_kept: Array) -> Self:
        """The neurons where a mask is true."""
        if is_kept.all():
            return self
        quality, rates = (at if at is None else at[is_kept] for at in (self.quality, self.rates))
        activity, neurons = self.activity[..., is_kept], self.neurons[is_kept]
        return replace(self, activity=activity, neurons=neurons, quality=quality, rates=rates)


def within(prefix: str, name: str) -> str:
    """A name that says which session or probe it is from, if there is any to say."""
    return f"{prefix}/{name}" if prefix else name


def refuse_past_limits(samples: int, neurons: int, options: Options) -> None:
    """Stop before a session that would take too much time or memory."""
    windows = 1 if options.windows is None else len(options.windows)
    if samples > MAX_SAMPLES or neurons > MAX_NEURONS or samples * neurons * windows > MAX_VALUES:
        steps = f" in {windows - 1} steps" if windows > 1 else ""
        raise InputError(
            f"{samples:,} trials of {neurons:,} neurons{steps} are past the limits: "
            f"{MAX_SAMPLES:,} trials, {MAX_NEURONS:,} neurons and {MAX_VALUES:,} values. "
            "Measure an area or a session at a time."
        )


def _positive(value: float | None, name: str) -> float | None:
    if value is None:
        return None
    number = as_floats(value, name)
    if number.ndim or not 0 < number < np.inf:
        raise InputError(f"`{name}` must be a positive number, not {value}.")
    return float(number)


def _windows(window: Any, step: float | None) -> Array | None:
    if window is None:
        if step is not None:
            raise InputError("`step` divides a span, so give that as `window`.")
        return None
    span = as_floats(window, "window")
    if span.shape != (2,) or not -np.inf < span[0] < span[1] < np.inf:
        raise InputError(f"`window` needs a start and a later stop, and has {window}.")
    if step is None:
        return span[None]
    count = np.floor((span[1] - span[0] + 1e-9) / step)
    if not 1 <= count <= MAX_STEPS:
        raise InputError(
            f"`step={step}` fits {count:,.0f} times between {span[0]:g} and {span[1]:g} s, and "
            f"must fit 1 to {MAX_STEPS} times."
        )
    edges = (span[0] + step * np.arange(count + 1)).round(9)
    return np.vstack([span, np.c_[edges[:-1], edges[1:]]])
