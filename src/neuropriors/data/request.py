"""What the user asks to be loaded, and the trials to load it for."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, replace
from os import PathLike
from typing import Any

import numpy as np
import pandas as pd

from neuropriors.arrays import Array
from neuropriors.data.windows import Windows
from neuropriors.errors import InputError
from neuropriors.inputs import as_floats
from neuropriors.io.cells import name_key, parse_numbers
from neuropriors.io.table import Table

TRIAL_NUMBER = re.compile(r"trials?(id|n|nr|no|num|number|idx|index)?")


@dataclass(frozen=True)
class Request:
    """The arguments of `measure` that say where the activity is, and which of it to use."""

    long: tuple[str, str] | None
    neurons: str | None
    ignore: list[str]
    session: list[str]
    covariates: list[str]
    versus: list[str]
    labels: list[str]  # the names in `by` that each source must supply
    align: str | None
    bin_width: float | None
    windows: Windows | None
    quality: list[str]
    min_rate: float | None


@dataclass(frozen=True, eq=False)
class Trials:
    """The rows of one table that the design uses."""

    table: Table  # with all its rows
    rows: Array  # their positions in the table
    in_design: Array  # their positions among the design's trials
    condition: Array

    @property
    def used(self) -> Table:
        """Those rows, for reading activity: a code such as 0 or 9 may be a true count there."""
        codes = parse_numbers(pd.Series(self.table.missing, dtype="str"), self.table.decimal_comma)
        words = [
            word
            for word, code in zip(self.table.missing, codes, strict=True)
            if not 0 <= code < 999
        ]
        return replace(self.table.take(self.rows), missing=tuple(words))

    def numbering(self, ignored: list[str]) -> tuple[str, Array] | None:
        """The column that numbers the trials, if just one does, and its values."""
        names = [name for name in self.table.columns if TRIAL_NUMBER.fullmatch(name_key(name))]
        names = [name for name in names if name_key(name) not in map(name_key, ignored)]
        if len(names) != 1 or names[0] in self.table.uncalculated:
            return None
        table = self.table.take(self.rows)
        numbers = table.parse(names)[0][:, 0]
        if np.isnan(numbers).any():  # labels tell trials apart, and the rows give their order
            return (
                None if table.gaps(names[0]).any() else (names[0], table.text(names[0]).to_numpy())
            )
        return names[0], numbers


def is_path(source: Any) -> bool:
    return isinstance(source, str | PathLike)


def positive(value: float | None, name: str) -> float | None:
    """An optional argument that must be a positive number."""
    if value is None:
        return None
    number = as_floats(value, name)
    if number.ndim or not 0 < number < np.inf:
        raise InputError(f"`{name}` must be a positive number, not {value}.")
    return float(number)


def split_by(by: Any, has_names: bool) -> tuple[list[str], dict[str, Any]]:
    """The labels that `by` names, and those whose values it gives.

    A list of a few different words names labels, if the activity comes from something that has any.
    """
    if by is None or isinstance(by, str):
        return [by] if by else [], {}
    is_words = isinstance(by, list | tuple) and all(isinstance(each, str) for each in by)
    if is_words and len(set(by)) == len(by) and (has_names or list(by) == ["session"]):
        return list(by), {}
    if isinstance(by, Mapping) and all(map(np.isscalar, by.values())):
        return [], {"group": pd.Series(by)}
    if isinstance(by, Mapping | pd.DataFrame):
        return [], {str(name): values for name, values in by.items()}
    return [], {"group": by}
