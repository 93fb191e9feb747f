"""The quantised-latent autoencoder of images (range paper, Section 3 and App. G.2)."""

from collections.abc import Mapping
from typing import Literal, Self

from pydantic import Field, NonNegativeFloat, PositiveFloat, PositiveInt, model_validator

from neuropriors.replication.core.manifest import Analysis, Manifest, Panel, Resources, Score
from neuropriors.replication.core.settings import Slice, TrainedExperiment
from neuropriors.replication.experiments.feedforward import Dependence


class Data(Dependence):
    images: Literal["room", "isaac3d"]
    image_size: int = Field(ge=4, le=256)

    @model_validator(mode="after")
    def isaac3d_has_one_size(self) -> Self:
        if self.images == "isaac3d" and self.image_size != 128:
            raise ValueError("Isaac3D's images are 128 pixels wide, so set image_size to 128.")
        return self


class Train(Slice):
    """With `widths`, the authors' convolutional model. With none, perceptrons."""

    widths: tuple[PositiveInt, ...]
    blocks: PositiveInt
    style_width: PositiveInt
    clip_value: PositiveFloat
    components: PositiveInt
    hidden: PositiveInt
    latents: PositiveInt
    levels: int = Field(ge=2)
    batch: PositiveInt
    steps: PositiveInt
    lr: PositiveFloat
    schedule: Literal["constant", "cosine", "plateau"]
    weight_decay: NonNegativeFloat

    def group(self, condition: str) -> str:
        """Convolutions gain nothing from stacking, so each of their conditions is a group."""
        return condition.replace(".", "_") if self.widths else "all"


class Measure(Slice):
    solved_below: PositiveFloat


class Settings(TrainedExperiment):
    data: Data
    train: Train
    measure: Measure

    def groups(self) -> Mapping[str, Slice]:
        return {self.train.group(condition): self.train for condition in self.data.conditions()}

    @model_validator(mode="after")
    def stages_fit_the_image(self) -> Self:
        shrinkage = 2 ** len(self.train.widths)
        if self.data.image_size % shrinkage or self.data.image_size == shrinkage:
            raise ValueError(
                f"each of the {len(self.train.widths)} train.widths halves the image, so "
                f"data.image_size must be {2 * shrinkage} or a larger multiple of {shrinkage}."
            )
        return self


MANIFEST = Manifest(
    analyses={
        "scores": Analysis(
            scores="Each run's reconstruction error and discrete CInfoM.",
            factors="How well each factor is read from a run's latents and reconstructions.",
            pixels="Sample images and the first independent run's reconstructions of them.",
            authors="The authors' mean scores on Isaac3D, quoted.",
            skips=("weights",),
        )
    },
    panels={
        "fig2d": Panel(
            "Modularity of QLAE on images",
            "Left: discrete CInfoM of the eight quantised latents against the dependence of the "
            "four factors. Right: images that vary one factor a row, and their reconstructions. "
            "Only the gpu preset trains the authors' model on Isaac3D; the others train "
            "perceptrons on a rendered stand-in. The authors' correlated sets are drawn at "
            "the multiinformation that they have, which is far less than their figure shows.",
            ("scores", "factors", "pixels", "authors"),
            size=(11.0, 2.9),
        )
    },
    claim_tables=("scores",),
    resources=Resources(mem_mb=2000, minutes=240),  # for one full-size run on a GPU
    score=Score("scores", "cinfom", "discrete CInfoM", by=("manipulation",)),
)
