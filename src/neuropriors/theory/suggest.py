"""The fewest conditions to add to a design so that its best code is modular.

A design is given as each variable's `codes` (levels x dimensions), the level of each variable in
each condition (`cells`, conditions x variables) and the trials in each condition (`counts`).
"""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import combinations, product
from math import comb, prod

import numpy as np

from neuropriors.arrays import Array
from neuropriors.theory.sources import prepare
from neuropriors.theory.verdict import Prediction, Problem

Cell = tuple[int, ...]

WORK = 8_000_000_000  # in the units of `NeuronSearch`
MAX_ADDED = 1000
MAX_GRID = 200_000
# How many sets of one size to try. Known witnesses rule out most sets at a glance, but only if
# every variable is a scalar: a group's block of F has to be solved for again with each set.
MAX_SCREENED_SETS = 200_000
MAX_SOLVED_SETS = 500


@dataclass(frozen=True)
class Suggestion:
    cells: list[Cell]
    """With these added, the design is modular: at one trial each, and at `trials` each."""
    trials: int
    """The median number of trials in the design's own conditions."""
    is_fewest: bool
    """Whether every smaller set of conditions was ruled out."""


def missing_corner(codes: Sequence[Array], witness: Array) -> Cell:
    """The levels at which a mixed neuron would be least active.

    If the design had this condition, the neuron would need its parts' biases added together, and
    would save nothing. So a witness's corner is always missing.
    """
    parts = np.split(witness, np.cumsum([code.shape[1] for code in codes])[:-1])
    return tuple(int((code @ part).argmin()) for code, part in zip(codes, parts, strict=True))


def suggest(codes: Sequence[Array], cells: Array, counts: Array) -> Suggestion | None:
    """Conditions, from the levels given, that make a design modular; None if none were found.

    >>> two_levels = np.array([[0.0], [1.0]])
    >>> suggest([two_levels] * 2, np.array([[0, 0], [0, 1], [1, 0]]), np.array([5, 5, 5]))
    Suggestion(cells=[(1, 1)], trials=5, is_fewest=True)
    """
    search = _Search(codes, cells, counts)
    added = search.fill_corners()
    if added is None:
        return None
    for cell in list(added):
        fewer = [other for other in added if other != cell]
        if fewer and search.can_go_on() and search.mends(fewer):
            added = fewer
    for size in range(1, len(added)):
        if (smaller := search.set_of_size(size)) is not None:
            added = smaller
            break
    return Suggestion(sorted(added), search.trials, search.is_exhaustive or len(added) <= 1)


def standardised_problem(
    codes: Sequence[Array], cells: Array, counts: Array
) -> tuple[Problem, Array]:
    """An altered design, standardised afresh as its own table would be; and each column's divisor.

    Each variable gets a variance that averages 1 over the dimensions that its levels span.
    """
    blocks = [code[levels] for code, levels in zip(codes, cells.T, strict=True)]
    share, sizes = counts / counts.sum(), [code.shape[1] for code in codes]
    variances = [(share @ (block - share @ block) ** 2).sum() for block in blocks]
    spans = np.clip([np.count_nonzero(np.bincount(levels)) - 1 for levels in cells.T], 1, sizes)
    # A variable that has become constant is left as it is, for `prepare` to refuse.
    spreads = np.repeat(np.sqrt(np.where(variances, variances / spans, 1)), sizes)
    groups = [group.tolist() for group in np.split(np.arange(sum(sizes)), np.cumsum(sizes)[:-1])]
    return Problem(prepare(np.hstack(blocks) / spreads, counts, groups)), spreads


class _Search:
    """Tries additions to one design, and keeps the witnesses that it meets."""

    def __init__(self, codes: Sequence[Array], cells: Array, counts: Array) -> None:
        self.codes, self.cells, self.counts = codes, cells, counts
        self.trials = int(np.median(counts))
        self.is_exhaustive = True
        self.is_scalar = all(code.shape[1] == 1 for code in codes)
        self.witnesses: list[Array] = []
        self.work = 0

    def can_go_on(self) -> bool:
        return self.work < WORK

    def judge(self, added: Sequence[Cell]) -> Prediction:
        """The prediction with these conditions added: the first that isn't modular, if any."""
        cells = np.vstack([self.cells, *added])
        for trials in sorted({1, self.trials}):
            weights = np.concatenate([self.counts, np.full(len(added), trials)])
            problem, spreads = standardised_problem(self.codes, cells, weights)
            prediction = problem.prediction
            self.work += problem.work
            if prediction.verdict != "modular":
                break
        if prediction.witness is not None:
            self.witnesses.append(prediction.witness / spreads)
        return prediction

    def mends(self, added: Sequence[Cell]) -> bool:
        verdict = self.judge(added).verdict
        self.is_exhaustive &= verdict != "undecided"
        return verdict == "modular"

    def fill_corners(self) -> list[Cell] | None:
        """Add each witness's corner in turn or, if that stalls, every corner, which suffices."""
        added: list[Cell] = []
        while self.can_go_on():
            prediction = self.judge(added)
            if prediction.verdict == "modular":
                return added
            if prediction.witness is None:
                break
            added.append(missing_corner(self.codes, self.witnesses[-1]))
        corners = self.absent(quantiles=2)
        if corners is None or len(corners) > MAX_ADDED:
            return None
        added = list(map(tuple, corners.tolist()))
        return added if self.mends(added) else None

    def absent(self, quantiles: int | None) -> Array | None:
        """The conditions not in the design, with scalars at all their levels or at just a few."""
        levels = []
        for code in self.codes:
            order = np.argsort(code[:, 0])
            if quantiles and code.shape[1] == 1:
                order = order[np.linspace(0, len(order) - 1, quantiles).round().astype(int)]
            levels.append(np.unique(order))
        if prod(map(len, levels)) > MAX_GRID:
            return None
        on_grid = np.all([np.isin(self.cells[:, i], some) for i, some in enumerate(levels)], axis=0)
        self.work += 1000 * prod(map(len, levels))
        present = set(map(tuple, self.cells[on_grid].tolist()))
        return np.array([cell for cell in product(*levels) if cell not in present])

    def set_of_size(self, size: int) -> list[Cell] | None:
        """A set of this many conditions that mends the design, if the limits let us find one."""
        limit = MAX_SCREENED_SETS if self.is_scalar else MAX_SOLVED_SETS
        for quantiles in None, 3, 2:
            pool = self.absent(quantiles) if self.can_go_on() else None
            if pool is not None and 0 < comb(len(pool), size) <= limit:
                break
            self.is_exhaustive = False
        else:
            return None
        sets, screened = pool[np.array(list(combinations(range(len(pool)), size)))], 0
        self.work += 100 * sets.size
        while len(sets):
            if not self.can_go_on():
                self.is_exhaustive = False
                break
            if self.is_scalar and screened < len(self.witnesses):
                self.work += 50 * (sets.size + self.cells.size)
                sets = sets[~self.still_saves(self.witnesses[screened], sets)]
                screened += 1
            elif self.mends(added := list(map(tuple, sets[0].tolist()))):
                return added
            else:
                sets = sets[1:]
        return None

    def still_saves(self, neuron: Array, sets: Array) -> Array:
        """Whether w'Fw > h(w)^2 with one trial of each condition added, for each set of scalars."""
        old, new = (
            np.stack([code[cells[..., i], 0] for i, code in enumerate(self.codes)], axis=-1)
            for cells in (self.cells, sets)
        )
        total = self.counts.sum() + sets.shape[1]

        def moments(old: Array, new: Array) -> tuple[Array, Array]:
            mean = (self.counts @ old + new.sum(axis=1)) / total
            return mean, (self.counts @ old**2 + (new**2).sum(axis=1)) / total - mean**2

        mean, variance = moments(old, new)
        edge = np.minimum(mean - old.min(axis=0), old.max(axis=0) - mean)
        mean_drive, drive_variance = moments(old @ neuron, new @ neuron)
        bias = mean_drive - np.minimum((old @ neuron).min(), (new @ neuron).min(axis=1))
        return (edge**2 + variance) @ neuron**2 - drive_variance > (1 + 1e-6) * bias**2
