"""What a condition of sequence memory is."""

from dataclasses import dataclass

from neuropriors.arrays import Array
from neuropriors.tasks import memory
from neuropriors.tasks.trials import Trials


@dataclass(frozen=True)
class Condition:
    """An item code and a way to sample sequences."""

    code: memory.Code
    sampling: memory.Sampling

    def __str__(self) -> str:
        return f"{self.code}, {self.sampling}"

    @property
    def probabilities(self) -> Array:
        return memory.pair_probabilities(memory.LOCATIONS, self.sampling)

    @property
    def trials(self) -> Trials:
        return memory.sequence_task(memory.location_code(self.code), self.probabilities)
