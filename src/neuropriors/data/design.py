"""A task's design: its variables, and the conditions that its trials fall into."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Literal, Self

import numpy as np
from scipy.linalg import eigh

from neuropriors.arrays import Array
from neuropriors.errors import InputError
from neuropriors.io.cells import show_value

Kind = Literal["numeric", "categorical", "circular"]

MAX_CODE_ENTRIES = 5 * 10**7  # distinct conditions times the dimensions of their code
# A copy of a variable in other units, rounded for the file, leaves about this share unexplained.
UNEXPLAINED = 1e-5


@dataclass(frozen=True, eq=False)
class Variable:
    """A variable's distinct levels, in order, and the one that each trial has."""

    name: str
    kind: Kind
    levels: Array  # floats or strings; (levels x columns) for several columns of numbers
    index: Array  # (trials,), into `levels`
    period: float | None = None
    columns: tuple[str, ...] = ()  # of the table

    @property
    def values(self) -> Array:
        """Each trial's level."""
        return self.levels[self.index]

    @property
    def counts(self) -> Array:
        """The number of trials at each level."""
        return np.bincount(self.index, minlength=len(self.levels))

    def take(self, trials: Array) -> Self:
        """The variable on some of its trials, with just the levels that they have."""
        present, index = np.unique(self.index[trials], return_inverse=True)
        return replace(self, levels=self.levels[present], index=index)

    def label(self, level: int) -> str:
        """The level at this position, as text."""
        return ", ".join(map(show_value, np.ravel(self.levels[level])))

    def code(self) -> Array:
        """The standardised code (levels x dimensions).

        It is the values themselves, a one-hot vector or (cos, sin), in the span that the levels
        reach. Over the trials it has mean 0 and a variance that averages 1 a dimension.
        """
        share = self.counts / len(self.index)
        if self.kind == "categorical":
            code = np.eye(len(self.levels))
        elif self.period is not None:
            angle = 2 * np.pi * self.levels / self.period
            code = np.column_stack([np.cos(angle), np.sin(angle)])
        else:
            code = self.levels.reshape(len(self.levels), -1)
            code = code / np.abs(code).max(axis=0)  # so that squares are finite
            code = code / np.sqrt(share @ (code - share @ code) ** 2)
        code = code - share @ code
        if code.shape[1] >= len(code):  # n levels span only n - 1 dimensions
            code = code @ np.linalg.svd(code)[2][: len(code) - 1].T
        return code / np.sqrt((share @ code**2).mean())

    def describe(self) -> str:
        """How the variable was read."""
        size = len(self.levels)
        if self.kind == "categorical":
            shown = [f"{self.label(i)!r} ({self.counts[i]:,})" for i in range(min(size, 8))]
            more = ", ..." if size > 8 else ""
            return f"categorical, {size} levels: {', '.join(shown)}{more}"
        kind = "numeric" if self.period is None else f"circular with period {self.period:g}"
        if self.levels.ndim == 1:
            return f"{kind}, {size:,} levels from {self.levels[0]:g} to {self.levels[-1]:g}"
        ranges = (
            f"{name} from {values.min():g} to {values.max():g}"
            for name, values in zip(self.columns, self.levels.T, strict=True)
        )
        return f"{kind}, {size:,} levels: {', '.join(ranges)}"


@dataclass(frozen=True, eq=False)
class Design:
    """Variables on the trials that pass the filters and have a value for each."""

    variables: tuple[Variable, ...]
    rows: Array  # (trials,), the positions of those trials in the table
    dropped: int = 0  # rows that passed the filters but lack a value
    notes: tuple[str, ...] = ()  # sentences for the user, on what was left out or is in doubt
    table: str = "trials"  # its name, for messages

    def take(self, trials: Array) -> Self:
        """The design of the trials at these positions, or where this mask is true."""
        variables = tuple(variable.take(trials) for variable in self.variables)
        return replace(self, variables=variables, rows=self.rows[trials])

    @cached_property
    def condition(self) -> Array:
        """Each trial's condition: a number for its combination of levels, counted from 0."""
        condition = np.zeros(len(self.rows), dtype=np.int64)
        for variable in self.variables:
            combined = condition * len(variable.levels) + variable.index
            condition = np.unique(combined, return_inverse=True)[1]
        return condition

    @cached_property
    def cells(self) -> Array:
        """The level of each variable in each condition (conditions x variables)."""
        first = np.unique(self.condition, return_index=True)[1]
        return np.column_stack([variable.index[first] for variable in self.variables])

    @cached_property
    def counts(self) -> Array:
        """The number of trials in each condition: the weights of `sources`."""
        return np.bincount(self.condition)

    @cached_property
    def codes(self) -> list[Array]:
        """Each variable's standardised code (levels x dimensions)."""
        return [variable.code() for variable in self.variables]

    @cached_property
    def sources(self) -> Array:
        """The codes side by side (conditions x dimensions)."""
        return np.hstack([code[self.cells[:, i]] for i, code in enumerate(self.codes)])

    @cached_property
    def groups(self) -> list[list[int]]:
        """The columns of `sources` that belong to each variable."""
        ends = np.cumsum([0] + [code.shape[1] for code in self.codes])
        return [list(range(ends[i], ends[i + 1])) for i in range(len(self.codes))]


def refuse_dependence(design: Design) -> None:
    """Stop where some direction of a variable's code is a linear function of earlier variables."""
    conditions, dimensions = len(design.counts), design.groups[-1][-1] + 1
    if conditions * dimensions > MAX_CODE_ENTRIES:
        raise InputError(
            f"{conditions:,} distinct conditions in {dimensions} dimensions are past the limit of "
            f"{MAX_CODE_ENTRIES:,} for their product. Round the continuous variables."
        )
    weighted = design.sources * np.sqrt(design.counts / design.counts.sum())[:, None]
    covariance = weighted.T @ weighted + 1e-14 * np.eye(dimensions)  # never quite singular
    for variable, group in zip(design.variables, design.groups, strict=True):
        own, earlier = covariance[np.ix_(group, group)], slice(0, group[0])
        if variable.levels.ndim > 1 and np.linalg.eigvalsh(own)[0] < UNEXPLAINED:
            raise InputError(
                f"One column of {variable.name!r} is a linear function of the others. Leave it out."
            )
        coefficients = np.linalg.solve(covariance[earlier, earlier], covariance[earlier, group])
        # The share of each direction's variance that regression on the earlier variables leaves.
        unexplained, axes = eigh(own - covariance[group, earlier] @ coefficients, own)
        is_determined = unexplained < UNEXPLAINED
        if not is_determined.any():
            continue
        coefficients = np.abs(coefficients @ axes[:, is_determined])
        others = " and ".join(
            repr(other.name)
            for other, columns in zip(design.variables, design.groups, strict=True)
            if columns[0] < group[0] and coefficients[columns].max() > 1e-3 * coefficients.max()
        )
        if is_determined.all():
            raise InputError(
                f"{variable.name!r} is a linear function of {others}, so no code can keep them "
                "apart. Leave one of them out of `variables`."
            )
        raise InputError(
            f"Part of {variable.name!r} is a linear function of {others}, as when levels are "
            "nested or only occur together, so no code can keep them apart. Leave out one of "
            "the variables, or those levels with `where=['COLUMN!=VALUE']`."
        )
