"""Which columns of a wide table are neurons."""

import re
from collections.abc import Sequence
from fnmatch import fnmatchcase

import numpy as np

from neuropriors.arrays import Array
from neuropriors.data.recording import refuse_past_limits
from neuropriors.errors import InputError, did_you_mean
from neuropriors.io.cells import name_key
from neuropriors.io.table import Table

BOOKKEEPING = re.compile(
    r"(trial|rep|repeat|repetition|session|block|run|subject|sub|animal|mouse|monkey|day|date|row)"
    r"s?(id|n|nr|no|num|number|idx|index)?|id|idx|index|unnamed:\d+|indexlevel\d+"
    r"|(start|stop|end|response|reaction)?time(stamp)?|onset|offset|duration|rt"
    r"|choice|correct|accuracy|outcome|response|reward|condition|pupil|speed"
)
IDENTIFIER = re.compile(r"(neuron|unit|cell|cluster|roi)(id|name)?")


def neuron_columns(
    table: Table, condition: Array, candidates: Sequence[str], pattern: str | None
) -> tuple[list[str], Array, list[str]]:
    """The names of the neurons, their activity (trials x neurons), and notes for the user.

    Without a `pattern`, a column is left out if it looks like something else. With one, the user
    has decided, and such a column is only pointed out.
    """
    if pattern is None:
        _refuse_long_layout(table, candidates)
    names = list(candidates) if pattern is None else _matching(table, candidates, pattern)
    refuse_past_limits(len(table), len(names))
    values, is_word = table.parse(names)
    # True and false are spikes or none, unless they stand among numbers, as a flag of the trial.
    if is_word.any() and (pattern is not None or is_word.mean() > 0.5):
        values, is_word = table.parse(names, booleans=True)
    is_text = is_word.sum(axis=0) > (~np.isnan(values)).sum(axis=0)
    signs = {
        "it holds text": is_text,
        "its name is not like a neuron's": _has_odd_name(names, is_text),
        **_bookkeeping_signs(values, condition),
    }
    reasons = np.select(list(signs.values()), list(signs), "").tolist()
    odd = {name: reason for name, reason in zip(names, reasons, strict=True) if reason}
    listed = "; ".join(f"{name!r} ({reason})" for name, reason in list(odd.items())[:12])
    listed += f"; and {len(odd) - 12:,} more" * (len(odd) > 12)

    keep = np.array([pattern is not None or name not in odd for name in names], dtype=bool)
    if not keep.any():
        raise InputError(
            f"{table.name} has no column of activity{f' but for {listed}' if odd else ''}. "
            "Give `neurons`, `long` or `activity`."
        )
    is_faulty = keep & (is_word | np.isinf(values)).any(axis=0)
    table.numbers([names[index] for index in np.flatnonzero(is_faulty)[:1]])  # names the cell
    note = (
        f"Not scored as neurons: {listed}. Choosing the neurons by a pattern overrides this."
        if pattern is None
        else f"Scored, but perhaps not neurons: {listed}. `ignore` leaves a column out."
    )
    kept = [name for name, is_kept in zip(names, keep, strict=True) if is_kept]
    return kept, values if keep.all() else values[:, keep], [note] * bool(odd) + _unnamed(table)


def _unnamed(table: Table) -> list[str]:
    """A note on columns that hold something but have no name, other than a leading index."""
    cells = table.cells.iloc[:, 1:]
    count = (cells.loc[:, cells.columns == ""] != "").any().sum()
    return [
        f"Not scored as neurons: {count:,} columns with no name. Name them to score them."
    ] * bool(count)


def _refuse_long_layout(table: Table, candidates: Sequence[str]) -> None:
    for name in filter(lambda name: IDENTIFIER.fullmatch(name_key(name)), candidates):
        raise InputError(
            f"{table.name} has a column {name!r}, so it seems to have a row for each neuron and "
            f"trial. If so, add `long={(name, 'VALUE')}`, where VALUE is the column of activity. "
            "If each neuron has its own column, name them with `neurons='PATTERN'`."
        )


def _matching(table: Table, candidates: Sequence[str], pattern: str) -> list[str]:
    names = [name for name in candidates if fnmatchcase(name.casefold(), pattern.casefold())]
    if not names:
        raise InputError(
            f"No column of {table.name} matches `neurons={pattern!r}`, in which * stands for any "
            f"text, as in 'unit_*'. {did_you_mean(pattern, candidates[:1000])}"
        )
    return names


def _has_odd_name(names: Sequence[str], is_text: Array) -> Array:
    """Names that logs use, and those without a digit where most of the columns are numbered."""
    is_known = np.array([bool(BOOKKEEPING.fullmatch(name_key(name))) for name in names], dtype=bool)
    is_numbered = np.array([bool(re.search(r"\d", name)) for name in names], dtype=bool)
    others = is_numbered[~is_text & ~is_known]
    return is_known | (~is_numbered & (2 * others.sum() > len(others)))


def _bookkeeping_signs(values: Array, condition: Array) -> dict[str, Array]:
    """For each sign in its values that a column is no neuron, a mask of the columns with it."""
    varies = (values[1:] != values[0]).any(axis=0) & ~np.isnan(values).any(axis=0)
    rises = (values[1:] >= values[:-1]).all(axis=0)
    order = np.argsort(condition, kind="stable")
    is_repeat = np.diff(condition[order]) == 0
    with np.errstate(invalid="ignore"):  # an infinite value is reported later
        steps = values[order[1:][is_repeat]] - values[order[:-1][is_repeat]]
        is_exact = varies & (steps == 0).all(axis=0)
        ascending = np.sort(values, axis=0)
        gaps = ascending[1:] - ascending[:-1]
    # Trial numbers stay distinct whole numbers, close together, when rows are dropped or sorted.
    is_serial = (gaps >= 1).all(axis=0) & ((gaps == 1).mean(axis=0) > 0.5)
    # A model's activations are all exact, and rise with the rows if those are sorted.
    is_model = is_exact.sum() > (varies & ~is_exact).sum()
    return {
        "it repeats the condition exactly": is_exact & ~is_model,
        "it counts or times the trials": varies & ~is_exact & (rises | is_serial),
        "it counts a condition's repeats": varies & ~is_exact & (steps == 1).all(axis=0),
    }
