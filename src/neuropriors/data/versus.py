"""A second set of variables, read from the same trials as the first."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from neuropriors.data.conditions import Design
from neuropriors.data.selection import Selection, read_design
from neuropriors.errors import InputError
from neuropriors.io.cells import name_key
from neuropriors.io.table import Table


def split_selection(asked: Selection, versus: Sequence[str]) -> tuple[Selection, Selection | None]:
    """The selection of each set. `categorical` and `circular` may name the variables of either."""
    if not versus:
        return asked, None
    first, second = set(map(name_key, asked.variables)), set(map(name_key, versus))
    if first == second:
        raise InputError("`versus` needs a set of variables that differs from `variables`.")

    def without(unwanted: set[str]) -> Selection:
        return replace(
            asked,
            categorical=[name for name in asked.categorical if name_key(name) not in unwanted],
            periods={
                key: each for key, each in asked.periods.items() if name_key(key) not in unwanted
            },
        )

    own = replace(without(second - first), required=[*asked.required, *versus])
    return own, replace(without(first - second), variables=versus, filters=(), required=())


def read_versus(table: Table, selection: Selection, design: Design) -> Design:
    """The second set's design, on the trials of `design`, whose conditions it must redescribe."""
    try:
        other = read_design(table.take(design.rows), selection)
    except InputError as error:
        raise InputError(str(error).replace("`variables`", "`versus`")) from None
    if other.dropped:
        raise InputError(f"`versus` needs a value on every trial, and {other.dropped:,} lack one.")
    first_trial = np.unique(design.condition, return_index=True)[1]
    for variable in other.variables:
        if (variable.index != variable.index[first_trial][design.condition]).any():
            raise InputError(
                f"`versus` needs another description of the same conditions, and {variable.name!r} "
                "differs between trials on which all of `variables` are the same."
            )
    return other
