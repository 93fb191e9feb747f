"""What-where's settings."""

from collections.abc import Mapping
from typing import Annotated, Literal

from pydantic import Field, PositiveFloat, PositiveInt

from neuropriors.replication.core.settings import Slice, TrainedExperiment
from neuropriors.replication.training.falling_cost import FallingCost

DiagonalCells = Literal[1, 3, 5, 7, 9, 11, 13, 15, 17]


class Data(Slice):
    """The levels of each manipulation. The full grid is always trained too."""

    corner_depths: tuple[Annotated[int, Field(ge=1, le=8)], ...] = Field(min_length=1)
    diagonal_cells: tuple[DiagonalCells, ...] = Field(min_length=1)
    correlated_copies: tuple[Annotated[int, Field(ge=2)], ...] = Field(min_length=1)


class Train(FallingCost):
    hidden: PositiveInt


class Recipes(Slice):
    """Other ways to minimise the same loss, on the full grid and on one without its diagonals."""

    diagonal_cells: DiagonalCells
    steps: PositiveInt
    batches: tuple[PositiveInt, ...]
    constant_lrs: tuple[PositiveFloat, ...]


class RecipeTrain(Slice):
    """What the `recipes` group sees: the sweep's recipe, and how to vary it."""

    train: Train
    recipes: Recipes


class Measure(Slice):
    solved_below: PositiveFloat


class Settings(TrainedExperiment):
    data: Data
    train: Train
    recipes: Recipes
    measure: Measure

    def groups(self) -> Mapping[str, Slice]:
        recipes = RecipeTrain(train=self.train, recipes=self.recipes)
        return {"sweep": self.train, "variants": self.train, "recipes": recipes}
