"""Linear autoencoders that gradient descent trains, as a check of the range theorem."""

from typing import Annotated

from pydantic import Field, PositiveFloat, PositiveInt

from neuropriors.replication.core.manifest import Analysis, Manifest, Panel, Score
from neuropriors.replication.core.settings import Slice, TrainedExperiment


class Data(Slice):
    designs_of_each_verdict: PositiveInt
    near_boundary_below: Annotated[float, Field(gt=1, le=2)]  # a ratio


class Train(Slice):
    neurons: Annotated[int, Field(ge=4)]
    weight_cost: PositiveFloat
    steps: Annotated[int, Field(ge=10)]
    lr: PositiveFloat
    last_lr: PositiveFloat
    revivals: Annotated[int, Field(ge=0, le=9)]
    revived_size: PositiveFloat


class Measure(Slice):
    solved_within: PositiveFloat  # of the exact energy, relatively, for a run to have converged


class Settings(TrainedExperiment):
    data: Data
    train: Train
    measure: Measure


MANIFEST = Manifest(
    analyses={
        "networks": Analysis(
            networks="One trained network's energy and verdict, beside the exact ones.",
            grids="One point of a data set of Fig 1, with that set's F and verdict.",
            neurons="One neuron of a trained or exact code for a data set of Fig 1.",
        )
    },
    panels={
        "fig1a": Panel(
            "Three grids",
            "A 5 × 5 grid with cells cut from one corner. The best code is modular when the hull "
            "of the data holds the ellipse, so that some point reaches every critical line. The "
            "middle set is the top one with one point put back.",
            ("grids",),
            size=(2.5, 6.4),
        ),
        "fig1b": Panel(
            "The most mixed neuron",
            "Activity of the trained neuron whose weights lie farthest from an axis, among those "
            "with at least a twentieth of the longest weight vector. Dots are the training data. "
            "In the white region the neuron would be negative.",
            ("grids", "neurons"),
            size=(2.6, 6.4),
        ),
        "fig1c": Panel(
            "Input weights, trained and exact",
            "Every neuron's input weights. Neurons that share a direction act as one neuron whose "
            "squared length is the sum of theirs, so each trained neuron is shorter.",
            ("neurons",),
            size=(4.2, 6.4),
        ),
        "x1": Panel(
            "Trained against exact mixing",
            "Networks that know nothing of the theory, on random discrete designs of 2 to 4 "
            "sources. Left: the angle from a neuron to its nearest axis, averaged by squared "
            "length. Where several codes tie in energy, their angles can differ. Right: the share "
            "of the best modular energy that is saved, for mixed designs.",
            ("networks",),
            size=(6.0, 3.1),
        ),
    },
    claim_tables=("networks",),
    score=Score("networks", "angle_deg", "angle from the nearest axis (°)", by=("exact_verdict",)),
)
