"""What the user says of the activity, and what passes between the steps that read it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, Self

import numpy as np
import pandas as pd

from neuropriors.arrays import Array
from neuropriors.errors import InputError
from neuropriors.inputs import as_floats, names_of
from neuropriors.io.cells import parse_numbers, show_value
from neuropriors.io.table import Table

MAX_SAMPLES = 10**6
MAX_NEURONS = 10**5
MAX_VALUES = 3 * 10**8  # over all windows
MAX_STEPS = 200
ALTERNATIVES = [
    ("activity", "spikes", "long", "neurons"),
    ("align", "time"),
    ("bin_width", "frame_rate"),
]


class Options:
    """The arguments of `load` that say where the activity is, and which of it to use, checked."""

    def __init__(self, given: Mapping[str, Any]) -> None:
        for names in ALTERNATIVES:
            if len(clash := [f"`{name}`" for name in names if given[name] is not None]) > 1:
                raise InputError(f"Give only one of {' and '.join(clash)}.")
        self.are_spikes = given["spikes"] is not None
        self.source = given["spikes" if self.are_spikes else "activity"]
        self.long = names_of(given["long"])
        if len(self.long) not in (0, 2):
            raise InputError("`long` needs two columns: of the neuron, and of its activity.")
        self.neurons = names_of(given["neurons"])
        self.ignore = names_of(given["ignore"])
        self.session = names_of(given["session"])
        self.quality = [label.lower() for label in names_of(given["quality"])]
        self.axes = names_of(given["axes"])
        if not set(self.axes) <= {"trials", "neurons", "time"}:
            raise InputError(f"`axes` takes trials, neurons and time, and has {self.axes}.")
        self.accept = names_of(given["accept"])
        self.align = given["align"]
        # (windows, 2): the whole span, then each step through it
        self.windows = _windows(given["window"], _positive(given["step"], "step"))
        self.frame_rate = rate = _positive(given["frame_rate"], "frame_rate")
        self.bin_seconds = 1 / rate if rate else _positive(given["bin_width"], "bin_width")
        self.min_rate = _positive(given["min_rate"] or None, "min_rate")
        # Of the user's marks for a missing value, only those that can't be a spike count.
        marks = pd.Series(names_of(given["missing"]), dtype="str")
        numbers = parse_numbers(marks, decimal_comma=False)
        self.missing = tuple(marks[~((numbers >= 0) & (numbers < 999))])

    def refuse_past_limits(self, samples: int, neurons: int) -> None:
        """Stop before a session that would take too much time or memory."""
        count = 1 if self.windows is None else len(self.windows)
        if samples > MAX_SAMPLES or neurons > MAX_NEURONS or samples * neurons * count > MAX_VALUES:
            steps = f" in {count - 1} steps" if count > 1 else ""
            raise InputError(
                f"{samples:,} trials of {neurons:,} neurons{steps} are past the limits: "
                f"{MAX_SAMPLES:,} trials, {MAX_NEURONS:,} neurons and {MAX_VALUES:,} values. "
                "Measure an area or a session at a time."
            )


@dataclass(frozen=True, eq=False)
class Trials:
    """One of the user's tables, the rows of it that the design uses, and what was asked of it."""

    options: Options
    given: Any  # the table as the user gave it
    table: Table  # with all its rows
    sources: list[Any]  # of the activity; none if that is in the table
    neurons: list[str]  # the columns of a wide table
    analysed: list[str]  # columns that the analysis will use, if that is known
    others: list[str]  # the columns that are no neurons, and that no option names
    # Once the design is known: the positions of the rows that it uses, and their conditions.
    rows: Array = field(default_factory=lambda: np.arange(0))
    condition: Array = field(default_factory=lambda: np.arange(0))

    @cached_property
    def used(self) -> Table:
        """The table of just these rows."""
        return self.table.take(self.rows)

    @property
    def in_time(self) -> bool:
        """Whether the rows are samples of behaviour."""
        return bool(self.table.clock) and self.options.align is None

    def fits(self, shape: tuple[int, ...]) -> bool:
        """Whether an array has an axis with a trial for each row, or for each row used."""
        return len(self.table) in shape or len(self.rows) in shape


@dataclass(frozen=True, eq=False)
class Reading:
    """Neurons that one source gave, on the same trials."""

    trials: Array  # positions among the rows that are used, in the order in which they were run
    activity: Array  # windows x trials x neurons
    neurons: pd.DataFrame  # indexed by their names, with what the source says of each
    rates: Array | None = None  # spikes a second
    session: str = ""
    notes: Sequence[str] = ()
    unshared: frozenset[str] = frozenset()  # columns of a long table that differ between neurons

    def with_neurons(self, is_kept: Array) -> Self:
        """The neurons where a mask is true."""
        if is_kept.all():
            return self
        activity, neurons = self.activity[..., is_kept], self.neurons[is_kept]
        rates = None if self.rates is None else self.rates[is_kept]
        return replace(self, activity=activity, neurons=neurons, rates=rates)

    def within(self, prefix: str) -> Self:
        """With the name of their session or probe, if there is any, before each neuron's."""
        names = ["/".join(filter(None, [prefix, show_value(at)])) for at in self.neurons.index]
        return replace(self, neurons=self.neurons.set_axis(names))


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
