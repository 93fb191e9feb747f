"""Settings of the metric calibration. Rates are spikes a trial."""

from typing import Annotated

from pydantic import Field, PositiveFloat, PositiveInt

from neuropriors.replication.core.settings import Experiment, Slice

Repeats = Annotated[int, Field(ge=2)]


class Measure(Slice):
    levels: Annotated[int, Field(ge=3)]  # of each of the two variables
    neurons: PositiveInt
    populations: PositiveInt  # of each kind, at each point of a sweep
    correlation: Annotated[float, Field(ge=0, le=0.8)]  # of the variables in the correlated design
    baseline: PositiveFloat
    trials: Repeats  # a condition, while the modulation is swept
    modulation: PositiveFloat  # peak to peak, while the trials are swept
    trials_sweep: tuple[Repeats, ...] = Field(min_length=1)
    modulation_sweep: tuple[PositiveFloat, ...] = Field(min_length=1)
    scenario_populations: PositiveInt | None = None  # of each scenario; by default, `populations`


class Settings(Experiment):
    measure: Measure
