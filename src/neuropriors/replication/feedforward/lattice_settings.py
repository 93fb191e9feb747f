"""The settings that both autoencoders use to make lattice sources dependent."""

from typing import Annotated

from pydantic import Field, PositiveFloat

from neuropriors.replication.core.settings import Slice

INDEPENDENT = "independent-0"


class Dependence(Slice):
    """The levels of each manipulation, as in `lattice.py`. The full lattice is trained too."""

    corner_depths: tuple[Annotated[float, Field(gt=0, le=2)], ...] = Field(min_length=1)
    correlated_shares: tuple[Annotated[PositiveFloat, Field(le=10)], ...] = Field(min_length=1)
    correlation: float = Field(ge=0, lt=1)

    def conditions(self) -> dict[str, float]:
        """Each condition's name, which is `manipulation-level`, and its level."""
        return (
            {INDEPENDENT: 0.0}
            | {f"corner-{depth:g}": depth for depth in self.corner_depths}
            | {f"correlated-{share:g}": share for share in self.correlated_shares}
        )
