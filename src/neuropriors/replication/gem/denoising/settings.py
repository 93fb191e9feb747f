"""Settings of the denoising autoencoders."""

from collections.abc import Mapping
from typing import Annotated

from pydantic import Field, PositiveFloat, PositiveInt

from neuropriors.replication.core.settings import Slice, TrainedExperiment
from neuropriors.replication.gem.names import ImageName


class Data(Slice):
    images: ImageName
    erased: Annotated[float, Field(ge=0, lt=1)]  # the chance that a pixel is set to 0


class Train(Slice):
    hidden_side: Annotated[int, Field(ge=2)]  # the hidden neurons lie on a square with this side
    gem_genes: PositiveInt
    sgem_genes: PositiveInt
    width: PositiveFloat  # σ of S-GEM's fixed Gaussians
    steps: PositiveInt
    batch: PositiveInt
    lr: PositiveFloat


class Settings(TrainedExperiment):
    data: Data
    train: Train

    def groups(self) -> Mapping[str, Slice]:
        return dict.fromkeys(("direct", "gem", "sgem"), self.train)
