"""What a condition of sequence memory is."""

from dataclasses import dataclass

from neuropriors.arrays import Array
from neuropriors.replication.experiments.memory import tasks
from neuropriors.replication.experiments.memory.trials import Trials
from neuropriors.replication.experiments.shared import item_codes


@dataclass(frozen=True)
class Condition:
    """An item code and a way to sample sequences."""

    code: item_codes.Code
    sampling: tasks.Sampling

    def __str__(self) -> str:
        return f"{self.code}, {self.sampling}"

    @property
    def probabilities(self) -> Array:
        return tasks.pair_probabilities(item_codes.LOCATIONS, self.sampling)

    @property
    def trials(self) -> Trials:
        return tasks.sequence_task(item_codes.location_code(self.code), self.probabilities)
