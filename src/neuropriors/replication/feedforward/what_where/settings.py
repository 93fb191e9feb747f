"""What-where's settings."""

from collections.abc import Mapping
from typing import Annotated, Literal

from pydantic import Field, FilePath, PositiveFloat, PositiveInt

from neuropriors.replication.core.settings import Slice, TrainedExperiment
from neuropriors.replication.training.falling_cost import FallingCost

DiagonalCells = Literal[1, 3, 5, 7, 9, 11, 13, 15, 17]


class Data(Slice):
    """The levels of each manipulation. The full grid is always trained too."""

    corner_depths: tuple[Annotated[int, Field(ge=1, le=8)], ...] = Field(min_length=1)
    diagonal_cells: tuple[DiagonalCells, ...] = Field(min_length=1)
    correlated_copies: tuple[Annotated[int, Field(ge=2)], ...] = Field(min_length=1)
    counts: FilePath | None = None  # a user's own distribution; see supplied.py


class Train(FallingCost):
    hidden: PositiveInt


class Minibatch(Slice):
    """The recipe that gives the authors' figure: a constant rate and cost, on shuffled batches."""

    epochs: PositiveInt
    batch: PositiveInt
    lr: PositiveFloat
    energy_cost: PositiveFloat


class Recipes(Slice):
    """Other ways to train, on the full grid and on one without its diagonals."""

    diagonal_cells: DiagonalCells
    steps: PositiveInt
    batches: tuple[PositiveInt, ...]
    constant_lrs: tuple[PositiveFloat, ...]
    minibatch_costs: tuple[PositiveFloat, ...] = Field(min_length=1)


class RecipeTrain(Slice):
    """What the `recipes` group sees: the sweep's recipe, and how to vary it."""

    train: Train
    recipes: Recipes


class MinibatchTrain(Minibatch):
    """What the `minibatch` group sees."""

    hidden: PositiveInt


class MinibatchRecipeTrain(Slice):
    """What the `minibatch-recipes` group sees: the minibatch recipe's rate, and what to vary."""

    hidden: PositiveInt
    lr: PositiveFloat
    recipes: Recipes


class Measure(Slice):
    solved_below: PositiveFloat


class Settings(TrainedExperiment):
    data: Data
    train: Train
    minibatch: Minibatch
    recipes: Recipes
    measure: Measure

    def groups(self) -> Mapping[str, Slice]:
        hidden, recipes = self.train.hidden, self.recipes
        return {
            "minibatch": MinibatchTrain(hidden=hidden, **dict(self.minibatch)),
            "sweep": self.train,
            "variants": self.train,
            "recipes": RecipeTrain(train=self.train, recipes=recipes),
            "minibatch-recipes": MinibatchRecipeTrain(
                hidden=hidden, lr=self.minibatch.lr, recipes=recipes
            ),
        }
