"""How noise and sampling bias measures of subspace alignment (range paper, App. I)."""

from typing import Annotated

from pydantic import Field, PositiveFloat

from neuropriors.replication.core.manifest import Analysis, Manifest, Panel, Resources, Score
from neuropriors.replication.core.settings import Experiment, Slice


class Measure(Slice):
    neurons: Annotated[int, Field(ge=4)]
    noise_variance: PositiveFloat
    draws: Annotated[int, Field(ge=2)]
    item_counts: tuple[Annotated[int, Field(ge=3)], ...] = Field(min_length=1)
    additive_draws: Annotated[int, Field(ge=1)]


class Settings(Experiment):
    measure: Measure


MANIFEST = Manifest(
    analyses={
        "estimates": Analysis(
            noisy_planes="The principal angles and subspace correlation of two planes, "
            "in one draw of noise.",
            additive_codes="The error with which each method recovers one noise-free code "
            "for two items drawn without replacement.",
            groups=(),
        )
    },
    panels={
        "fig13": Panel(
            "Noise pulls two equal principal angles apart",
            "Both principal angles between two planes are 72 degrees. Sorting the noisy estimates "
            "puts the first too low and the second too high.",
            ("noisy_planes",),
            size=(4.2, 3.0),
        ),
        "fig14": Panel(
            "Near 90 degrees noise lowers the angles; it also shrinks the correlation",
            "Left: both principal angles are 85 degrees, and the bound at 90 pushes the estimates "
            "down. Right: the subspace correlation (Eq. 118) is unbiased for orthogonal planes, "
            "but elsewhere noise draws it towards 0.",
            ("noisy_planes",),
            size=(7.2, 3.0),
        ),
    },
    claim_tables=("noisy_planes", "additive_codes"),
    resources=Resources(mem_mb=500, minutes=2),
    score=Score("noisy_planes", "mean_angle", "estimated angle (°)", by=("angle",)),
)
