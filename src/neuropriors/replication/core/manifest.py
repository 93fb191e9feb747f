"""What an experiment declares. The Snakefile reads this, so it imports nothing heavy."""

from collections.abc import Mapping
from dataclasses import dataclass
from string import ascii_lowercase
from typing import Literal


@dataclass(frozen=True)
class Analysis:
    """One measure job: the function `name` in `module`, and the tables that it returns."""

    name: str
    tables: Mapping[str, str]  # each table's name, and a sentence on what a row is
    groups: tuple[str, ...] = ("*",)  # glob patterns for the groups whose runs it reads
    files: tuple[str, ...] = ()  # glob patterns for optional files of the user's, in `data_dir`
    module: str = "measure"
    skips: tuple[str, ...] = ()  # large arrays of a run that it has no use for, and never loads


@dataclass(frozen=True)
class Panel:
    """One panel, drawn by the function `id` in `module`."""

    paper: Literal["range", "gem", "extra"]
    id: str
    title: str
    caption: str
    tables: tuple[str, ...]
    size: tuple[float, float]  # width and height in inches
    module: str = "panels"
    # The only settings on which its tables depend, where their analysis is given more than those.
    settings: tuple[str, ...] | None = None
    # Glob patterns in `data_dir`. Unless one matches, figures and the report leave the panel out.
    files: tuple[str, ...] = ()

    @property
    def figure(self) -> str:
        """The id without its letter."""
        return self.id.rstrip(ascii_lowercase)

    @property
    def letter(self) -> str:
        return self.id.removeprefix(self.figure)


@dataclass(frozen=True)
class Resources:
    """What the experiment's largest job asks of a cluster: enough for the `paper` preset."""

    mem_mb: int = 1000
    minutes: int = 10
    cpu_groups: tuple[str, ...] = ()  # glob patterns for the groups that can't use a GPU


@dataclass(frozen=True)
class Score:
    """The experiment's main result, which the figure of a sweep shows."""

    table: str
    column: str
    label: str
    by: tuple[str, ...] = ()  # the columns whose values each get a line
    where: str = ""  # a pandas query for the rows that count


@dataclass(frozen=True)
class Manifest:
    """Everything that an experiment makes."""

    analyses: tuple[Analysis, ...]
    panels: tuple[Panel, ...]
    claim_tables: tuple[str, ...] = ()  # what claims.py reads; another's as EXPERIMENT/TABLE
    resources: Resources = Resources()
    score: Score | None = None
