"""Settings of the structure of networks during training."""

from collections.abc import Mapping
from typing import Annotated, Self

from pydantic import Field, PositiveFloat, PositiveInt, model_validator

from neuropriors.replication.core.settings import Slice, TrainedExperiment
from neuropriors.replication.gem.names import ImageName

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
