"""Activity on a recording's own clock, in seconds: spike times, or frames of a trace."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

import pandas as pd

from neuropriors.arrays import Array

NOT_A_CELL = "not a cell"  # the quality of a region of interest that Suite2p rejects


@dataclass(frozen=True, eq=False, kw_only=True)
class Signals:
    """Neurons that were recorded together."""

    name: str  # for messages
    neurons: pd.DataFrame  # indexed by their names, with what the file says of each
    quality: list[str] | None = None  # each neuron's label from sorting or curation
    invalid: Array | None = None  # (intervals, 2), in which no neuron's activity is to be used
    notes: tuple[str, ...] = ()


@dataclass(frozen=True, eq=False, kw_only=True)
class Spikes(Signals):
    """Spike times, in any order."""

    # Read one at a time, and once: a neuron's position, or one a spike, and the times.
    batches: Iterable[tuple[Array | int, Array]]
    observed: list[Array] | None = None  # each neuron's (intervals, 2); empty means throughout


@dataclass(frozen=True, eq=False, kw_only=True)
class Traces(Signals):
    """Every neuron's value in each frame."""

    times: Array
    frames: Any  # frames x neurons, which stays on disk until it is sliced
