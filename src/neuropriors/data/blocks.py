"""Neurons that were recorded on the same trials, and how such blocks make up a recording."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
import pandas as pd

from neuropriors.arrays import Array
from neuropriors.data.conditions import Design
from neuropriors.data.recording import MAX_TRIALS, MAX_VALUES, Recording, refuse_past_limits
from neuropriors.data.request import Request
from neuropriors.errors import InputError
from neuropriors.inputs import as_array, check_row_order
from neuropriors.io.cells import show_value
from neuropriors.io.signals import NOT_A_CELL

REJECTED = ("noise", NOT_A_CELL)
# Blocks are packed together once padding makes this many values, and this many for each real one.
MAX_PADDED, MAX_PADDING = 10**7, 50


@dataclass(frozen=True, eq=False)
class Block:
    """Some neurons' activity on the same trials, in the order in which those were run."""

    trials: Array  # positions among the design's trials
    activity: Array  # windows x trials x neurons
    neurons: pd.DataFrame  # indexed by their names, with a column for each label of `by`
    quality: Array | None = None
    rates: Array | None = None  # spikes a second
    session: str | None = None
    notes: list[str] = field(default_factory=list)

    def with_neurons(self, kept: Array) -> "Block":
        """The neurons in a mask."""
        if kept.all():
            return self
        quality, rates = (
            None if each is None else each[kept] for each in (self.quality, self.rates)
        )
        activity, neurons = self.activity[..., kept], self.neurons[kept]
        return replace(self, activity=activity, neurons=neurons, quality=quality, rates=rates)

    def with_trials(self, positions: Array) -> "Block":
        """The trials at these positions."""
        if np.array_equal(positions, np.arange(len(self.trials))):
            return self
        return replace(self, trials=self.trials[positions], activity=self.activity[:, positions])


def labelled(blocks: Sequence[Block], labels: Mapping[str, Any]) -> list[Block]:
    """The blocks with the labels that the user gave as values."""
    names = pd.Index(np.concatenate([block.neurons.index for block in blocks]))
    columns = {label: _in_order(values, names) for label, values in labels.items()}
    start, result = 0, []
    for block in blocks:
        own = slice(start, start := start + len(block.neurons))
        neurons = block.neurons.assign(**{label: texts[own] for label, texts in columns.items()})
        result.append(replace(block, neurons=neurons))
    return result


def _in_order(values: Any, names: pd.Index) -> list[str]:
    """A label for each neuron: by name from a Series, where the neurons have names."""
    positions = pd.RangeIndex(len(names))
    if isinstance(values, pd.Series) and names.equals(positions.map(str)):
        check_row_order(neurons=positions.to_series(), by=values)
    elif isinstance(values, pd.Series) and not values.index.equals(positions):
        values = values.rename(str)
        if not (values.index.is_unique and names.isin(values.index).all()):
            raise InputError(
                "`by` is indexed by name, so its index must hold each neuron once. "
                f"They are called {', '.join(names[:3])} and so on."
            )
        values = values.reindex(names)
    array = as_array(values, "by")
    if array.size != len(names) or max(array.shape, default=1) != len(names):
        raise InputError(
            f"`by` has shape {array.shape}, and needs a label for each of the "
            f"{len(names):,} neurons."
        )
    return [show_value(value) for value in array.ravel().tolist()]


def selected(blocks: Sequence[Block], request: Request) -> tuple[list[Block], dict[str, int]]:
    """The neurons of the wanted quality and rate, and how many others there are, by reason."""
    wanted, kept = [label.lower() for label in request.quality], []
    excluded: Counter[str] = Counter()
    for block in blocks:
        reasons = np.full(len(block.neurons), "", dtype=object)
        if request.min_rate is not None:
            if block.rates is None:
                raise InputError("`min_rate` needs spike times, or counts in bins of `bin_width`.")
            reasons[~(block.rates >= request.min_rate)] = (
                f"under {request.min_rate:g} spikes a second"
            )
        if block.quality is not None:
            labels = np.char.lower(block.quality)
            is_out = ~np.isin(labels, wanted) if wanted else np.isin(labels, REJECTED)
            reasons[is_out] = [f"labelled {label or 'nothing'}" for label in labels[is_out]]
        elif wanted:
            raise InputError("`quality` needs each neuron's label from sorting, and there is none.")
        excluded.update(reasons[reasons != ""])
        if (reasons == "").any():
            kept.append(block.with_neurons(reasons == ""))
    if not kept:
        raise InputError(f"No neuron is left: {counted(excluded)}. Change `quality` or `min_rate`.")
    return kept, dict(excluded)


def counted(excluded: Mapping[str, int]) -> str:
    """How many neurons there are for each reason."""
    return ", ".join(f"{count:,} {reason}" for reason, count in excluded.items())


def assemble(
    design: Design, blocks: Sequence[Block], covariates: pd.DataFrame | None, window: int
) -> Recording:
    """One window's recording. A sequence of trials has rows of its own, with NaN for other neurons.

    Where nearly every neuron has its own sequence, that would be nearly all padding. The n-th trial
    of a condition then goes in the same row for every neuron, and their order is lost.
    """
    sequences = {block.trials.tobytes(): block.trials for block in blocks}
    trials = np.concatenate(list(sequences.values()))
    neurons = pd.concat([block.neurons for block in blocks])
    padded, real = len(trials) * len(neurons), sum(block.activity[0].size for block in blocks)
    is_sparse = padded > max(MAX_PADDED, MAX_PADDING * real)
    fits = len(trials) <= MAX_TRIALS and padded <= MAX_VALUES
    in_order = len(sequences) == 1 or covariates is not None or (fits and not is_sparse)

    if in_order:
        condition, ends = design.condition[trials], np.cumsum(list(map(len, sequences.values())))
        own = {
            key: np.arange(end - len(each), end)
            for (key, each), end in zip(sequences.items(), ends, strict=True)
        }
        rows = [own[block.trials.tobytes()] for block in blocks]
    else:
        depth = _depth(design, blocks)
        condition, starts = np.arange(len(depth)).repeat(depth), depth.cumsum() - depth
        conditions = (pd.Series(design.condition[block.trials]) for block in blocks)
        rows = [starts[each] + each.groupby(each).cumcount().to_numpy() for each in conditions]
    refuse_past_limits(len(condition), len(neurons))

    sessions: dict[str | None, list[Block]] = {}
    for block in blocks:
        sessions.setdefault(block.session, []).append(block)
    return Recording(
        design=design,
        activity=_padded([block.activity[window] for block in blocks], rows, len(condition)),
        condition=condition,
        counts=np.sum([_depth(design, own) for own in sessions.values()], axis=0),
        in_order=in_order,
        covariates=None if covariates is None else covariates.iloc[trials].reset_index(drop=True),
        neurons=neurons.index.tolist(),
        labels=neurons.reset_index(drop=True),
        sessions=[str(block.session) for block in blocks for _ in block.neurons.index]
        if len(sessions) > 1
        else None,
        notes=[],
    )


def _depth(design: Design, blocks: Sequence[Block]) -> Array:
    """The most trials of each condition that any of the blocks has."""
    depth = np.zeros(len(design.counts), dtype=int)
    for block in blocks:
        np.maximum(
            depth, np.bincount(design.condition[block.trials], minlength=len(depth)), out=depth
        )
    return depth


def _padded(parts: list[Array], rows: list[Array], height: int) -> Array:
    if len(parts) == 1:
        return np.asarray(parts[0], dtype=float)
    activity, start = np.full((height, sum(part.shape[1] for part in parts)), np.nan), 0
    for part, own in zip(parts, rows, strict=True):
        activity[own, start : start + part.shape[1]] = part
        start += part.shape[1]
    return activity
