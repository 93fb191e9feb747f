"""A claim, declared once above its test, which runs under each reading of its paper."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import product
from types import ModuleType
from typing import Any, Literal

from neuropriors.replication.core.tables import Tables
from neuropriors.replication.core.verdicts import Finding, Judgement, Reading, Untested

Test = Callable[..., Finding]  # takes the tables, and a keyword for each open setting
OpenSettings = Mapping[str, Sequence[Any] | Callable[[Tables], Sequence[Any]]]
Edit = Callable[[Tables], Tables]
Kind = Literal["paper", "ours", "by construction"]


@dataclass(frozen=True)
class Control:
    """Runs of which a claim should be false. A test that they pass too says nothing."""

    description: str
    edit: Edit  # puts the control in the subject's place


@dataclass(frozen=True)
class Claim:
    """What is claimed, and the words for its test. It decorates the function that is the test.

    `readings` gives the reasonable values of each open setting, or finds them in the tables.
    `authors` has those of the settings that their code or saved output shows. A claim of the kind
    `paper` enters the tally, and needs a `control`.
    """

    where: str
    statement: str
    test: str
    paper_value: str
    panels: tuple[str, ...]  # those that show the evidence
    kind: Kind = "paper"
    readings: OpenSettings = field(default_factory=dict)
    authors: Reading = field(default_factory=dict)
    control: Control | None = None
    paper: str = ""  # which follows from the family of its test

    def __call__(self, function: Test) -> "ClaimTest":
        paper = "gem" if "gem" in function.__module__.split(".") else "range"
        return ClaimTest(replace(self, paper=paper), function)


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


def swapped(names: str | Iterable[str], column: str, first: object, second: object) -> Edit:
    """The edit of a control that exchanges two labels, in one table or in several."""
    exchange = {column: {first: second, second: first}}
    edited = [names] if isinstance(names, str) else list(names)
    return lambda tables: {**tables, **{name: tables[name].replace(exchange) for name in edited}}
