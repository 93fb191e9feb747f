"""What the theory says of a design, in terms of the user's own variables and levels."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from os import PathLike
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd
from scipy.sparse.csgraph import connected_components

from neuropriors.arrays import Array
from neuropriors.data.design import Design
from neuropriors.errors import InputError
from neuropriors.results import DETAIL, ON_REQUEST, Result
from neuropriors.theory.removals import removals
from neuropriors.theory.sources import MAX_DIMENSIONS
from neuropriors.theory.suggest import Suggestion, missing_corner, suggest
from neuropriors.theory.verdict import NEGLIGIBLE_SAVING, Prediction, Verdict, mixing

if TYPE_CHECKING:
    from matplotlib.figure import Figure

Row = dict[str, str | float]

# Mixing that is weaker than this, as a share of the strongest, goes unmentioned.
FAINT = 0.05


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Forecast(Result):
    """What the theory says of a design.

    Attributes
    ----------
    verdict : {"modular", "mixed", "undecided"}
        The last if the search met its limits with neither a proof nor a mixed neuron that pays.
    summary : str
        The verdict in a sentence.
    ratio, ratio_bound : float
        1 for a modular design and more for a mixed one; and the most that it can be, if known.
    energy_saving, energy_saving_bound : float
        The share of the best modular code's energy that mixing saves, and the most that it can.
    negligible : bool
        Whether the design is mixed, but no code saves 1%.
    mixing_angle_deg : float
        From the average neuron to its nearest variable.
    mixed_variables : list of list of str
        The variables that share neurons, in sets that share none with each other.
    missing_corner : dict or None
        The absent combination of levels that most favours mixing.
    trials_used, trials_dropped, variables, notes
        How the table was read.
    suggestions, suggestions_exhaustive : optional
        With `suggest`, the conditions to add, and whether every smaller set was ruled out.
    removals, removals_exhaustive, removals_energy_saving : optional
        With ``towards="mixed"``, the conditions to leave out, whether every smaller set was ruled
        out, and what mixing then saves, which is None if no set was found.
    power, power_assumptions : optional
        With `power`, the chance of success for each number of `neurons` and of `trials` a
        condition; and the `design` and `signal` assumed, and the `alternative` to rule out.
    tasks : dict of Forecast, optional
        With `task`, each one's own forecast.

    Examples
    --------
    >>> from neuropriors import predict
    >>> predict(pd.DataFrame({"a": [0, 0, 1], "b": [0, 1, 0]}), ["a", "b"]).missing_corner
    {'a': 1, 'b': 1}
    """

    verdict: Verdict
    summary: str
    ratio: float
    ratio_bound: float | None
    energy_saving: float
    energy_saving_bound: float
    negligible: bool
    mixing_angle_deg: float
    mixed_variables: list[list[str]]
    missing_corner: Row | None
    trials_used: int
    trials_dropped: int
    variables: dict[str, dict[str, Any]]
    notes: list[str]
    suggestions: list[Row] | None = field(default=None, metadata=ON_REQUEST)
    suggestions_exhaustive: bool | None = field(default=None, metadata=ON_REQUEST)
    removals: list[Row] | None = field(default=None, metadata=ON_REQUEST)
    removals_exhaustive: bool | None = field(default=None, metadata=ON_REQUEST)
    removals_energy_saving: float | None = field(default=None, metadata=ON_REQUEST)
    power: list[dict[str, float]] | None = field(default=None, metadata=ON_REQUEST)
    power_assumptions: dict[str, str] | None = field(default=None, metadata=ON_REQUEST)
    tasks: dict[str, "Forecast"] | None = field(default=None, metadata=ON_REQUEST)
    design: Design = field(metadata=DETAIL)
    encoder: Array = field(metadata=DETAIL)  # of the best code found
    suggestion: Suggestion | None = field(default=None, metadata=DETAIL)
    suggested: Design | None = field(default=None, metadata=DETAIL)  # with either change made

    def to_frame(self) -> pd.DataFrame:
        """The verdict and its size, to stack with those of other designs: a row, or one a task."""
        if self.tasks:
            rows = [each.to_frame().assign(task=name) for name, each in self.tasks.items()]
            return pd.concat(rows, ignore_index=True)
        keys = "verdict", "ratio", "energy_saving", "negligible", "mixing_angle_deg", "trials_used"
        return pd.DataFrame([{key: getattr(self, key) for key in keys}])

    def plot(self, path: str | PathLike[str] | None = None) -> "Figure":
        """Draw each pair of variables and any power curves, and save the figure to any `path`."""
        # Matplotlib takes as long to import as all the rest.
        from neuropriors.analysis import figures

        tasks = self.tasks or {"": self}
        verdicts = {name: (each.design, each.verdict) for name, each in tasks.items()}
        power, assumptions = pd.DataFrame(self.power), self.power_assumptions or {}
        return figures.forecast(verdicts, power, assumptions, path)

    def __repr__(self) -> str:
        return (
            f"<Forecast: {self.verdict}, ratio {self.ratio:.3f}, saving {self.energy_saving:.1%}>"
        )


def forecast(design: Design) -> Forecast:
    """Solve for the best code of the design's standardised variables."""
    if (dimensions := design.groups[-1][-1] + 1) > MAX_DIMENSIONS:
        raise InputError(
            f"These variables span {dimensions} dimensions, and the limit is {MAX_DIMENSIONS}. "
            "A categorical variable spans one fewer than its levels, so group some levels."
        )
    found = mixing(design.sources, design.counts, design.groups)
    prediction, witness = found.prediction, found.prediction.witness
    mixed_sets = [] if witness is None else _mixed_sets(design, found.code.encoder, witness)
    negligible = prediction.verdict == "mixed" and found.saving_bound < NEGLIGIBLE_SAVING
    return Forecast(
        verdict=prediction.verdict,
        summary=_summary(prediction, mixed_sets, negligible),
        ratio=prediction.ratio,
        ratio_bound=prediction.ratio_bound if np.isfinite(prediction.ratio_bound) else None,
        energy_saving=found.energy_saving,
        energy_saving_bound=found.saving_bound,
        negligible=negligible,
        mixing_angle_deg=found.angle_deg,
        mixed_variables=mixed_sets,
        missing_corner=None if witness is None else _corner(design, witness),
        trials_used=len(design.rows),
        trials_dropped=design.dropped,
        variables=kinds_of(design),
        notes=list(design.notes),
        design=design,
        encoder=found.code.encoder,
    )


def with_suggestions(found: Forecast) -> Forecast:
    """The forecast, with the fewest conditions to add so that its design becomes modular."""
    design = found.design
    suggestion = suggest(design.codes, design.cells, design.counts)
    cells, suggested = suggestion.cells if suggestion else [], None
    if suggestion and cells:
        added = np.repeat(cells, suggestion.trials, axis=0)
        suggested = design_of_cells(design, np.vstack([design.cells[design.condition], added]))
    return replace(
        found,
        suggestions=[_row(design, enumerate(cell)) for cell in cells],
        suggestions_exhaustive=suggestion is not None and suggestion.is_fewest,
        suggestion=suggestion,
        suggested=suggested,
    )


def with_removals(found: Forecast) -> Forecast:
    """The forecast, with the fewest conditions to leave out for mixing that is not negligible."""
    design = found.design
    removal = removals(design.codes, design.cells, design.counts)
    notes, rows = [], removal.rows or []
    if removal.rows is None:
        notes.append(
            "No removal can make this design mixed by more than a negligible saving: every one "
            "was tried. Add levels, or change how often the conditions occur."
            if removal.is_exhaustive
            else "No removal was found that makes this design mixed by more than a negligible "
            "saving, but there were too many to try them all."
        )
    return replace(
        found,
        notes=[*found.notes, *notes],
        removals=[_row(design, enumerate(design.cells[row])) for row in rows],
        removals_exhaustive=removal.is_exhaustive,
        removals_energy_saving=removal.energy_saving,
        suggested=design.take(~np.isin(design.condition, rows)) if rows else None,
    )


def design_of_cells(design: Design, cells: Array) -> Design:
    """The same variables on other trials (trials x variables, of levels), with every level."""
    pairs = zip(design.variables, cells.T, strict=True)
    variables = tuple(replace(variable, index=index) for variable, index in pairs)
    return Design(variables, np.arange(len(cells)))


def kinds_of(design: Design) -> dict[str, dict[str, Any]]:
    """The JSON key `variables`."""
    return {each.name: {"kind": each.kind, "levels": len(each.levels)} for each in design.variables}


def _summary(prediction: Prediction, mixed_sets: list[list[str]], negligible: bool) -> str:
    """The verdict in a sentence or two."""
    if prediction.verdict == "modular":
        edge = " The design is on the boundary, so a small change could tip it."
        return (
            "Modular: the most efficient code gives each variable its own neurons, "
            f"and mixing saves nothing.{edge if prediction.on_boundary else ''}"
        )
    if prediction.verdict == "undecided":
        return (
            "Undecided: no mixed neuron that saves energy was found, but the search met its "
            "limits before it could prove that there is none. Try fewer variables or levels."
        )
    sets = ", and others for ".join(map(listing, mixed_sets))
    if negligible:
        return f"Mixed, but the saving is negligible: the best code shares neurons for {sets}."
    return f"Mixed: the most efficient code shares neurons for {sets}."


def listing(names: Sequence[str]) -> str:
    """Names in a sentence."""
    return names[0] if len(names) == 1 else f"{', '.join(names[:-1])} and {names[-1]}"


def _row(design: Design, levels: Iterable[tuple[int, int]]) -> Row:
    """Levels as the table has them: 3 and not 3.0, so that they can be written back into it."""
    values = {
        design.variables[i].name: design.variables[i].levels[at : at + 1].tolist()[0]
        for i, at in levels
    }
    return {
        name: int(value) if isinstance(value, float) and value.is_integer() else value
        for name, value in values.items()
    }


def _tuning(design: Design, neurons: Array) -> Array:
    """The length of each neuron's weights from each variable (neurons x variables)."""
    return np.column_stack([np.linalg.norm(neurons[:, group], axis=1) for group in design.groups])


def _mixed_sets(design: Design, encoder: Array, witness: Array) -> list[list[str]]:
    # The witness, faintly, stands in where mixing saves too little to show in the best code.
    tuning = _tuning(design, np.vstack([encoder, 1e-5 * witness]))
    shared = np.triu(tuning.T @ tuning, 1)
    count, labels = connected_components(shared > FAINT * shared.max(), directed=False)
    names = np.array([variable.name for variable in design.variables], dtype=object)
    return [names[labels == i].tolist() for i in range(count) if (labels == i).sum() > 1]


def _corner(design: Design, witness: Array) -> Row:
    """The witness's corner, without the variables that hardly drive it if it is absent anyway."""
    corner = np.array(missing_corner(design.codes, witness))
    tuning = _tuning(design, witness[None])[0]
    for share in FAINT, 1e-9:
        involved = np.flatnonzero(tuning > share * tuning.max())
        if not (design.cells[:, involved] == corner[involved]).all(axis=1).any():
            break
    return _row(design, ((i, corner[i]) for i in involved.tolist()))
