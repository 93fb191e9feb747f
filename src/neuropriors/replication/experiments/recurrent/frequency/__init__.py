"""Recurrent networks that produce two frequencies (range paper, Fig. 3a-d)."""

from collections.abc import Mapping
from math import pi
from typing import Annotated, Literal, Self, get_args

from pydantic import Field, NonNegativeFloat, PositiveFloat, PositiveInt, model_validator

from neuropriors.errors import InputError
from neuropriors.replication.core.manifest import Analysis, Manifest, Panel, Score
from neuropriors.replication.core.settings import Slice, TrainedExperiment

Kind = Literal["irrational", "rational", "harmonic"]
KINDS: tuple[Kind, ...] = get_args(Kind)


class Data(Slice):
    length: PositiveInt
    time_step: PositiveFloat
    pairs: PositiveInt
    least_gap: NonNegativeFloat
    examples: Annotated[dict[Kind, tuple[PositiveFloat, PositiveFloat]], Field(min_length=3)]

    @property
    def resolution(self) -> float:
        """The frequency of one cycle a sequence, which is the spacing of its spectrum."""
        return 2 * pi / (self.length * self.time_step)

    def objection(self, first: float, second: float) -> str | None:
        """Why the sequence can't carry this pair of frequencies, if it can't."""
        low, high = sorted([first, second])
        if high >= (nyquist := pi / self.time_step):
            return (
                f"{high:g} is not below the Nyquist limit, pi / time_step = {nyquist:.3g}, so it "
                "would pass for a lower frequency. Lower it, or shorten time_step."
            )
        if low < self.resolution:
            return (
                f"{low:g} does not complete a cycle in the sequence, which takes a frequency of "
                f"{self.resolution:.3g}. Raise it, or raise length."
            )
        # Two bins keep the spectral peaks apart, and give the slower pulse train a whole period.
        if high - low < 2 * self.resolution:
            return (
                f"{low:g} and {high:g} are too close for the sequence to resolve: they must differ "
                f"by {2 * self.resolution:.3g}. Move them apart, or raise length."
            )
        return None

    @model_validator(mode="after")
    def check_examples(self) -> Self:
        for kind, pair in self.examples.items():
            if reason := self.objection(*pair):
                raise InputError(f"In the {kind} example, {reason}")
        return self


class Network(Slice):
    neurons: PositiveInt
    steps: PositiveInt
    lr: PositiveFloat
    cooling: Annotated[float, Field(ge=0, le=1)]  # the last share of the run, as lr falls to 0
    clip_norm: PositiveFloat
    error_cost: PositiveFloat
    activity_cost: NonNegativeFloat
    negativity_cost: NonNegativeFloat
    weight_cost: NonNegativeFloat


class Train(Slice):
    linear: Network
    relu: Network


class Measure(Slice):
    window: PositiveFloat
    solved_below: PositiveFloat


class Settings(TrainedExperiment):
    data: Data
    train: Train
    measure: Measure

    def groups(self) -> Mapping[str, Slice]:
        return dict(self.train)

    @model_validator(mode="after")
    def check_window(self) -> Self:
        bin_width = self.data.resolution
        if not bin_width / 2 <= self.measure.window < bin_width:
            raise InputError(
                f"measure.window must be from {bin_width / 2:.3g} to below {bin_width:.3g}, half "
                "to one bin of this sequence's spectrum. A narrower window can miss every bin, and "
                "with a wider one two frequencies can share a bin."
            )
        return self


EXAMPLE_TABLES = "scores", "neurons", "traces", "spectra"

MANIFEST = Manifest(
    analyses={
        "pairs": Analysis(
            pairs="Each pair of frequencies, with the theory's exact ratio.",
            authors="The authors' mean score for each network and kind of pair, quoted.",
            groups=(),
        ),
        "scores": Analysis(
            scores="Each run's error and modularity, beside its pair's exact ratio.",
            neurons="Each neuron's amplitude at its network's two frequencies.",
            traces="The activity of each run's most mixed neuron at each time.",
            spectra="That neuron's amplitude at each frequency.",
        ),
    },
    panels={
        "fig3a": Panel(
            "Pairs of frequencies and their joint ranges",
            "An irrational pair comes to fill its square. A rational pair traces a closed curve "
            "that comes near enough to every corner, and a harmonic pair one that does not. Mixing "
            "saves energy when the exact ratio exceeds 1.",
            ("pairs",),
            size=(5.4, 4.6),
        ),
        "fig3b": Panel(
            "Linear RNNs",
            "For each pair of panel a: the most mixed active neuron, its spectrum with the two "
            "target frequencies marked, and every neuron's amplitude at those two. Neurons of a "
            "modular network lie on the axes.",
            EXAMPLE_TABLES,
            size=(5.4, 4.6),
        ),
        "fig3c": Panel(
            "ReLU RNNs on the mixing task",
            "As panel b, for ReLU networks that are given pulses at half the sum and half the "
            "difference of the two frequencies that they must produce.",
            EXAMPLE_TABLES,
            size=(5.4, 4.6),
        ),
        "fig3d": Panel(
            "Modularity by kind of pair",
            "Each neuron's share of its spectrum at the two frequencies (Eq. 116), aggregated by "
            "Eq. 108 (top) and as the authors did (bottom): a ratio of sums over all neurons, "
            "nearly silent ones included. Diamonds are read from the authors' figure.",
            ("scores", "authors"),
            size=(5.4, 4.6),
        ),
    },
    claim_tables=("scores",),
    score=Score("scores", "score", "modularity", by=("network", "kind"), where="not example"),
)
