"""The fewest conditions to leave out of a design so that its mixing is not negligible.

A design is given as in `suggest`. The saving neither rises nor falls steadily as conditions go, so
a good set is found by cutting off corners and trading conditions, and then smaller sets are tried.
"""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import accumulate, combinations, islice, takewhile
from math import ceil, comb

import numpy as np

from neuropriors.arrays import Array
from neuropriors.errors import InputError
from neuropriors.theory.search import CALL_WORK
from neuropriors.theory.suggest import standardised_problem
from neuropriors.theory.verdict import NEGLIGIBLE_SAVING

Rows = frozenset[int]

WORK = 8_000_000_000  # in the units of `NeuronSearch`
CUTS = 600
# The shares of the conditions to cut, until a first set is found.
SHARES = (0.05, 0.15, 0.3, 0.4, 0.48, 0.6, 0.8)


@dataclass(frozen=True)
class Removal:
    rows: list[int] | None
    """The conditions to leave out, as rows of `cells`; None if no set was found."""
    energy_saving: float | None
    """What mixing saves without them."""
    is_exhaustive: bool
    """Whether every smaller set was ruled out or, if none was found, every set."""


def removals(codes: Sequence[Array], cells: Array, counts: Array) -> Removal:
    """Conditions without which mixing saves at least `NEGLIGIBLE_SAVING` of the energy.

    >>> square = np.array([[0, 0], [0, 1], [1, 0], [1, 1]])
    >>> found = removals([np.array([[0.0], [1.0]])] * 2, square, np.ones(4))
    >>> len(found.rows), found.is_exhaustive
    (1, True)
    """
    search = _Search(codes, cells, counts)
    if not search.mixes(frozenset()):
        search.cut_corners()
        search.trade()
    is_exhaustive = search.try_every_smaller_set() and search.is_certain
    if search.best is None:
        return Removal(None, None, is_exhaustive)
    return Removal(sorted(search.best), search.saving(search.best), is_exhaustive)


class _Search:
    """Tries removals from one design, and keeps the smallest that mixes it."""

    def __init__(self, codes: Sequence[Array], cells: Array, counts: Array) -> None:
        self.codes, self.cells, self.counts = codes, cells, counts
        self.best: Rows | None = None
        self.savings: dict[Rows, float] = {}
        self.is_certain = True
        self.work = 0

    def saving(self, rows: Rows) -> float:
        """What mixing saves without these conditions; 0 if what is left is no design."""
        if rows not in self.savings:
            self.savings[rows] = self._solve(np.delete(np.arange(len(self.cells)), list(rows)))
        return self.savings[rows]

    def _solve(self, kept: Array) -> float:
        try:
            problem, _ = standardised_problem(self.codes, self.cells[kept], self.counts[kept])
        except InputError:
            self.work += CALL_WORK + 100 * self.cells.size
            return 0
        found = problem.mixing()
        self.work += problem.work
        self.is_certain &= not found.energy_saving < NEGLIGIBLE_SAVING <= found.saving_bound
        # Rounded, so that mirror images tie on any machine and the first is kept.
        return round(found.energy_saving, 7)

    def mixes(self, rows: Rows) -> bool:
        if self.saving(rows) < NEGLIGIBLE_SAVING:
            return False
        rivals = [rows] if self.best is None else [self.best, rows]
        self.best = min(rivals, key=lambda each: (len(each), -self.saving(each)))
        return True

    def _within(self, share: float, sets: Iterable[Rows]) -> Iterator[Rows]:
        """The sets, for as long as less than this share of the work is spent."""
        return takewhile(lambda _: self.work < share * WORK, sets)

    def cut_corners(self) -> None:
        """Leave out the conditions in which some mixed neuron would be least active."""
        for order in islice(_cuts(self.codes, self.cells), CUTS):
            if self.work >= WORK / 3:
                return
            self.work += 100 * self.cells.size
            if self.best is None:
                cuts = (frozenset(order[: ceil(share * len(order))]) for share in SHARES)
                any(map(self.mixes, self._within(1 / 3, cuts)))
            step = 1
            while self.best and step and self.work < WORK / 3:
                fewer = frozenset(order[: max(len(self.best) - step, 0)])
                step = 2 * step if self.mixes(fewer) else step // 2

    def trade(self) -> None:
        """Put a condition back, and swap others in and out for as long as the saving rises."""
        while self.best and self.work < WORK * 2 / 3:
            size = len(self.best)
            rows = self._most_saving(self.best - {row} for row in sorted(self.best))
            while not self.mixes(rows):
                kept = [row for row in range(len(self.cells)) if row not in rows]
                more = self._most_saving(rows | {row} for row in kept)
                swapped = self._most_saving(more - {row} for row in sorted(more))
                if self.saving(swapped) <= self.saving(rows):
                    break
                rows = swapped
            if len(self.best) == size:
                return

    def _most_saving(self, sets: Iterable[Rows]) -> Rows:
        return max(self._within(2 / 3, sets), key=self.saving, default=frozenset())

    def try_every_smaller_set(self) -> bool:
        """Whether that could be done. If it clearly can't, only sets of one or two are tried."""
        # To leave out more would leave too few conditions to tell the variables apart.
        sizes = range(1, len(self.cells) - len(self.codes) if self.best is None else len(self.best))
        totals = accumulate(comb(len(self.cells), size) * CALL_WORK for size in sizes)
        is_affordable = all(self.work + total <= WORK for total in totals)
        for size in sizes:
            if size > 2 and not is_affordable:
                return False
            for rows in combinations(range(len(self.cells)), size):
                if self.work >= WORK:
                    return False
                if self.mixes(frozenset(rows)):
                    return True
        return True


def _cuts(codes: Sequence[Array], cells: Array) -> Iterator[list[int]]:
    """The conditions in order of a mixed neuron's activity, for ever more such neurons.

    Each is least active at some levels of each of two or more variables. Every other order takes
    both ends by turns, which leaves a band. The neurons are random, but the same on every call.
    """
    rng = np.random.default_rng(0)
    while True:
        drive = np.zeros(len(cells))
        size = 2 if rng.random() < 0.5 else rng.integers(2, len(codes) + 1)
        for variable in rng.permutation(len(codes))[:size]:
            code = codes[variable] - codes[variable].mean(axis=0)
            lowest = rng.permutation(code)[: rng.integers(1, len(code) // 2 + 1)]
            tuning = -code @ lowest.sum(axis=0)
            drive += rng.lognormal(0, 0.6) * tuning[cells[:, variable]] / (tuning.std() + 1e-9)
        for key in drive, -np.abs(drive - rng.normal(0, 0.1)):
            yield np.argsort(key.round(9), kind="stable").tolist()
