"""The nonlinear autoencoder of three sources (range paper, Section 3 and App. G.1)."""

from collections.abc import Mapping

from pydantic import Field, FilePath, NonNegativeFloat, NonNegativeInt, PositiveFloat, PositiveInt

from neuropriors.replication.core.manifest import Analysis, Manifest, Panel, Resources, Score
from neuropriors.replication.core.settings import Slice, TrainedExperiment
from neuropriors.replication.experiments.feedforward.lattice_settings import Dependence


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
    measure: Measure

    def groups(self) -> Mapping[str, Slice]:
        no_costs = dict.fromkeys(["activity_cost", "negativity_cost", "weight_cost"], 0.0)
        return {"sweep": self.train, "unconstrained": self.train.model_copy(update=no_costs)}


MANIFEST = Manifest(
    analyses=(
        Analysis(
            "sweep",
            {
                "scores": "Each run's reconstruction error, loss and CInfoM.",
                "latents": "Each latent's best fit by a ReLU of one source, if independent.",
                "tuning": "The first independent run's latents, each against its best source.",
                "authors": "The authors' mean scores, quoted.",
            },
            groups=("sweep",),
        ),
        Analysis(
            "unconstrained",
            {
                "unconstrained": "As scores, for runs that only reconstruct independent sources.",
                "unconstrained_latents": "As latents, for those runs.",
            },
            groups=("unconstrained",),
        ),
    ),
    panels=(
        Panel(
            "range",
            "fig2c",
            "Modularity of the source autoencoder",
            "Left: CInfoM of the six latents against the dependence of the three sources. The "
            "authors' values leave out runs with a high error; ours keep every run. Right: each "
            "latent of one network against the source that describes it best.",
            ("scores", "unconstrained", "tuning", "authors"),
            size=(5.4, 3.5),
        ),
    ),
    claim_tables=("scores", "latents", "unconstrained", "unconstrained_latents"),
    resources=Resources(minutes=60),
    score=Score("scores", "cinfom", "CInfoM", by=("manipulation",)),
)
