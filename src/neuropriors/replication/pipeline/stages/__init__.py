"""A stage reads its inputs, calls an experiment's function and writes its outputs."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from neuropriors.replication.pipeline.stored import Provenance, Spec, record

# The module that has the function of each stage's name.
STAGES = {
    **dict.fromkeys(["data", "train", "measure", "stack"], f"{__name__}.experiment"),
    **dict.fromkeys(["panel", "figure", "sweep"], f"{__name__}.draw"),
    **dict.fromkeys(["verdicts", "claims"], f"{__name__}.claims"),
    "report": f"{__name__}.report",
}


@dataclass(frozen=True)
class Context:
    """Where a job reads, writes and computes. None of it changes a result."""

    inputs: dict[str, list[Path]]  # by their options in the rule's command
    outputs: list[Path]
    spec: Spec
    sources: Sequence[Provenance] = ()  # of the inputs
    data_dir: Path = Path()
    device: str = "cpu"

    @property
    def provenance(self) -> str:
        """Read this after the work, since it names the libraries that have been imported."""
        return record(self.spec, self.sources)
