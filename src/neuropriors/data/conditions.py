"""A task design: its variables, and the conditions that its trials fall into."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from neuropriors.arrays import Array
from neuropriors.data.variables import Variable
from neuropriors.errors import InputError

MAX_CODE_ENTRIES = 5 * 10**7  # distinct conditions times the dimensions of their code
# A copy of a variable in other units, rounded for the file, leaves about this share unexplained.
UNEXPLAINED = 1e-5


@dataclass(frozen=True, eq=False)
class Design:
    """Variables on the trials that pass the filters and have a value for each."""

    variables: tuple[Variable, ...]
    rows: Array  # (trials,), the positions of those trials in the table
    dropped: int = 0  # rows that passed the filters but lack a value
    notes: tuple[str, ...] = ()  # sentences for the user, on what was left out or is in doubt
    table: str = "trials"  # its name, for messages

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
        cells = np.empty((len(self.counts), len(self.variables)), dtype=np.int64)
        for column, variable in zip(cells.T, self.variables, strict=True):
            column[self.condition] = variable.index
        return cells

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
    covariance = weighted.T @ weighted
    # Whitened within each variable, a residual variance is the share that is left unexplained.
    whiten = np.zeros_like(covariance)
    for group in design.groups:
        variances, axes = np.linalg.eigh(covariance[np.ix_(group, group)])
        whiten[np.ix_(group, group)] = axes / np.sqrt(np.maximum(variances, 1e-300))
    correlation = whiten.T @ covariance @ whiten
    for variable, group in zip(design.variables[1:], design.groups[1:], strict=True):
        earlier = slice(0, group[0])
        coefficients = np.linalg.solve(correlation[earlier, earlier], correlation[earlier, group])
        unexplained, axes = np.linalg.eigh(
            np.eye(len(group)) - correlation[group, earlier] @ coefficients
        )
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
