"""The rule by which a claim gets its verdict. All of it is here.

1. A claim is judged on the runs that learned their task. If over a fifth did not, it is untested.
2. Where the authors' code or saved output shows a setting, that is the reading, and the others are
   reported beside it. Where nothing shows it, every reading counts.
3. A reading holds if every mean is on the paper's side of its level, and every "A exceeds B" has an
   interval clear of zero. It fails if an interval lies wholly on the wrong side. Otherwise it is
   inconclusive.
4. A claim depends if one reading holds and another fails. Inconclusive readings abstain.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import product
from math import inf, isfinite, isnan, nan
from typing import Any, Literal, Self

import pandas as pd

from neuropriors.replication.core.intervals import Estimate

Verdict = Literal["holds", "fails", "depends", "inconclusive", "untested"]
Reading = Mapping[str, Any]  # a value for each setting that the paper leaves open

MOST_UNSOLVED = 0.2


@dataclass(frozen=True)
class Value:
    """A number that a finding reports: an estimate, or one with no sampling error.

    It has a `verdict` once it is held against a level or zero. Until then it is only shown.

    >>> from neuropriors.replication.core.intervals import estimate
    >>> rise = Value("rise", estimate([1, 2, 3]), ".1f")
    >>> str(rise), rise.above(1).verdict, rise.positive().verdict
    ('rise: 2.0 [-0.5, 4.5]', 'holds', 'inconclusive')
    """

    name: str
    number: Estimate | float
    spec: str = ".3f"  # the format in which it is shown
    verdict: Verdict | None = None
    bounds: tuple[float, float] = nan, nan  # between which the test needs it

    @property
    def estimate(self) -> Estimate:
        if isinstance(self.number, Estimate):
            return self.number
        return Estimate(*[float(self.number)] * 3)

    def above(self, level: float) -> Self:
        return self.between(level, inf)

    def below(self, level: float) -> Self:
        return self.between(-inf, level)

    def between(self, least: float, most: float) -> Self:
        """Hold it against levels that describe the paper's mean. Our mean must lie between them."""
        return self._judged(least, most, holds=least < self.estimate.mean < most)

    def positive(self) -> Self:
        """Hold a difference A - B against "A exceeds B". Its interval must be clear of zero."""
        return self._judged(0, inf, holds=self.estimate.low > 0)

    def negative(self) -> Self:
        """Hold a difference A - B against "B exceeds A"."""
        return self._judged(-inf, 0, holds=self.estimate.high < 0)

    def passes(self, condition: object) -> Self:
        """For a test that has no sampling error and is no plain threshold."""
        return replace(self, verdict="holds" if condition else "fails")

    def _judged(self, least: float, most: float, holds: bool) -> Self:
        fails = self.estimate.high <= least or self.estimate.low >= most
        verdict: Verdict = "holds" if holds else "fails" if fails else "inconclusive"
        return replace(self, verdict=verdict, bounds=(least, most))

    @property
    def needed(self) -> str:
        """Where the test needs it, in words. Empty if it has no bounds."""
        least, most = self.bounds
        if isfinite(least) and isfinite(most):
            return f"between {least:g} and {most:g}"
        return "" if isnan(least) else f"above {least:g}" if isfinite(least) else f"below {most:g}"

    def __str__(self) -> str:
        return f"{self.name}: {self.number:{self.spec}}"


@dataclass(frozen=True)
class Finding:
    """The outcome of a claim's test under one reading."""

    verdict: Verdict
    values: tuple[Value, ...]
    note: str = ""
    doubt: str = ""  # a sentence on why the values can't decide the claim, if they can't
    runs: int = 0
    unsolved: int = 0

    @classmethod
    def of(cls, *values: Value, note: str = "") -> Self:
        """The finding on a claim that needs every judged value: one failure decides it."""
        verdicts = {value.verdict for value in values if value.verdict}
        if "fails" in verdicts:
            return cls("fails", values, note)
        return cls("holds" if verdicts == {"holds"} else "inconclusive", values, note)

    def unless(self, doubt: object, reason: str) -> Self:
        """This finding, made inconclusive if `doubt` is true: the runs are too small to tell."""
        return replace(self, verdict="inconclusive", doubt=reason) if doubt else self

    @property
    def our_value(self) -> str:
        """The values in words."""
        return "; ".join(map(str, self.values)) or "not measured"

    @property
    def deciding(self) -> Value | None:
        """The first value that fails, or else is undecided, or else holds, or else is shown."""
        order = ["fails", "inconclusive", "holds", None]
        return min(self.values, key=lambda value: order.index(value.verdict), default=None)

    @property
    def reason(self) -> str:
        """One sentence on why it has its verdict.

        >>> Finding.of(Value("rise", 1).positive(), Value("score", 0.5).above(0.9)).reason
        'We find 0.500 for “score”, and the test needs it above 0.9.'
        """
        value = self.deciding
        if self.doubt or value is None:
            return self.doubt or "Nothing was measured."
        found = f"We find {value.number:{value.spec}} for “{value.name}”"
        if self.verdict == "holds":
            judged = sum(other.verdict is not None for other in self.values)
            others = ", and every other part of the test passes too" if judged > 1 else ""
            return f"{found}, which {f'is {value.needed}' if value.needed else 'passes'}{others}."
        if self.verdict == "inconclusive":
            return f"{found}, which is too uncertain to tell whether it is {value.needed}."
        return f"{found}, and the test needs {f'it {value.needed}' if value.needed else 'more'}."


class Untested(Exception):
    """Ends the test of a reading that these tables can't test. `reason` is one sentence."""

    def __init__(self, reason: str, runs: int = 0, unsolved: int = 0) -> None:
        self.finding = Finding("untested", (), doubt=reason, runs=runs, unsolved=unsolved)


class SolvedRuns:
    """Of the runs that a claim is about, those that learned their task.

    `runs` has a row a run, with `solved` set by the task's error alone. A failed run is unsolved.

    >>> solved = SolvedRuns(pd.DataFrame({"solved": [True] * 9 + [False], "score": [1] * 9 + [0]}))
    >>> found = solved.finding(Value("score", solved.table.score.mean()).above(0.95))
    >>> found.verdict, found.runs, found.unsolved
    ('holds', 10, 1)
    """

    def __init__(self, runs: pd.DataFrame) -> None:
        self.table = runs[runs.solved]
        self.runs, self.unsolved = len(runs), len(runs) - len(self.table)
        if runs.empty:
            raise Untested("These settings train none of the runs that the test needs.")
        if self.unsolved > MOST_UNSOLVED * self.runs:
            reason = f"{self.unsolved} of {self.runs} runs did not learn their task, over a fifth."
            raise Untested(reason, self.runs, self.unsolved)

    def rows_in(
        self, table: pd.DataFrame, on: Sequence[str] = ("condition", "seed")
    ) -> pd.DataFrame:
        """The solved runs' rows in another table, such as one with a row a neuron."""
        return table.merge(self.table[list(on)].drop_duplicates())

    def finding(self, *values: Value, note: str = "") -> Finding:
        """`Finding.of` these values, with the count of runs beside it."""
        return replace(Finding.of(*values, note=note), runs=self.runs, unsolved=self.unsolved)


@dataclass(frozen=True)
class Judgement:
    """A claim's finding under each reading. A claim with no open setting has one, empty reading."""

    findings: Sequence[tuple[Reading, Finding]]
    authors: Reading = field(default_factory=dict)  # what their code or saved output shows

    def counts(self, reading: Reading) -> bool:
        return all(reading[name] == value for name, value in self.authors.items())

    def counted(self, *verdicts: Verdict) -> list[tuple[Reading, Finding]]:
        """The readings that count and have one of these verdicts, or any if none is named."""
        return [
            (reading, finding)
            for reading, finding in self.findings
            if self.counts(reading) and (not verdicts or finding.verdict in verdicts)
        ]

    @property
    def verdict(self) -> Verdict:
        if self.counted("holds") and self.counted("fails"):
            return "depends"
        order: list[Verdict] = ["holds", "fails", "inconclusive"]
        return next((verdict for verdict in order if self.counted(verdict)), "untested")

    @property
    def depends_on(self) -> str:
        """The settings in which the nearest readings that hold and fail differ."""
        changes = [
            {name for name in holding if holding[name] != failing[name]}
            for (holding, _), (failing, _) in product(self.counted("holds"), self.counted("fails"))
        ]
        fewest = min(map(len, changes), default=0)
        names = {name for changed in changes if len(changed) == fewest for name in changed}
        return ", ".join(sorted(name.replace("_", " ") for name in names))

    @property
    def reason(self) -> str:
        """One sentence on why the claim has its verdict."""
        if self.verdict == "depends":
            holding, failing = self.counted("holds")[0][0], self.counted("fails")[0][0]
            return f"It holds with ({named(holding)}) and fails with ({named(failing)})."
        if not (alike := self.counted(self.verdict)):
            return f"These runs leave out the authors' reading ({named(self.authors)})."
        (reading, finding), counted = alike[0], len(self.counted())
        if not reading or (finding.doubt and len(alike) == counted):
            return finding.reason
        if counted == 1:
            return f"{finding.reason[:-1]} (the authors' {named(reading)})."
        return (
            f"{finding.reason[:-1]} ({named(reading)}; "
            f"{len(alike)} of {counted} readings have this verdict)."
        )


def named(reading: Reading) -> str:
    """A reading in words.

    >>> named({"weight_cost": 1e-3, "code": "one-hot"})
    'weight cost: 0.001, code: one-hot'
    """
    return ", ".join(f"{name.replace('_', ' ')}: {value}" for name, value in reading.items())
