"""The base classes of every experiment's settings. The values are in config.yaml alone."""

from collections.abc import Mapping
from typing import Annotated, Any

from pydantic import BaseModel, ConfigDict, PositiveInt, StringConstraints

# What may stand in a path: other characters break Snakemake's wildcards or Slurm's job scripts.
NAME = r"[a-z0-9][a-z0-9_-]*"

Device = Annotated[str, StringConstraints(pattern=r"^(cpu|cuda(:\d+)?)$")]


class Slice(BaseModel):
    """The settings that one stage sees. A change to them reruns that stage."""

    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False)


class Experiment(Slice):
    """An experiment's settings. A subclass names the class of each slice that it has."""

    data: Any = Slice()
    measure: Any = Slice()

    def groups(self) -> Mapping[str, Slice]:
        """The groups of conditions that train together, each with the settings that it sees."""
        return {}


class TrainedExperiment(Experiment):
    """An experiment with a `train` stage, which is one group unless `groups` says otherwise."""

    train: Any
    seeds: PositiveInt
    seeds_per_job: PositiveInt | None = None
    device: Device = "cpu"

    def groups(self) -> Mapping[str, Slice]:
        return {"all": self.train}
