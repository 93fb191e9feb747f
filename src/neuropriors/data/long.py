"""A table with a row for each neuron and trial. Neurons need not have been recorded together."""

import re

import numpy as np
import pandas as pd

from neuropriors.arrays import Array
from neuropriors.data.blocks import Block
from neuropriors.data.request import Request, Trials
from neuropriors.errors import InputError
from neuropriors.io.cells import name_key
from neuropriors.io.table import Table

# Columns under each of whose values the neurons' names usually start again.
SESSION = re.compile(
    r"(session|sess?|recording|rec|probe|insertion|shank|tetrode|electrode|plane|fov|subject|sub"
    r"|animal|mouse|rat|monkey|file|experiment|eid|pid)(id|n|nr|no|num|number|idx|index|name)?"
)
# Columns under which they may, although the same neurons can be followed across them.
PLACE_OR_DAY = re.compile(r"(brain)?(area|region)|hemisphere|channel|day|date")


def from_long(trials: Trials, request: Request, taken: list[str]) -> list[Block]:
    """A block for each set of neurons that share a sequence of trials.

    `taken` names the columns that the design uses.
    """
    assert request.long is not None
    table = trials.used
    neuron, value = map(table.find, request.long)
    if neuron == value or {neuron, value} & set(taken):
        raise InputError(
            "`long=('NEURON', 'VALUE')` needs two different columns that are not in `variables`."
        )
    values, names = table.numbers([value])[:, 0], _names(table, neuron)
    sessions = session_names(table, request.session)
    keys = pd.DataFrame({"session": "" if sessions is None else sessions, "name": names.array})
    unit = keys.groupby(["session", "name"]).ngroup().to_numpy()
    first = np.unique(unit, return_index=True)[1]
    if len(first) == len(table):
        raise InputError(
            f"Every row of {table.name} has a different {neuron!r}. In `long=('NEURON', 'VALUE')`, "
            "NEURON is the column that says whose activity a row holds."
        )
    neurons = pd.DataFrame(
        {name: _label(table, name, unit, names)[first] for name in request.labels},
        index=names.array[first],
    )
    known = {neuron, value, *taken, *map(table.find, request.ignore)}
    others = [name for name in table.columns if name not in known]
    notes = _shared_names(table, others, unit, names)
    order, doubts = _true_order(trials, request, others, unit, names)

    # Neurons whose trials agree in all that is known of them can share rows.
    kind = pd.DataFrame({name: table.text(name).array for name in request.covariates})
    kind = kind.reindex(range(len(table))).groupby([trials.condition, *kind]).ngroup().to_numpy()
    sharing: dict[tuple[str, bytes], list[Array]] = {}
    for rows in np.split(order, np.flatnonzero(np.diff(unit[order])) + 1):
        session = "" if sessions is None else sessions[rows[0]]
        sharing.setdefault((session, kind[rows].tobytes()), []).append(rows)
    return [
        Block(
            trials.in_design[members[0]],
            values[np.column_stack(members)][None],
            neurons.iloc[[unit[rows[0]] for rows in members]],
            session=session or None,
            notes=notes + doubts,
        )
        for (session, _), members in sharing.items()
    ]


def session_names(table: Table, columns: list[str]) -> Array | None:
    """Each row's session: its values in the columns of `session`, joined."""
    if not columns:
        return None
    first, *others = map(table.text, columns)
    return (first.str.cat(others, sep="/") if others else first).to_numpy()


def _names(table: Table, neuron: str) -> pd.Series:
    names = table.text(neuron)
    if (names == "").any():
        raise InputError(
            f"{table.describe_cell(neuron, int((names == '').argmax()))}, so the row belongs to "
            "no neuron. Fill it in, or delete the row."
        )
    return names


def _clash(table: Table, column: str, unit: Array, names: pd.Series) -> str:
    """The start of a sentence on the first neuron that has two values in a column, if any has."""
    cells = table.text(column)
    codes, own = pd.factorize(cells)[0], np.unique(unit, return_index=True)[1][unit]
    if not (differs := codes != codes[own]).any():
        return ""
    row = differs.argmax()
    return (
        f"Neuron {names.iloc[row]!r} has both {cells.iloc[own[row]]!r} and {cells.iloc[row]!r} "
        f"in {column!r}"
    )


def _label(table: Table, column: str, unit: Array, names: pd.Series) -> Array:
    if clash := _clash(table, column, unit, names):
        raise InputError(
            f"{clash}, and `by` needs one label a neuron. If these are different neurons, "
            f"add `session={[column]}`."
        )
    return table.text(column).to_numpy()


def _shared_names(table: Table, columns: list[str], unit: Array, names: pd.Series) -> list[str]:
    """Refuse, or point out, a name that may stand for several neurons."""
    notes = []
    for column in columns:
        is_session = SESSION.fullmatch(name_key(column))
        if (is_session or PLACE_OR_DAY.fullmatch(name_key(column))) and (
            clash := _clash(table, column, unit, names)
        ):
            advice = (
                f"If these are different neurons, add it to `session`, as in `session={[column]}`."
            )
            if is_session:
                raise InputError(f"{clash}. {advice} If they are one, add `ignore={[column]}`.")
            notes.append(f"{clash}, and is scored as one. {advice}")
    return notes


def _true_order(
    trials: Trials, request: Request, others: list[str], unit: Array, names: pd.Series
) -> tuple[Array, list[str]]:
    """The rows, by neuron and then by any trial number. Stops if a neuron has a trial twice."""
    by_row = np.argsort(unit, kind="stable")
    if (numbering := trials.numbering(request.ignore)) is None:
        return by_row, []
    column, numbers = numbering
    rows = pd.DataFrame({"unit": unit, "trial": numbers, "condition": trials.condition})
    is_again = rows.duplicated(["unit", "trial"]).to_numpy()
    if not is_again.any():
        return by_row if numbers.dtype == object else np.lexsort([numbers, unit]), []

    table, is_repeat = trials.table.take(trials.rows), rows.duplicated().to_numpy()
    if not is_repeat.any():
        return by_row, []  # it numbers the repeats of each condition
    row = int(is_again.argmax())
    fault = f"{table.describe_cell(column, row)}, which neuron {names.iloc[row]!r} has had already"
    apart = [
        name
        for name in others[:50]
        if name != column
        and name not in table.uncalculated
        and not rows[["unit", "trial"]].assign(other=table.text(name).array).duplicated().any()
    ]
    name = min(apart, key=lambda name: table.text(name).nunique(), default=None)
    advice = "Delete repeated rows, and sum a trial's time bins."
    if name is not None:
        advice = (
            f"Those rows differ in {name!r}. If they are different neurons, add "
            f"`session={[name]}`; if they are time bins, sum them or choose one with `where`."
        )
    # A trial that is there twice has the same condition twice, which a new block's seldom has.
    if is_repeat.sum() == is_again.sum():
        raise InputError(
            f"{fault}. {advice} If they are different trials, add `ignore={[column]}`."
        )
    return by_row, [f"{fault}. They are scored as different trials of one neuron. {advice}"]
