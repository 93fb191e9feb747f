"""Recordings from a task with two items a trial (see docs/recordings.md)."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd

from neuropriors.arrays import Array
from neuropriors.errors import InputError
from neuropriors.io.cells import show_number
from neuropriors.io.formats import read_table
from neuropriors.io.table import Table
from neuropriors.metrics.difference_scheme import difference_scheme
from neuropriors.metrics.subspaces import (
    half_neuron_spread,
    size_ratio,
    split_half_correlation,
    subspace_correlation,
)

LEAST_NEURONS = 4  # intervals come from correlations over halves of the neurons
SPLITS = 20  # of a user's trials into random halves


@dataclass(frozen=True)
class Layout:
    """What a task's file must hold."""

    item_columns: tuple[str, str]
    items: int  # numbered from 1 in the file
    repeats: bool  # whether the task also pairs an item with itself
    least_trials: int  # for each neuron in each condition
    timed: bool = False  # whether it has a `time` column


@dataclass(frozen=True)
class Encodings:
    """Each item's code in recorded neurons, as the first memory and as the second."""

    neurons: Array  # names
    whole: Array  # memories x items x neurons, from all the trials
    halves: Array | None  # memories x halves x items x splits x neurons, from half of them


@dataclass(frozen=True)
class Recordings:
    """Each neuron's mean activity in each condition."""

    neurons: Array  # names
    pairs: Array  # conditions x 2, with items numbered from 0
    times: Array
    means: Array  # conditions x times x neurons
    rows: pd.DataFrame  # each `value`, with its `trial` and its flat index in `means`, the `cell`

    def encodings(self) -> Encodings:
        """By the difference scheme. Neurons that were recorded together are split alike."""

        def codes(rows: pd.DataFrame) -> Array:
            means = rows.groupby("cell").value.mean().to_numpy()
            return np.array(difference_scheme(means.reshape(len(self.pairs), -1), self.pairs))

        random, splits = np.random.default_rng(0), []
        for _ in range(SPLITS):
            order = pd.Series(random.permutation(self.rows.trial.max() + 1)[self.rows.trial])
            odd = order.groupby(self.rows.cell).rank() % 2 == 1
            splits.append([codes(self.rows[odd]), codes(self.rows[~odd])])
        return Encodings(self.neurons, codes(self.rows), np.transpose(splits, (2, 1, 3, 0, 4)))


def read_recordings(files: Sequence[Path], layout: Layout) -> Recordings:
    """Read the one file in `files`. A row with no activity is a trial that the neuron missed."""
    if len(files) > 1:
        names = " and ".join(map(str, files))
        raise InputError(f"{names} are all named as one task's recordings. Keep just one.")
    wanted = ["neuron", "trial", *layout.item_columns, *["time"] * layout.timed, "activity"]
    table = read_table(files[0], wanted)
    for name in wanted:
        table.find(name)
    table = table.take(~np.isnan(table.numbers(["activity"])[:, 0]))
    if not len(table):
        raise InputError(f"Column 'activity' of {table.name} is empty. Fill it in.")

    neuron, neurons = _labels(table, "neuron")
    if len(neurons) < LEAST_NEURONS:
        raise InputError(
            f"{table.name} has {len(neurons)} neurons, and the analysis needs at least "
            f"{LEAST_NEURONS}. Pool the neurons of several recordings."
        )
    trial, _ = _labels(table, "trial")
    time, times = _times(table) if layout.timed else (np.zeros_like(neuron), np.zeros(1))
    first, second = (_items(table, name, layout.items) for name in layout.item_columns)
    _refuse_repeated_rows(table, np.column_stack([neuron, trial, time]))

    occurs = ~np.eye(layout.items, dtype=bool) | layout.repeats
    advice = "This task never shows one item twice in a trial. Remove such trials."
    _require(table, layout.item_columns[1], occurs[first, second], advice)
    pairs = np.argwhere(occurs)
    condition = (occurs.cumsum() - 1)[first * layout.items + second]
    shape = len(pairs), len(times), len(neurons)
    cell = np.ravel_multi_index((condition, time, neuron), shape)
    if shortfall := _first_shortfall(cell, int(np.prod(shape)), layout.least_trials):
        pair, moment, who = np.unravel_index(shortfall[0], shape)
        where = [f"{n} = {i + 1}" for n, i in zip(layout.item_columns, pairs[pair], strict=True)]
        where += [f"time = {show_number(times[moment])}"] * layout.timed
        raise InputError(
            f"In {table.name}, neuron {neurons[who]!r} has {shortfall[1] or 'no'} "
            f"trial{'s' * (shortfall[1] != 1)} with {', '.join(where)}. Every neuron needs at "
            f"least {layout.least_trials} in each condition. Add trials, or remove the neuron."
        )

    rows = pd.DataFrame({"cell": cell, "trial": trial, "value": table.numbers(["activity"])[:, 0]})
    means = rows.groupby("cell").value.mean().to_numpy()
    return Recordings(neurons, pairs, times, means.reshape(shape), rows)


def _labels(table: Table, name: str) -> tuple[Array, Array]:
    """Each row's place among a column's labels, and the labels, in numerical order if numbers."""
    text = table.text(name)
    _require(table, name, (text != "").to_numpy(), "Every row needs one.")
    labels = np.array(sorted(text.unique(), key=lambda label: (len(label), label)), dtype=object)
    return pd.Index(labels).get_indexer(text), labels


def _times(table: Table) -> tuple[Array, Array]:
    values = table.numbers(["time"])[:, 0]
    _require(table, "time", ~np.isnan(values), "Every row needs a time.")
    times, index = np.unique(values, return_inverse=True)
    if len(times) < 2:
        raise InputError(f"Column 'time' of {table.name} has one value. A time course needs more.")
    return index, times


def _items(table: Table, name: str, items: int) -> Array:
    values = table.parse([name])[0][:, 0]
    known = np.isin(values, np.arange(1, items + 1))
    _require(table, name, known, f"That is no item: number the items from 1 to {items}.")
    return values.astype(int) - 1


def _refuse_repeated_rows(table: Table, keys: Array) -> None:
    is_new = ~pd.DataFrame(keys).duplicated().to_numpy()
    advice = "An earlier row has the same neuron in that trial. Give each trial its own label."
    _require(table, "trial", is_new, advice)


def _require(table: Table, name: str, is_good: Array, advice: str) -> None:
    if not is_good.all():
        raise InputError(f"{table.describe_cell(name, int(is_good.argmin()))}. {advice}")


def _first_shortfall(cell: Array, cells: int, least: int) -> tuple[int, int] | None:
    """The first cell with too few rows, and their count.

    With more cells than rows, one of the first len(cell) + 1 is empty, so no more are counted.
    """
    counted = min(cells, len(cell) + 1)
    counts = np.bincount(cell[cell < counted], minlength=counted)
    short = np.flatnonzero(counts < least)
    return (int(short[0]), int(counts[short[0]])) if len(short) else None


def recorded_table(recordings: Mapping[str, Encodings]) -> pd.DataFrame:
    """A row a recording: Eq. 118 across halves of the trials, with a 95% interval, and plainly.

    Noise shrinks the plain correlation and, if no item repeats in a trial, also inflates it. The
    error is the spread over random halves of the neurons (App. I.2). That misses noise which
    neurons share, so the spread over splits of the trials is added to it.
    """
    rows = []
    for found in recordings.values():
        items, neurons = found.whole.shape[1:]
        correlation = error = np.nan
        if found.halves is not None:
            first, second = found.halves.reshape(2, -1, neurons)
            correlation = _across_halves(items, first, second)
            _, spread = half_neuron_spread(partial(_across_halves, items), first, second)
            error = np.hypot(spread, _spread_over_splits(found.halves))
        interval = correlation - 1.96 * error, correlation + 1.96 * error
        plain = size_ratio(*found.whole), neurons, subspace_correlation(*found.whole)
        rows.append((correlation, *interval, *plain))
    columns = ["correlation", "low", "high", "size_ratio", "neurons", "plain_correlation"]
    names = pd.Series(list(recordings), dtype=str)
    return pd.DataFrame(rows, columns=columns, dtype=float).assign(recording=names)


def _spread_over_splits(halves: Array) -> float:
    """By the jackknife, since one split alone can be too noisy to have a correlation."""
    _, _, items, splits, _ = halves.shape
    if splits == 1:
        return 0.0
    others = [_across_halves(items, *np.delete(halves, split, axis=3)) for split in range(splits)]
    return float((splits - 1) * np.std(others))


def _across_halves(items: int, first: Array, second: Array) -> float:
    """Each memory is (halves x items x splits) x neurons. Products are pooled over the splits."""
    half, other_half = zip(first.reshape(2, items, -1), second.reshape(2, items, -1), strict=True)
    return split_half_correlation(half, other_half)
