"""Remembering a sequence, after Xie et al. (range paper, Section 5 and App. J.1)."""

from collections.abc import Mapping

from pydantic import Field, PositiveFloat, PositiveInt

from neuropriors.replication.core.manifest import Analysis, Manifest, Panel, Resources, Score
from neuropriors.replication.core.settings import Slice, TrainedExperiment
from neuropriors.replication.experiments.memory import Solver, Tolerances

# The files that Xie et al. deposited (doi.org/10.5281/zenodo.5739376), and where in data_dir.
MONKEYS = {"M1_len3.mat": "monkey 1", "M2_len2.mat": "monkey 2"}
DEPOSIT_FOLDERS = "", "neurondata/", "matlab_data/neurondata/", "*/matlab_data/neurondata/"
MONKEYS_SIZE_RATIO = 1.16  # quoted from App. I.4


class Sweep(Solver):
    """`weight_cost` is the reference, which every panel but x6 shows."""

    other_weight_costs: tuple[PositiveFloat, ...]


class Authors(Slice):
    """The authors' own loss, in which every term is a sum, and the two ways we minimise it."""

    neurons: int = Field(ge=2)
    activity_weight: PositiveFloat
    weights_weight: PositiveFloat
    fit_weight: PositiveFloat
    negativity_weight: PositiveFloat
    ridge: PositiveFloat
    free_error: PositiveFloat
    rounds: PositiveInt
    steps: PositiveInt
    lr: PositiveFloat


class Train(Slice):
    sweep: Sweep
    authors: Authors
    with_authors_loss: bool  # only x6 shows those runs


class Settings(TrainedExperiment):
    train: Train
    measure: Tolerances

    def groups(self) -> Mapping[str, Slice]:
        authors = {"authors": self.train.authors} if self.train.with_authors_loss else {}
        return {"sweep": self.train.sweep, **authors}


MANIFEST = Manifest(
    analyses={
        "sweep": Analysis(
            runs="Each run's convergence, and the geometry of its delay activity.",
            tuning="Each neuron's tuning to the two memories, at the reference weight cost.",
            projections="Each item's code in each memory, projected on each subspace.",
            groups=("sweep",),
        ),
        "cross_tuning": Analysis(
            cross_tuning="How strongly each run's neurons are tuned to their weaker memory."
        ),
        "authors": Analysis(
            authors_loss="Each run on the authors' own loss, by the solver or by Adam.",
            groups=("authors",),
        ),
        "recordings": Analysis(
            recorded="Each recording's subspace correlation; empty without recordings.",
            recorded_tuning="Each recorded neuron's tuning to the two memories.",
            groups=(),
            files=("sequence-memory.*", *(f + name for f in DEPOSIT_FOLDERS for name in MONKEYS)),
        ),
    },
    panels={
        "fig4a": Panel(
            "The sequence task of Xie et al.",
            "Two of six locations are shown in turn, and are reported in order after a delay.",
            (),
            size=(4.4, 2.0),
        ),
        "fig4b": Panel(
            "Alignment of two remembered locations",
            "Subspace correlation in the delay, for networks of least energy under each sampling "
            "and item code, and for any recordings. Zero means orthogonal.",
            ("runs", "recorded"),
            size=(4.4, 3.0),
        ),
        "fig5e": Panel(
            "Tuning to both memories",
            "A neuron on an axis is tuned to one memory; a neuron off the axes is linearly mixed.",
            ("tuning", "recorded_tuning"),
            size=(4.8, 3.0),
        ),
        "fig15": Panel(
            "Each memory in each subspace",
            "If the subspaces are orthogonal, each memory falls on the origin of the other's.",
            ("projections", "runs"),
            size=(5.0, 3.4),
        ),
        "x6": Panel(
            "When the sequence model aligns",
            "Subspace correlation, cross-tuning, size ratio and energy of every run, against the "
            "weight cost. Right: the authors' own loss, solved, and left unconverged by our Adam.",
            ("runs", "cross_tuning", "authors_loss"),
            size=(9.0, 7.8),
        ),
    },
    claim_tables=("runs", "cross_tuning", "recorded", "cued-memory/runs"),
    resources=Resources(cpu_only=True),
    score=Score("runs", "correlation", "subspace correlation", ("code", "sampling"), "reference"),
)
