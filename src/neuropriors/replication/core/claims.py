"""A claim, declared once above its test, which runs under each reading of its paper."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import product
from types import ModuleType
from typing import Any, Literal

from neuropriors.replication.core.tables import Tables
from neuropriors.replication.core.verdicts import Finding, Judgement, Reading, Untested

Test = Callable[..., Finding]  # takes the tables, and a keyword for each open setting
OpenSettings = Mapping[str, Sequence[Any] | Callable[[Tables], Sequence[Any]]]
Kind = Literal["paper", "ours", "by construction"]


@dataclass(frozen=True)
class Control:
    """Runs of which a claim should be false. A test that they pass too says nothing."""

    description: str
    edit: Callable[[Tables], Tables]  # puts the control in the subject's place


@dataclass(frozen=True)
class Claim:
    """What is claimed, and the words for its test. It decorates the function that is the test.

    `readings` gives the reasonable values of each open setting, or finds them in the tables.
    `authors` has those of the settings that their code or saved output shows. A claim of the kind
    `paper` enters the tally, and needs a `control`.
    """

    paper: Literal["range", "gem"]
    where: str
    statement: str
    test: str
    paper_value: str
    panels: tuple[str, ...]  # those that show the evidence
    kind: Kind = "paper"
    readings: OpenSettings = field(default_factory=dict)
    authors: Reading = field(default_factory=dict)
    control: Control | None = None

    def __call__(self, function: Test) -> "ClaimTest":
        return ClaimTest(self, function)


@dataclass(frozen=True, eq=False)
class ClaimTest:
    """A claim with its test. Calling it tests one reading."""

    claim: Claim
    function: Test

    @property
    def id(self) -> str:
        return self.function.__name__.replace("_", "-")

    def __call__(self, tables: Tables, **reading: Any) -> Finding:
        try:
            return self.function(tables, **reading)
        except Untested as untested:
            return untested.finding

    def judge(self, tables: Tables) -> Judgement:
        """Run the test under every combination of the open settings' values."""
        settings = {
            name: values(tables) if callable(values) else values
            for name, values in self.claim.readings.items()
        }
        readings = [dict(zip(settings, v, strict=True)) for v in product(*settings.values())]
        findings = [(reading, self(tables, **reading)) for reading in readings]
        return Judgement(findings, self.claim.authors)


def claims_in(module: ModuleType) -> list[ClaimTest]:
    """The claims that an experiment's claims.py declares, in order."""
    return [found for found in vars(module).values() if isinstance(found, ClaimTest)]


def swapped(table: str, column: str, first: object, second: object) -> Callable[[Tables], Tables]:
    """The edit of a control that exchanges two labels."""
    exchange = {column: {first: second, second: first}}
    return lambda tables: {**tables, table: tables[table].replace(exchange)}
