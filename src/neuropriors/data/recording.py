"""A recording, whatever it was read from."""

from dataclasses import dataclass

import pandas as pd

from neuropriors.arrays import Array
from neuropriors.data.conditions import Design
from neuropriors.errors import InputError

MAX_TRIALS = 10**5
MAX_NEURONS = 10**5
MAX_VALUES = 10**8
MAX_WINDOW_VALUES = 3 * 10**8


@dataclass(frozen=True, eq=False)
class Recording:
    """Activity on trials of known conditions."""

    design: Design
    activity: Array  # trials x neurons; NaN where a neuron was not recorded
    condition: Array  # each trial's, as the design numbers them
    counts: Array  # each condition's trials: in each session, the most that any neuron has
    in_order: bool  # whether each neuron's trials are in the order in which they were run
    covariates: pd.DataFrame | None  # a row a trial, of numbers or text
    neurons: list[str]
    labels: pd.DataFrame  # as text, a row a neuron and a column for each label of `by`
    sessions: list[str] | None  # each neuron's, if there are several
    notes: list[str]
    versus: Design | None = None  # a second set of variables, on the design's trials

    @property
    def groups(self) -> list[str] | None:
        """Each neuron's group: its labels, joined. None without labels."""
        return None if self.labels.empty else [" / ".join(row) for row in self.labels.to_numpy()]


def refuse_past_limits(trials: int, neurons: int, windows: int = 1) -> None:
    """Stop before a recording that would take too much time or memory."""
    if trials > MAX_TRIALS or neurons > MAX_NEURONS or trials * neurons > MAX_VALUES:
        raise InputError(
            f"{trials:,} trials of {neurons:,} neurons are past the limits: {MAX_TRIALS:,} trials, "
            f"{MAX_NEURONS:,} neurons and {MAX_VALUES:,} for their product. "
            "Measure an area or a session at a time."
        )
    if trials * neurons * windows > MAX_WINDOW_VALUES:
        raise InputError(
            f"{trials:,} trials of {neurons:,} neurons in {windows - 1:,} steps are past the limit "
            f"of {MAX_WINDOW_VALUES:,} for their product. Lengthen `step`, or shorten `window`."
        )
