"""What the theory says of a design, in terms of the user's own variables and levels."""

from dataclasses import dataclass

import numpy as np
from scipy.sparse.csgraph import connected_components

from neuropriors.arrays import Array
from neuropriors.errors import InputError
from neuropriors.io.design import Design
from neuropriors.theory.sources import MAX_DIMENSIONS
from neuropriors.theory.suggest import missing_corner
from neuropriors.theory.verdict import Verdict, mixing

NEGLIGIBLE_SAVING = 0.01
# Mixing that is weaker than this, as a share of the strongest, goes unmentioned.
FAINT = 0.05


@dataclass(frozen=True)
class Forecast:
    verdict: Verdict
    ratio: float
    ratio_bound: float
    on_boundary: bool
    energy_saving: float
    saving_bound: float
    mixing_angle_deg: float
    mixed_sets: list[list[str]]
    """The names of the variables that share neurons, in sets that share none with each other."""
    corner: dict[int, int]
    """The absent combination that most favours mixing: a level for some variables, by position."""

    @property
    def is_negligible(self) -> bool:
        """Whether the design is mixed, but no code can gain much by it."""
        return self.verdict == "mixed" and self.saving_bound < NEGLIGIBLE_SAVING


def forecast(design: Design) -> Forecast:
    """Solve for the best code of the design's standardised variables."""
    if (dimensions := design.groups[-1][-1] + 1) > MAX_DIMENSIONS:
        raise InputError(
            f"These variables span {dimensions} dimensions, and the limit is {MAX_DIMENSIONS}. "
            "A categorical variable spans one fewer than its levels, so group some levels."
        )
    found = mixing(design.sources, design.counts, design.groups)
    prediction, witness = found.prediction, found.prediction.witness
    return Forecast(
        verdict=prediction.verdict,
        ratio=prediction.ratio,
        ratio_bound=prediction.ratio_bound,
        on_boundary=prediction.on_boundary,
        energy_saving=found.energy_saving,
        saving_bound=found.saving_bound,
        mixing_angle_deg=found.angle_deg,
        mixed_sets=[] if witness is None else _mixed_sets(design, found.code.encoder, witness),
        corner={} if witness is None else _corner(design, witness),
    )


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


def _corner(design: Design, witness: Array) -> dict[int, int]:
    """The witness's corner, without the variables that hardly drive it if it is absent anyway."""
    corner = np.array(missing_corner(design.codes, witness))
    tuning = _tuning(design, witness[None])[0]
    for share in FAINT, 1e-9:
        involved = np.flatnonzero(tuning > share * tuning.max())
        if not (design.cells[:, involved] == corner[involved]).all(axis=1).any():
            break
    return {int(i): int(corner[i]) for i in involved}
