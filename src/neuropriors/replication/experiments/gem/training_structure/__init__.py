"""Wiring modularity and class distances during training (gem section E, Figs. S6 and S7)."""

from collections.abc import Mapping
from typing import Annotated, Literal, Self

from pydantic import Field, PositiveFloat, PositiveInt, model_validator

from neuropriors.replication.core.manifest import Analysis, Manifest, Panel, Resources, Score
from neuropriors.replication.core.settings import Slice, TrainedExperiment
from neuropriors.replication.experiments.gem import Data
from neuropriors.replication.experiments.gem import Measure as Solved

# The supplement calls a genome under-parameterised with 3 or 5 genes, and not from 10 up.
FEW_GENES, MANY_GENES = 5, 10

# The authors' code has three ways to draw a GEM's first genes, and no script for this section.
Initialisation = Literal["meta-learning", "wrapper", "mnist-scripts"]


class Train(Slice):
    # Each hidden layer is a square sheet of neurons with this side.
    hidden_sides: tuple[PositiveInt, ...] = Field(min_length=1)
    genes: tuple[PositiveInt, ...]
    initialisations: tuple[Initialisation, ...] = Field(min_length=1)  # of GEM; the first is drawn
    sgem_first_rule: PositiveFloat  # multiplies the rule matrix with which S-GEM starts
    batch: PositiveInt
    lr: PositiveFloat
    small_genes_lr: PositiveFloat  # for the initialisations other than "mnist-scripts"
    snapshots: tuple[PositiveInt, ...]  # batches done; training stops at the last

    @model_validator(mode="after")
    def serves_the_claims(self) -> Self:
        if not (self.genes and min(self.genes) <= FEW_GENES and max(self.genes) >= MANY_GENES):
            raise ValueError(
                f"genes needs a count of at most {FEW_GENES} and one of at least {MANY_GENES}"
            )
        if 1 not in self.snapshots:
            raise ValueError("snapshots must include batch 1, with which the claims compare")
        return self


class Measure(Solved):
    restarts: Annotated[int, Field(ge=2)]  # of Louvain, for direct networks; the others get one
    components: PositiveInt
    distance_images: Annotated[int, Field(ge=20, le=10_000)]


class Settings(TrainedExperiment):
    data: Data
    train: Train
    measure: Measure

    def groups(self) -> Mapping[str, Slice]:
        return dict.fromkeys(["direct", "gem", "sgem"], self.train)


Q = (
    "Newman's Q of Louvain's partition of a 784-100-100-10 network. The supplement does not say "
    "how it treats signs, so the edges are either the absolute weights or the positive ones."
)
BY_GEM = "The same for GEM, by number of genes and under each of the authors' initialisations."
BY_SGEM = "The same for S-GEM, by number of genes."


def distance_panels(letters: str, name: str, pairs: str) -> dict[str, Panel]:
    definition = (
        f"Mean distance between test images of {pairs}, in the top 3 principal components of both "
        "hidden layers, which are refitted at each snapshot. The definition is ours."
    )
    parts = ("", definition, 3.0), (", GEM", BY_GEM, 5.2), (", S-GEM", BY_SGEM, 2.7)
    return {
        f"s7{letter}": Panel(f"{name}-class distance{kind}", caption, DISTANCES, (width, 3.5))
        for letter, (kind, caption, width) in zip(letters, parts, strict=True)
    }


WIRING, DISTANCES = ("modularity", "representation"), ("representation",)

MANIFEST = Manifest(
    data=(".images", "load_images"),
    analyses={
        "wiring": Analysis(modularity="Q for one run, snapshot and restart of Louvain."),
        "activity": Analysis(representation="Accuracy and distances of a run at a snapshot."),
        "z_scored": Analysis(z_scored="The same distances with each neuron z-scored."),
    },
    panels={
        "s6a": Panel("Modularity during training", Q, WIRING, size=(4.0, 5.0)),
        "s6b": Panel("Modularity of GEM", BY_GEM, WIRING, size=(6.8, 5.0)),
        "s6c": Panel("Modularity of S-GEM", BY_SGEM, WIRING, size=(4.0, 5.0)),
        "s6d": Panel(
            "Modularity against accuracy",
            "Each condition's mean Q against its mean test accuracy, snapshot by snapshot.",
            WIRING,
            size=(6.8, 5.0),
        ),
        **distance_panels("abc", "Within", "one class"),
        **distance_panels("def", "Between", "different classes"),
    },
    claim_tables=("modularity", "representation", "z_scored"),
    resources=Resources(mem_mb=2000, minutes=30),
    score=Score("modularity", "q", "modularity Q", ("condition",), "batches == batches.max()"),
)
