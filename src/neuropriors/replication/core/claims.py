"""A claim, declared once above its test, and its verdict over the readings of its paper."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import combinations, product
from types import ModuleType
from typing import Any, Literal

from neuropriors.replication.core.tables import Tables
from neuropriors.replication.core.verdicts import Finding, Outcome

Test = Callable[..., Finding]  # takes the tables, and a keyword for each open setting
Reading = Mapping[str, Any]  # a value for each setting that the paper leaves open
OpenSettings = Mapping[str, Sequence[Any] | Callable[[Tables], Sequence[Any]]]
Kind = Literal["paper", "ours", "by construction"]


@dataclass(frozen=True)
class Control:
    """Runs of which a claim should be false. A test that they pass too says nothing."""

    description: str
    edit: Callable[[Tables], Tables]  # puts the control in the subject's place


@dataclass(frozen=True)
class FirstTest:
    """The test that a claim had before its results were known, and why it was changed."""

    test: str
    function: Callable[[Tables], Finding]
    why_changed: str


@dataclass(frozen=True)
class Claim:
    """What is claimed, and the words for its test. It decorates the function that is the test.

    `readings` gives the reasonable values of each open setting, or finds them in the tables.
    `control` is a sentence where none exists, and None for a test with no sampling error.
    """

    paper: Literal["range", "gem"]
    where: str
    statement: str
    test: str
    paper_value: str
    panels: tuple[str, ...]  # those that show the evidence
    kind: Kind = "paper"
    readings: OpenSettings = field(default_factory=dict)
    control: Control | str | None = None
    first: FirstTest | None = None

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
        return self.function(tables, **reading)

    def judge(self, tables: Tables) -> "Judgement":
        """Run the test under every combination of the open settings' values."""
        settings = {
            name: values(tables) if callable(values) else values
            for name, values in self.claim.readings.items()
        }
        readings = [dict(zip(settings, v, strict=True)) for v in product(*settings.values())]
        return Judgement([(reading, self(tables, **reading)) for reading in readings])


@dataclass(frozen=True)
class Judgement:
    """A claim's finding under each reading. A claim with no open setting has one, empty reading."""

    findings: Sequence[tuple[Reading, Finding]]

    @property
    def verdict(self) -> Outcome:
        """The verdict on which all readings agree, if they do."""
        verdicts = {finding.verdict for _, finding in self.findings}
        return verdicts.pop() if len(verdicts) == 1 else "inconclusive"

    @property
    def depends_on(self) -> str:
        """The settings of which a change alone can decide whether the claim holds."""
        deciding = set()
        for (first, one), (second, other) in combinations(self.findings, 2):
            changed = [name for name in first if first[name] != second[name]]
            if len(changed) == 1 and (one.verdict == "holds") != (other.verdict == "holds"):
                deciding.update(changed)
        return ", ".join(sorted(name.replace("_", " ") for name in deciding))

    def in_words(self, part: Callable[[Finding], str]) -> str:
        """One part of the findings: once if they agree on it, or else under each reading."""
        texts = {named(reading): part(finding) for reading, finding in self.findings}
        if len(set(texts.values())) == 1:
            return texts.popitem()[1]
        return " ".join(f"({name}) {text.rstrip('.')}." for name, text in texts.items() if text)


def named(reading: Reading) -> str:
    """A reading in words.

    >>> named({"weight_cost": 1e-3, "code": "one-hot"})
    'weight cost: 0.001, code: one-hot'
    """
    return ", ".join(f"{name.replace('_', ' ')}: {value}" for name, value in reading.items())


def claims_in(module: ModuleType) -> list[ClaimTest]:
    """The claims that an experiment's claims.py declares, in order."""
    return [found for found in vars(module).values() if isinstance(found, ClaimTest)]


def swapped(table: str, column: str, first: object, second: object) -> Callable[[Tables], Tables]:
    """The edit of a control that exchanges two labels."""
    exchange = {column: {first: second, second: first}}
    return lambda tables: {**tables, table: tables[table].replace(exchange)}
