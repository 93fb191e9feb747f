"""One unit of work, described fully enough to tell when it must run again."""

import json
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from hashlib import file_digest
from pathlib import Path
from typing import Any

from neuropriors.replication.core.manifest import Resources
from neuropriors.replication.pipeline.digest import code_digest, fingerprint

STAGES = "neuropriors.replication.pipeline.stages"


@dataclass(frozen=True)
class Job:
    """A call of `run` in the module `stage`, which in turn calls into `modules`."""

    stage: str
    outputs: tuple[str, ...]
    arguments: Mapping[str, Any]
    modules: tuple[str, ...] = ()
    needs: Mapping[str, "Job"] = field(default_factory=dict)  # each input, and the job behind it
    files: tuple[Path, ...] = ()  # inputs that the user supplies
    # Where and how the job runs is no part of its spec.
    device: str = "cpu"
    resources: Resources = field(default_factory=Resources)
    caption: str = ""

    @property
    def inputs(self) -> list[str]:
        return [*self.needs, *map(str, self.files)]

    @cached_property
    def spec(self) -> str:
        """Everything that decides the outputs, as one JSON string with sorted keys.

        Snakemake ignores objects among parameters and compares the rest without their names.
        `upstream` covers every earlier stage, so a table gives away a changed training setting
        even where the models are not at hand.
        """
        upstream = [job.spec for job in self.needs.values()] + [checksum(f) for f in self.files]
        spec = {
            "stage": self.stage,
            "arguments": self.arguments,
            "code": code_digest([f"{STAGES}.{self.stage}", *self.modules]),
            "upstream": fingerprint(upstream),
        }
        return json.dumps(spec, sort_keys=True)


def checksum(path: Path) -> str:
    with path.open("rb") as file:
        return file_digest(file, "sha256").hexdigest()
