"""Wiring modularity and class distances during training (gem section E, Figs. S6 and S7)."""

from collections.abc import Mapping
from typing import Annotated, Self

from pydantic import Field, PositiveFloat, PositiveInt, model_validator

from neuropriors.replication.core.manifest import Analysis, Manifest, Panel, Resources, Score
from neuropriors.replication.core.settings import Slice, TrainedExperiment
from neuropriors.replication.experiments.gem.names import ImageName

# The supplement calls a genome under-parameterised with 3 or 5 genes, and not from 10 up.
FEW_GENES, MANY_GENES = 5, 10


class Data(Slice):
    images: ImageName


class Train(Slice):
    # Each hidden layer is a square sheet of neurons with this side.
    hidden_sides: tuple[PositiveInt, ...] = Field(min_length=1)
    genes: tuple[PositiveInt, ...]
    sgem_first_rule: PositiveFloat  # multiplies the rule matrix with which S-GEM starts
    batch: PositiveInt
    lr: PositiveFloat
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


class Measure(Slice):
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
    "Newman's Q of Louvain's partition of a 784-100-100-10 network, with |W| as the edges. The "
    "definition is ours."
)
GENES = "by number of genes, beside the direct network."
SMALL = (3.6, 3.0)


def distance_panels(ids: tuple[str, str, str], name: str, pairs: str) -> tuple[Panel, ...]:
    definition = (
        f"Mean distance between test images of {pairs}, in the top 3 principal components of both "
        "hidden layers, which are refitted at each snapshot. The definition is ours."
    )
    titles = (
        f"{name}-class distance",
        f"{name}-class distance, GEM",
        f"{name}-class distance, S-GEM",
    )
    captions = definition, f"The same for GEM, {GENES}", f"The same for S-GEM, {GENES}"
    return tuple(
        Panel("gem", *words, ("representation",), SMALL)
        for words in zip(ids, titles, captions, strict=True)
    )


MANIFEST = Manifest(
    analyses=(
        Analysis("wiring", {"modularity": "Q for one run, snapshot and restart of Louvain."}),
        Analysis(
            "activity",
            {
                "representation": "Test accuracy and class distances for one run and snapshot.",
                "z_scored": "The same distances with each neuron z-scored.",
            },
        ),
    ),
    panels=(
        Panel(
            "gem",
            "s6a",
            "Modularity during training",
            f"Left: {Q} Right: the same with the negative weights left out, a second reading of "
            "the supplement, which does not say how it treats signs.",
            ("modularity",),
            size=(6.8, 3.2),
        ),
        Panel("gem", "s6b", "Modularity of GEM", f"Q of GEM {GENES}", ("modularity",), (4.2, 3.2)),
        Panel(
            "gem", "s6c", "Modularity of S-GEM", f"Q of S-GEM {GENES}", ("modularity",), (5.5, 3.2)
        ),
        Panel(
            "gem",
            "s6d",
            "Modularity against accuracy",
            "Each condition's mean Q against its mean test accuracy, snapshot by snapshot.",
            ("modularity", "representation"),
            size=(5.5, 3.2),
        ),
        *distance_panels(("s7a", "s7b", "s7c"), "Within", "one class"),
        *distance_panels(("s7d", "s7e", "s7f"), "Between", "different classes"),
    ),
    claim_tables=("modularity", "representation", "z_scored"),
    resources=Resources(mem_mb=3000, minutes=30),
    score=Score("modularity", "q", "modularity Q", ("condition",), "batches == batches.max()"),
)
