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
from neuropriors.metrics import subspaces
from neuropriors.metrics.difference_scheme import difference_scheme

LEAST_NEURONS = 4  # intervals come from correlations over halves of the neurons
SPLITS = 20  # of a user's trials into random halves


@dataclass(frozen=True)
class Layout:
    """What a task's file must hold."""

    item_columns: tuple[str, str]
    items: int  # numbered from 1 in the file
    repeats: bool  # whether the task also pairs an item with itself
    timed: bool = False  # whether it has a `time` column. If not, its trials are split in halves


@dataclass(frozen=True)
class Encodings:
    """How recorded neurons code each item, as the first memory and as the second."""

    neurons: Array  # names
    pairs: Array  # conditions x 2, with items numbered from 0
    activity: Array  # conditions x neurons, from all the trials
    halves: Array | None  # memories x halves x items x splits x neurons, from half of them


@dataclass(frozen=True)
class Recordings:
    """Single trials of some neurons, each of which was recorded in every condition."""

    neurons: Array  # names
    pairs: Array  # conditions x 2, with items numbered from 0
    times: Array
    rows: pd.DataFrame  # each `value`, with its `trial` and its flat index in `means`, the `cell`

    def means(self, rows: pd.Series | slice = slice(None)) -> Array:
        """Conditions x times x neurons: the mean activity in these rows, by default all."""
        means = self.rows[rows].groupby("cell").value.mean().to_numpy()
        return means.reshape(len(self.pairs), len(self.times), -1)

    def encodings(self) -> Encodings:
        """By the difference scheme. Neurons that were recorded together are split alike."""
        random, splits = np.random.default_rng(0), []
        for _ in range(SPLITS):
            order = pd.Series(random.permutation(self.rows.trial.max() + 1)[self.rows.trial])
            odd = order.groupby(self.rows.cell).rank() % 2 == 1
            splits.append([difference_scheme(self.means(h)[:, 0], self.pairs) for h in (odd, ~odd)])
        halves: Array = np.transpose(splits, (2, 1, 3, 0, 4))
        return Encodings(self.neurons, self.pairs, self.means()[:, 0], halves)


def read_recordings(files: Sequence[Path], layout: Layout) -> Recordings:
    """Read the one file in `files`. A row with no activity is a trial that the neuron missed."""
    if len(files) > 1:
        names = " and ".join(map(str, files))
        raise InputError(f"{names} are all named as one task's recordings. Keep just one.")
    measured = ["time", "activity"] if layout.timed else ["activity"]
    wanted = ["neuron", "trial", *layout.item_columns, *measured]
    table = read_table(files[0], wanted)
    for name in wanted:
        table.find(name)
    values = table.numbers(["activity"])[:, 0]
    table, values = table.take(~np.isnan(values)), values[~np.isnan(values)]
    if not len(table):
        raise InputError(f"Column 'activity' of {table.name} is empty. Fill it in.")

    (neuron, neurons), (trial, _) = _labels(table, "neuron"), _labels(table, "trial")
    if len(neurons) < LEAST_NEURONS:
        raise InputError(
            f"{table.name} has {len(neurons)} neurons, and the analysis needs at least "
            f"{LEAST_NEURONS}. Pool the neurons of several recordings."
        )
    time, times = _times(table) if layout.timed else (np.zeros_like(neuron), np.zeros(1))
    first, second = (_items(table, name, layout.items) for name in layout.item_columns)
    advice = "An earlier row has the same neuron in that trial. Give each trial its own label."
    _require(table, "trial", ~pd.MultiIndex.from_arrays([neuron, trial, time]).duplicated(), advice)
    occurs = ~np.eye(layout.items, dtype=bool) | layout.repeats
    advice = "This task never shows one item twice in a trial. Remove such trials."
    _require(table, layout.item_columns[1], occurs[first, second], advice)

    pairs, least = np.argwhere(occurs), 1 if layout.timed else 2
    condition = (occurs.cumsum() - 1)[first * layout.items + second]
    shape = len(pairs), len(times), len(neurons)
    cell = np.ravel_multi_index((condition, time, neuron), shape)
    # Unbinned times make far more cells than rows, so only those that occur are counted.
    present, counts = np.unique(cell, return_counts=True)
    short = np.setdiff1d(np.arange(len(present) + 1), present[counts >= least])[0]
    if short < np.prod(shape):
        (pair, moment, who), count = np.unravel_index(short, shape), (cell == short).sum()
        where = [f"{n} = {i + 1}" for n, i in zip(layout.item_columns, pairs[pair], strict=True)]
        if layout.timed:
            where.append(f"time = {show_number(times[moment].item())}")
        raise InputError(
            f"In {table.name}, neuron {neurons[who]!r} has {'1 trial' if count else 'no trials'} "
            f"with {', '.join(where)}. Every neuron needs at least {least} in each condition. "
            "Add trials, or remove the neuron."
        )
    rows = pd.DataFrame({"cell": cell, "trial": trial, "value": values})
    return Recordings(neurons, pairs, times, rows)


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


def _require(table: Table, name: str, is_good: Array, advice: str) -> None:
    if not is_good.all():
        raise InputError(f"{table.describe_cell(name, int(is_good.argmin()))}. {advice}")


def recorded_table(recordings: Mapping[str, Encodings]) -> pd.DataFrame:
    """A row a recording: Eq. 118 across halves of the trials, with a 95% interval, and plainly.

    Noise shrinks the plain correlation and, if no item repeats in a trial, also inflates it. The
    error is the spread over random halves of the neurons (App. I.2). That misses noise which
    neurons share, so the spread over splits of the trials is added to it.
    """
    rows = []
    for found in recordings.values():
        whole = difference_scheme(found.activity, found.pairs)
        correlation, error = (np.nan, np.nan) if found.halves is None else _denoised(found.halves)
        interval = correlation - 1.96 * error, correlation + 1.96 * error
        plain = subspaces.size_ratio(*whole), subspaces.subspace_correlation(*whole)
        rows.append((correlation, *interval, *plain, len(found.neurons)))
    columns = ["correlation", "low", "high", "size_ratio", "plain_correlation", "neurons"]
    names = pd.Series(list(recordings), dtype=str)
    return pd.DataFrame(rows, columns=columns, dtype=float).assign(recording=names)


def _denoised(halves: Array) -> tuple[float, float]:
    """The correlation across halves of the trials, and its standard error."""
    _, _, items, splits, neurons = halves.shape
    correlation, memories = partial(_across_halves, items), halves.reshape(2, -1, neurons)
    _, spread = subspaces.half_neuron_spread(correlation, *memories)
    if splits > 1:  # by the jackknife, since one split alone can be too noisy to have a correlation
        others = [correlation(*np.delete(halves, split, axis=3)) for split in range(splits)]
        spread = np.hypot(spread, (splits - 1) * np.std(others))
    return correlation(*memories), spread


def _across_halves(items: int, first: Array, second: Array) -> float:
    """Each memory is (halves x items x splits) x neurons. Products are pooled over the splits."""
    half, other_half = zip(first.reshape(2, items, -1), second.reshape(2, items, -1), strict=True)
    return subspaces.split_half_correlation(half, other_half)
