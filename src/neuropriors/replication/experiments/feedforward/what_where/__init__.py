"""What and where (range paper, Section 3 and App. F)."""

from collections.abc import Mapping
from typing import Annotated, Literal

from pydantic import Field, FilePath, PositiveFloat, PositiveInt

from neuropriors.replication.core.manifest import Analysis, Manifest, Panel, Score
from neuropriors.replication.core.settings import Slice, TrainedExperiment
from neuropriors.replication.training.schedules import FallingCost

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
    minibatch_solved_below: PositiveFloat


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


MANIFEST = Manifest(
    analyses={
        "distributions": Analysis(
            distributions="How often each stimulus occurs in each condition.",
            inputs="The pixels of nine images from each set of shapes.",
            authors="The authors' mean scores in each condition, quoted.",
            groups=(),
        ),
        "minibatch": Analysis(
            minibatch_scores="Each minibatch run's error, energy and linear CInfoM.",
            energy_terms="Their energy's three terms, beside the authors' saved networks'.",
            groups=("minibatch",),
        ),
        "scores": Analysis(
            scores="Each full-batch run's error, energy and linear CInfoM.", groups=("sweep",)
        ),
        "variants": Analysis(
            variants="Each run's error and scores, with and without the constraints.",
            variant_maps="The first seed's weights and tuning, for every neuron.",
            rotations="Each variant run's score after random rotations of its neurons.",
            one_hot_neurons="As neurons, for constrained networks with one-hot outputs.",
            groups=("variants",),
            module="measure_neurons",
        ),
        "minibatch_tuning": Analysis(
            minibatch_neurons="As neurons, for the minibatch runs.",
            minibatch_neuron_maps="As neuron_maps, for the minibatch runs.",
            groups=("minibatch",),
            module="measure_neurons",
        ),
        "tuning": Analysis(
            neurons="How well a bias-free ReLU describes each active full-batch neuron.",
            neuron_maps="Example neurons' weights and tuning, and the theory's tuning.",
            groups=("sweep",),
            module="measure_neurons",
        ),
        "recipes": Analysis(
            recipes="Each run's energy and score, for each batch size and schedule.",
            minibatch_recipes="The minibatch recipe's loss and score, by batch and cost.",
            groups=("recipes", "minibatch-recipes"),
        ),
    },
    panels={
        "fig2a": Panel(
            "Three ways to make what and where dependent",
            "A middle level and the strongest level of each manipulation. Only the corner cut "
            "takes a large piece out of the joint range.",
            ("distributions",),
            size=(4.0, 3.0),
        ),
        "fig2b": Panel(
            "Modularity of what-where networks",
            "Linear CInfoM of the 25 hidden neurons against the dependence of the sources. Left: "
            "the paper's score, which falls with correlation even for a modular code. Right: a "
            "score that conditions on the other source. Diamonds are the authors' networks. Solid "
            "lines use minibatches and an energy cost of 0.5: the cost is inferred from their "
            "saved networks, and the batch size is our guess. Dashed lines are the networks of "
            "least energy that we find, with the full batch and a cost that falls to the paper's "
            "0.01.",
            ("minibatch_scores", "scores", "authors"),
            size=(7.0, 3.0),
        ),
        "fig5f": Panel(
            "Mixed tuning after a corner cut",
            "Top: after the deepest cut, with the minibatch recipe, the most mixed neuron that "
            "prefers each corner of the grid. Bottom: the tuning of least energy that has the same "
            "linear component, which is a bias-free ReLU. R² is the share of the neuron's variance "
            "that it explains.",
            ("minibatch_neurons", "minibatch_neuron_maps"),
            size=(4.8, 3.1),
            module="panels_neurons",
        ),
        "fig8b": Panel(
            "Half-plane neurons",
            "Input weights and tuning on independent sources, with the minibatch recipe. For each "
            "half of each source, the most active of the neurons that it describes best. R² is the "
            "share of the neuron's variance that a bias-free ReLU of that source explains.",
            ("minibatch_neurons", "minibatch_neuron_maps"),
            size=(5.2, 3.3),
            module="panels_neurons",
        ),
        "fig9": Panel(
            "What-where inputs",
            "Each of the nine shapes at one of the nine places; the task has all 81 pairs. The "
            "paper doesn't list its letters, so these are ours.",
            ("inputs",),
            size=(8.0, 2.4),
            settings=(),
            module="panels_neurons",
        ),
        "fig10": Panel(
            "What-where networks without the constraints",
            "Input weights and tuning of all hidden neurons, with no ReLU and no energy cost.",
            ("variants", "variant_maps"),
            size=(9.0, 6.3),
            module="panels_neurons",
        ),
        "fig11": Panel(
            "What-where networks with the constraints",
            "Input weights and tuning of all hidden neurons, with a ReLU and the energy cost. A "
            "modular neuron's tuning is horizontal stripes (what) or vertical ones (where).",
            ("variants", "variant_maps"),
            size=(9.0, 6.3),
            module="panels_neurons",
        ),
        "x5": Panel(
            "What-where modularity depends on the cost and the optimiser",
            "Our networks under each batch size, schedule and energy cost. The first two columns "
            "give each run's score against how far it ends from the best modular network: in "
            "energy at the paper's cost, and in loss for the minibatch recipe, whose cost varies. "
            "The last two give the score and the number of active neurons. The cost of 0.5 is "
            "inferred from the authors' saved networks.",
            ("recipes", "minibatch_recipes", "authors"),
            size=(11.0, 6.4),
        ),
        "fig12": Panel(
            "What-where training distributions",
            "Every level of each manipulation, from independent sources on the left.",
            ("distributions",),
            size=(10.5, 4.1),
        ),
    },
    claim_tables=(
        "minibatch_scores",
        "scores",
        "minibatch_neurons",
        "neurons",
        "variants",
        "rotations",
        "one_hot_neurons",
    ),
    score=Score("scores", "conditional_score", "linear CInfoM", by=("manipulation",)),
)
