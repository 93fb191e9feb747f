"""What `measure` returns."""

from dataclasses import dataclass, field
from os import PathLike
from typing import TYPE_CHECKING, Any

import pandas as pd

from neuropriors.analysis.theory_check import Weights
from neuropriors.data.recording import RecordingData
from neuropriors.metrics.tuning_modularity import TuningModularity
from neuropriors.results import DETAIL, ON_REQUEST, Result

if TYPE_CHECKING:
    from matplotlib.figure import Figure


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Population(Result):
    """The scores of one set of neurons.

    Attributes
    ----------
    score : float or None
        Tuning modularity, from 0 (evenly mixed) to 1. None if no neuron is detectably tuned.
    interval : (float, float) or None
        The score's 95% interval.
    additive_score, additive_interval
        The same for main effects alone, which are what the theory speaks of.
    kinds : dict
        How many of the used neurons are `pure`, `additive` and `interacting`.
    reference : dict
        The scores of simulated `modular` and `mixed` neurons with these trials and this signal,
        and of these neurons `rotated` at random.
    drift : str or None
        What became of drift that could pass for tuning: "confounded", "allowed for" or "sorted".
    neurons_used, neurons_total : int
        How many enter the score, and how many there are.
    neurons_left_out : dict
        The number left out for each reason.
    trials_per_neuron : (int, int)
        The fewest and the most.
    bootstrap_draws_skipped : int
        0, as every draw gives each neuron some weight.
    cinfom, cinfom_shuffled : float
        The paper's CInfoM, and its value by chance.
    theory : dict
        The range of `additive_score` that is `expected` of the theory's code, and the `agreement`:
        "agrees", "disagrees", "underpowered", or None if the design is undecided.
    """

    score: float | None
    interval: tuple[float, float] | None
    additive_score: float | None
    additive_interval: tuple[float, float] | None
    kinds: dict[str, int]
    reference: dict[str, float | None]
    drift: str | None
    neurons_used: int
    neurons_total: int
    neurons_left_out: dict[str, int]
    trials_per_neuron: tuple[int, int]
    bootstrap_draws_skipped: int
    cinfom: float
    cinfom_shuffled: float
    theory: dict[str, Any]
    tuning: TuningModularity = field(metadata=DETAIL)

    def to_frame(self) -> pd.DataFrame:
        """One row, with the score, its interval, its references and the counts of neurons."""
        low, high = self.interval or (None, None)
        scores = {"score": self.score, "low": low, "high": high, **self.reference}
        scores["additive_score"] = self.additive_score
        return pd.DataFrame([scores], dtype=float).assign(
            neurons_used=self.neurons_used,
            neurons_total=self.neurons_total,
            **self.kinds,
            agreement=self.theory["agreement"],
        )

    def __repr__(self) -> str:
        score = "no score"
        if self.interval is not None:
            score = f"{self.score:.2f} ({self.interval[0]:.2f} to {self.interval[1]:.2f})"
        counts = f"{self.neurons_used:,} of {self.neurons_total:,} neurons"
        return f"<{type(self).__name__}: {score}, from {counts}>"


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Measurement(Population):
    """The scores of all the neurons, as in a `Population`, and the trials that they rest on.

    Attributes
    ----------
    groups : dict of Population
        The scores of each group of `by`.
    comparisons : list of dict
        For each pair of `groups` with a score, the higher first: their `difference`, with an
        `interval` and a `p_value` that allow for the number of pairs, their `signal_ratio`, and
        whether unequal `signal_could_explain` the difference.
    prediction : dict
        The `verdict` and `summary` of `neuropriors.predict` for this design.
    alignment : dict or None
        With `versus`, the set of variables that the neurons are `aligned_with`, and for each set
        its alignment and what the theory predicts.
    rows_used, rows_dropped, conditions, trials_per_condition, variables, notes
        How the table was read.
    neurons_excluded : dict or None
        The number that were not scored for their quality or their rate, by reason.

    Examples
    --------
    >>> from neuropriors import measure
    >>> trials = pd.DataFrame({"a": [0, 0, 1, 1] * 2, "b": [0, 1] * 4})
    >>> found = measure(trials, ["a", "b"], trials[["a", "b"]], by=["V1", "V2"])
    >>> found.to_frame()[["group", "score"]]
             group  score
    0  all neurons    1.0
    1           V1    1.0
    2           V2    1.0
    """

    groups: dict[str, Population]
    comparisons: list[dict[str, Any]]
    rows_used: int
    rows_dropped: int
    conditions: int
    trials_per_condition: tuple[int, int]
    variables: dict[str, dict[str, Any]]
    notes: list[str]
    prediction: dict[str, str | None]
    alignment: dict[str, Any] | None = field(default=None, metadata=ON_REQUEST)
    neurons_excluded: dict[str, int] | None = field(default=None, metadata=ON_REQUEST)
    recording: RecordingData = field(metadata=DETAIL)
    labels: list[str] | None = field(metadata=DETAIL)  # each neuron's group
    weights: Weights | None = field(metadata=DETAIL)
    sources: pd.DataFrame = field(metadata=DETAIL)  # each trial's levels, after binning
    trial_counts: pd.Series = field(metadata=DETAIL)  # indexed by each condition's levels

    def to_frame(self) -> pd.DataFrame:
        """A row for all the neurons, then one for each group."""
        populations = [("all neurons", self), *self.groups.items()]
        frame = pd.concat([Population.to_frame(each) for _, each in populations], ignore_index=True)
        frame.insert(0, "group", [label for label, _ in populations])
        return frame

    def ranked_groups(self) -> list[tuple[str, Population]]:
        """The groups from the highest score down, and then those without one."""
        return sorted(self.groups.items(), key=lambda g: 1 if g[1].score is None else -g[1].score)

    def neuron_table(self) -> pd.DataFrame:
        """A row a neuron: its group, whether it was used, and its tuning."""
        if (labels := self.labels) is None:
            return self.tuning.to_frame()
        rows = pd.Series(labels).groupby(labels).groups
        own = [each.tuning.to_frame().set_axis(rows[label]) for label, each in self.groups.items()]
        neurons = pd.concat(own).sort_index()
        neurons.insert(1, "group", labels)
        return neurons

    def plot(self, path: str | PathLike[str] | None = None) -> "Figure":
        """Draw each group's score and kinds, and examples. `path` may end in .png, .pdf or .svg."""
        # Matplotlib takes as long to import as all the rest.
        from neuropriors.analysis.measurement_plot import draw_measurement
        from neuropriors.plotting.theme import user_figure

        return user_figure(lambda: draw_measurement(self), path)

    def plot_theory(self, path: str | PathLike[str] | None = None) -> "Figure":
        """Draw the scores against the theory's range, and the weights over its directions."""
        from neuropriors.analysis.theory_plot import draw_theory
        from neuropriors.plotting.theme import user_figure

        return user_figure(lambda: draw_theory(self), path)
