"""What an experiment declares. The Snakefile reads this, so it imports nothing heavy."""

from collections.abc import Mapping
from dataclasses import dataclass
from string import ascii_lowercase


class Analysis:
    """One measure job. Each other keyword is a table that it returns, and says what a row is."""

    def __init__(
        self,
        *,
        groups: tuple[str, ...] = ("*",),  # glob patterns for the groups whose runs it reads
        files: tuple[str, ...] = (),  # glob patterns for a user's optional files, in `data_dir`
        skips: tuple[str, ...] = (),  # a run's large arrays that it has no use for, and never loads
        module: str = "measure",
        **tables: str,
    ) -> None:
        self.groups, self.files, self.skips, self.module = groups, files, skips, module
        self.tables = tables


@dataclass(frozen=True)
class Panel:
    """One panel. Its id is `fig2b` in the range paper, `s4a` in the GEM paper, or our `x5`."""

    title: str
    caption: str
    tables: tuple[str, ...]
    size: tuple[float, float]  # width and height in inches
    module: str = "panels"
    # The only settings on which its tables depend, where their analysis is given more than those.
    settings: tuple[str, ...] | None = None
    # Glob patterns in `data_dir`. Unless one matches, figures and the report leave the panel out.
    files: tuple[str, ...] = ()
    id: str = ""  # the catalogue fills in these two
    experiment: str = ""

    @property
    def path(self) -> str:
        return f"{self.paper}/{self.id}"

    @property
    def paper(self) -> str:
        return {"f": "range", "s": "gem", "x": "extra"}[self.id[0]]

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
    cpu_only: bool = False  # its training can't use a GPU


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
    """Everything that an experiment makes. Each key is the name of the function that makes it."""

    analyses: Mapping[str, Analysis]
    panels: Mapping[str, Panel]
    data: tuple[str, str] = ("data", "make")  # its module and function; `.NAME` is the family's
    claim_tables: tuple[str, ...] = ()  # what claims.py reads; another's as EXPERIMENT/TABLE
    resources: Resources = Resources()
    score: Score | None = None
