"""The range paper's feedforward networks (Section 3), and the settings that they share."""

from typing import Annotated, Any

from pydantic import Field, PositiveFloat

from neuropriors.replication.core.settings import Slice

INDEPENDENT = "independent-0"


class Dependence(Slice):
    """The levels of each manipulation, as in `lattice.py`. The full lattice is trained too."""

    corner_depths: tuple[Annotated[float, Field(gt=0, le=2)], ...] = Field(min_length=1)
    correlated_shares: tuple[Annotated[PositiveFloat, Field(le=10)], ...] = Field(min_length=1)
    correlation: float = Field(ge=0, lt=1)

    def conditions(self) -> dict[str, dict[str, Any]]:
        """Each condition's `manipulation` and `level`, by its name."""
        levels = {
            "independent": (0.0,),
            "corner": self.corner_depths,
            "correlated": self.correlated_shares,
        }
        return {
            f"{manipulation}-{level:g}": {"manipulation": manipulation, "level": float(level)}
            for manipulation in levels
            for level in levels[manipulation]
        }
