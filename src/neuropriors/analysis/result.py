"""What `measure` returns. Matplotlib takes as long to import as all the rest, so it waits."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from os import PathLike
from typing import TYPE_CHECKING, Any

import pandas as pd

from neuropriors.analysis.population import PopulationScore, positions, score_row
from neuropriors.errors import InputError
from neuropriors.inputs import names_of
from neuropriors.metrics.recorded import neuron_table
from neuropriors.results import DETAIL, ON_REQUEST

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

Target = str | PathLike[str] | None


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Measurement(PopulationScore):
    """The scores of all the neurons, as in a `PopulationScore`, and what they rest on.

    Each method that plots saves its figure to any `path`, and draws on `ax` if given one.

    Attributes
    ----------
    groups : dict of PopulationScore
        The scores of each group of `by`.
    comparisons : list of dict
        For each pair of `groups` with a score, the higher first: their `difference`, with an
        `interval` and a `p_value` that allow for the number of pairs, their `signal_ratio`, and
        whether unequal `signal_could_explain` the difference.
    prediction : dict
        The `verdict` and `summary` of `neuropriors.predict`, for the table before `where`.
    tasks, task_comparisons : optional
        With `task`, each one's `Measurement`. And for each pair of `tasks`, the first's score less
        the second's: `predicted`, and found as `difference`, `interval` and `p_value`; and whether
        the neurons were `paired`. The tasks together have no score, and count the neurons that
        are tuned in any.
    windows : list of dict, optional
        With `step`, each window's `start` and `stop`, in seconds, and the keys of its own
        measurement. The tests of tuning and the scores' intervals hold for all windows together.
    alignment : dict, optional
        With `versus`, the set of variables that the neurons are `aligned_with`, and for each set
        its alignment and what the theory predicts.
    rows_used, rows_dropped, conditions, trials_per_condition, variables, notes
        How the table was read, and what to know before quoting the score.
    neurons_excluded : dict, optional
        The number that were not scored for their quality or their rate, by reason.
    provenance : dict
        The `version`, the `seed` and all the `options`.

    Examples
    --------
    >>> from neuropriors import measure
    >>> trials = pd.DataFrame({"a": [0, 0, 1, 1] * 2, "b": [0, 1] * 4})
    >>> found = measure(trials, ["a", "b"], trials[["a", "b"]], by=["V1", "V2"])
    >>> found.to_frame()[["group", "score"]].round(2)
             group  score
    0  all neurons    1.0
    1           V1    1.0
    2           V2    1.0
    """

    groups: dict[str, PopulationScore] = field(default_factory=dict)
    comparisons: list[dict[str, Any]] = field(default_factory=list)
    rows_used: int
    rows_dropped: int
    conditions: int
    trials_per_condition: tuple[int, int]
    variables: dict[str, dict[str, Any]]
    notes: list[str]
    prediction: dict[str, str | None]
    tasks: dict[str, "Measurement"] | None = field(default=None, metadata=ON_REQUEST)
    task_comparisons: list[dict[str, Any]] | None = field(default=None, metadata=ON_REQUEST)
    windows: list[dict[str, Any]] | None = field(default=None, metadata=ON_REQUEST)
    alignment: dict[str, Any] | None = field(default=None, metadata=ON_REQUEST)
    neurons_excluded: dict[str, int] | None = field(default=None, metadata=ON_REQUEST)
    provenance: dict[str, Any] | None = field(default=None, metadata=ON_REQUEST)
    examples: Sequence[str] = field(default=(), metadata=DETAIL)

    @property
    def each_task(self) -> dict[str, "Measurement"]:
        """The `tasks` or, without any, this measurement under the name ""."""
        return self.tasks or {"": self}

    def to_frame(self, *, windows: bool = True) -> pd.DataFrame:
        """A row for all the neurons, then one for each group; in each task, and any `windows`."""
        rows = []
        for task, found in self.each_task.items():
            whole = found.to_dict()
            for keys in whole.get("windows", [whole]) if windows else [whole]:
                place = {"task": task} if self.tasks else {}
                place |= {end: keys[end] for end in ("start", "stop") if end in keys}
                for label, each in ("all neurons", keys), *keys["groups"].items():
                    rows.append(place | {"group": label} | score_row(each))
        return pd.DataFrame(rows)

    def neuron_table(self) -> pd.DataFrame:
        """A row a neuron and task: its group, whether it is tuned, its variances and weights."""
        if self.tasks:
            tables = [each.neuron_table().assign(task=name) for name, each in self.tasks.items()]
            return pd.concat(tables, ignore_index=True)
        tables = [
            neuron_table(each.tuning, each.summary).assign(group=label, signal=each.signals)
            for label, each in (self.groups or {"": self}).items()
        ]
        table = pd.concat(tables).set_index(["neuron", "group"]).loc[self.tuning.neurons]
        return table.reset_index().drop(columns=[] if self.groups else "group")

    def plot(
        self,
        path: Target = None,
        *,
        neurons: Sequence[str] = (),
        windows: bool = True,
        ax: "Axes | None" = None,
    ) -> "Figure":
        """Draw the scores, the neurons' variances, and the tuning of some `neurons`, by name.

        If there are `windows` and no `neurons`, draw the scores over time. On `ax`, only the scores
        are drawn and, over time, only those of all the neurons in one task.
        """
        from neuropriors.analysis import figures

        named = names_of(neurons)
        positions("neuron", named, self.status.index)
        table = self.to_frame(windows=windows and not named)
        if "start" in table:
            return figures.time_course(table, path, ax)
        return figures.overview(table, self.each_task, named or self.examples, path, ax)

    def plot_variances(
        self, path: Target = None, *, variables: Sequence[str] = (), ax: "Axes | None" = None
    ) -> "Figure":
        """Draw each neuron's variance for one of two `variables` against that for the other."""
        from neuropriors.analysis import figures

        return figures.variances(self._one_task(), names_of(variables), path, ax)

    def plot_tuning(
        self,
        neuron: str,
        variable: str | None = None,
        path: Target = None,
        *,
        ax: "Axes | None" = None,
    ) -> "Figure":
        """Draw a neuron's tuning curve or rate map for a `variable`, by default its strongest."""
        from neuropriors.analysis import figures

        return figures.tuning(self._one_task(), str(neuron), names_of(variable), path, ax)

    def plot_theory(self, path: Target = None, *, ax: "Axes | None" = None) -> "Figure":
        """Draw the scores against the theory's range, and the weights over its directions.

        On `ax`, only the weights are drawn.
        """
        from neuropriors.analysis import figures

        return figures.theory(self.to_frame(windows=False), self.each_task, path, ax)

    def _one_task(self) -> "Measurement":
        if self.tasks:
            raise InputError(f"This draws one task. Choose it, as in .tasks[{min(self.tasks)!r}].")
        return self
