"""The base classes of every experiment's settings. The values are in config.yaml alone."""

from collections.abc import Callable, Mapping
from typing import Annotated, Any

from pydantic import (
    BaseModel,
    ConfigDict,
    Field,
    PositiveInt,
    StringConstraints,
    field_validator,
    model_validator,
)

from neuropriors.errors import did_you_mean

# What may stand in a path: other characters break Snakemake's wildcards or Slurm's job scripts.
NAME = r"[a-z0-9][a-z0-9_-]*"

Device = Annotated[str, StringConstraints(pattern=r"^(cpu|cuda(:\d+)?)$")]


class Slice(BaseModel):
    """The settings that one stage sees. A change to them reruns that stage."""

    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False)

    @model_validator(mode="before")
    @classmethod
    def _known_keys(cls, given: Any) -> Any:
        for key in given if isinstance(given, Mapping) else ():
            if key not in cls.model_fields:
                hint = did_you_mean(str(key), cls.model_fields)
                raise ValueError(f"there is no setting {key!r}. {hint}")
        return given

    @field_validator("*", mode="wrap")
    @classmethod
    def _truth_is_no_number(cls, given: Any, validate: Callable[[Any], Any]) -> Any:
        value = validate(given)
        if isinstance(given, bool) and not isinstance(value, bool):
            raise ValueError(f"this is not a yes-or-no setting, but it is set to {given}.")
        return value


class Experiment(Slice):
    """An experiment's settings. A subclass names the class of each slice that it has."""

    data: Slice = Slice()
    measure: Slice = Slice()


class TrainedExperiment(Experiment):
    """An experiment with a `train` stage."""

    train: Slice
    seeds: int = Field(gt=0, le=1_000)
    seeds_per_job: PositiveInt | None = None
    device: Device = "cpu"

    def groups(self) -> Mapping[str, Slice]:
        """The groups of conditions that train together, each with the settings that it sees."""
        return {"all": self.train}
