"""Does a first layer learned on one task serve another (section B, Fig. S2c-e)?"""

from collections.abc import Mapping
from typing import Annotated, Self

from pydantic import Field, PositiveFloat, PositiveInt, model_validator

from neuropriors.replication.core.manifest import Analysis, Manifest, Panel, Resources, Score
from neuropriors.replication.core.settings import Slice, TrainedExperiment
from neuropriors.replication.experiments.gem import ImageName, Measure

# The seven arms of Fig. S2, in its order.
ARMS = {
    "mlp-transfer": "MLP, transferred",
    "untrained-evolution": "untrained S-GEM, evolutionary",
    "untrained-learning": "untrained S-GEM, learning",
    "sgem-evolution": "S-GEM, evolutionary transfer",
    "sgem-learning": "S-GEM, learning transfer",
    "sgem-direct": "S-GEM, trained on this task",
    "mlp-direct": "MLP, trained on this task",
}

MODEL_OF = {arm: arm.partition("-")[0] for arm in ARMS}

# The digits are MNIST, and the shapes Fashion-MNIST or its stand-in.
OTHER_TASK = {"digits": "shapes", "shapes": "digits"}

Rates = Annotated[tuple[PositiveFloat, ...], Field(min_length=1)]


class Data(Slice):
    digits: ImageName
    shapes: ImageName
    validation: PositiveInt  # images held out of each training set


class Stopping(Slice):
    """The authors' rule: stop after `patience` checks in a row below the best."""

    most_steps: PositiveInt
    check_every: PositiveInt
    check_images: PositiveInt
    patience: PositiveInt

    @model_validator(mode="after")
    def has_a_check(self) -> Self:
        if self.check_every > self.most_steps:
            raise ValueError("check_every must not exceed most_steps.")
        return self


class Authors(Slice):
    """The learning rates of the authors' public scripts."""

    source_lr: PositiveFloat
    mlp_readout_lr: PositiveFloat
    evolution_lr: PositiveFloat
    learning_lr: PositiveFloat


class Controlled(Slice):
    """The rates that each model chooses from, and the readout's fit."""

    mlp_lrs: Rates
    sgem_lrs: Rates
    readout_penalty: PositiveFloat  # the prior precision of a weight on whitened features
    readout_iterations: PositiveInt  # L-BFGS gives up after so many


class Train(Slice):
    hidden_side: PositiveInt  # the hidden neurons lie on a square with this side
    genes: PositiveInt
    batch: PositiveInt
    stopping: Stopping
    authors: Authors
    controlled: Controlled


class MoreGenes(Slice):
    """What the second reading of the gene count sees."""

    train: Train
    genes: PositiveInt


class Settings(TrainedExperiment):
    data: Data
    train: Train
    measure: Measure
    more_genes: PositiveInt

    def groups(self) -> Mapping[str, Slice]:
        """Each group trains one model on one task."""
        more = MoreGenes(train=self.train, genes=self.more_genes)
        models: dict[str, Slice] = {"mlp": self.train, "sgem": self.train, "more-genes": more}
        return {f"{model}-from-{task}": models[model] for model in models for task in OTHER_TASK}


def accuracy_panel(title: str) -> Panel:
    caption = (
        "Accuracy of the seven arms under the public scripts' protocol and score, which is the "
        "best check during training. The supplement does not give S-GEM's genes, so two counts are "
        "drawn. Bars mark the other score: the final network's accuracy on the whole test set."
    )
    return Panel(title, caption, ("scores", "more_genes"), size=(8.6, 3.1))


MANIFEST = Manifest(
    analyses={
        "measure": Analysis(
            scores="One arm's test accuracy and live units, for a protocol, task and seed.",
            tuning="One learning rate that the controlled protocol tried for a run.",
            groups=("mlp-from-*", "sgem-from-*"),
        ),
        "more_genes": Analysis(
            more_genes="The same scores of S-GEM's arms, with more genes.",
            groups=("more-genes-from-*",),
        ),
    },
    panels={
        "s2c": Panel(
            "Transfer protocols",
            "After the first task the first layer is frozen, and only a readout learns the second: "
            "the MLP's own, a new dense one, or the genes of S-GEM's output neurons.",
            tables=(),
            size=(3.5, 3.1),
        ),
        "s2d": accuracy_panel("Transfer to digits"),
        "s2e": accuracy_panel("Transfer from digits"),
        "x9": Panel(
            "Transfer, controlled",
            "The seven arms with ReLUs in both models, learning rates chosen on validation images "
            "and readouts fitted to convergence; and how many hidden units each rate leaves alive.",
            ("scores", "tuning"),
            size=(10.0, 3.6),
        ),
    },
    claim_tables=("scores", "more_genes"),
    resources=Resources(mem_mb=2000, minutes=30),
    score=Score("scores", "accuracy", "test accuracy", ("condition",), "protocol == 'controlled'"),
)
