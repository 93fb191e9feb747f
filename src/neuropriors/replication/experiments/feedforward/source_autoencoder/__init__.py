"""The nonlinear autoencoder of three sources (range paper, Section 3 and App. G.1)."""

from collections.abc import Mapping

from pydantic import Field, FilePath, NonNegativeFloat, NonNegativeInt, PositiveFloat, PositiveInt

from neuropriors.replication.core.manifest import Analysis, Manifest, Panel, Resources, Score
from neuropriors.replication.core.settings import Slice, TrainedExperiment
from neuropriors.replication.experiments.feedforward import Dependence


class Data(Dependence):
    levels: int = Field(ge=3)
    counts: FilePath | None = None  # a user's own distribution; see supplied.py


class Train(Slice):
    hidden: PositiveInt
    latents: PositiveInt
    initial_scale: PositiveFloat
    batch: PositiveInt
    steps: PositiveInt
    warm_up: NonNegativeInt
    lr: PositiveFloat
    reconstruction_cost: PositiveFloat
    activity_cost: NonNegativeFloat
    negativity_cost: NonNegativeFloat
    weight_cost: NonNegativeFloat


class Measure(Slice):
    solved_below: PositiveFloat
    neighbours: PositiveInt
    noise: PositiveFloat


class Settings(TrainedExperiment):
    data: Data
    train: Train
    larger_starts: tuple[PositiveFloat, ...]  # other values of `train.initial_scale`
    measure: Measure

    def groups(self) -> Mapping[str, Slice]:
        changes = {
            "sweep": {},
            "unconstrained": {"activity_cost": 0.0, "negativity_cost": 0.0, "weight_cost": 0.0},
        } | {
            f"start-{scale:g}".replace(".", "_"): {"initial_scale": scale}
            for scale in self.larger_starts
        }
        return {group: self.train.model_copy(update=own) for group, own in changes.items()}


MANIFEST = Manifest(
    analyses={
        "sweep": Analysis(
            scores="Each run's reconstruction error, loss and CInfoM.",
            latents="Each latent's best fit by a ReLU of one source, if independent.",
            tuning="The latents of the independent run of least loss, by best source.",
            authors="The authors' mean scores, quoted.",
            groups=("sweep",),
        ),
        "unconstrained": Analysis(
            unconstrained="As scores, for runs that only reconstruct independent sources.",
            unconstrained_latents="As latents, for those runs.",
            groups=("unconstrained",),
        ),
        "starts": Analysis(
            starts="As scores, for runs that start from larger weights.",
            start_latents="As latents, for those runs.",
            start_tuning="As tuning, for each larger start.",
            groups=("start-*",),
        ),
    },
    panels={
        "fig2c": Panel(
            "Modularity of the source autoencoder",
            "Left: CInfoM of the six latents against the dependence of the three sources, from "
            "small initial weights like the authors'. Their correlated sets are drawn at the "
            "multiinformation that they have, which is far less than their figure shows. Middle: "
            "three conditions, from larger initial weights too. Right: each latent against the "
            "source that describes it best, in the network of least loss from each start; a band "
            "spans the other sources.",
            ("scores", "unconstrained", "tuning", "authors", "starts", "start_tuning"),
            size=(11.0, 3.0),
        )
    },
    claim_tables=(
        "scores",
        "latents",
        "unconstrained",
        "unconstrained_latents",
        "starts",
        "start_latents",
    ),
    resources=Resources(minutes=60),
    score=Score("scores", "cinfom", "CInfoM", by=("manipulation",)),
)
