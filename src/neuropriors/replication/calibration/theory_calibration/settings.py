"""Settings of the calibration of the theory's test. Rates are spikes a trial."""

from typing import Annotated, Literal

from pydantic import Field, PositiveFloat, PositiveInt

from neuropriors.replication.core.settings import Experiment, Slice

Several = Annotated[int, Field(ge=2, le=1000)]


class Measure(Slice):
    designs: tuple[Literal["triangle", "band", "full"], ...] = Field(min_length=1)
    experiments: PositiveInt  # of each kind
    neurons: Several
    trials: Several  # a condition
    baseline: PositiveFloat
    modulation: PositiveFloat  # from a neuron's worst condition to its best
    few_neurons: Several
    weak_modulation: PositiveFloat
    power_sizes: tuple[tuple[Several, Several], ...] = Field(min_length=1)  # neurons, trials


class Settings(Experiment):
    measure: Measure
