"""How the columns of a table are read as a numeric, categorical or circular variable."""

import unicodedata
from collections.abc import Mapping, Sequence

import numpy as np
import pandas as pd

from neuropriors.arrays import Array
from neuropriors.data.design import Kind, Variable
from neuropriors.errors import InputError
from neuropriors.io.cells import AMOUNT, MISSING_AMONG_NUMBERS, show_number, show_value
from neuropriors.io.table import Table

MAX_LEVELS = 200  # of a categorical variable
# Also matches what is meant as a number but isn't a plain one, such as 1,250.5 or (3).
NUMBER_LIKE = r"[-+−(]?[.,]?\d[\d.,'\s ]*[-)]?"
# What programs write where they have no value: rows of nines, and the ends of integer types.
NINES = 10.0 ** np.arange(2, 10) - 1
CODES = np.r_[NINES, -NINES, -9, -99.9, -999.9, -(2**15), 2**15 - 1, 2**16 - 1, -(2**31)]


def read_column(table: Table, name: str, categorical: bool, period: float | None) -> Array:
    """A column as floats or, if it holds words, as strings. A missing value is NaN."""
    is_word = table.parse([name])[1][:, 0]
    if is_word.any() and not categorical:
        _refuse_stray_words(table, name, is_word, must_be_numbers=period is not None)
    numbers = table.decimals(name)
    if is_word.any() or categorical:
        text = table.text(name)
        is_missing = table.is_missing(name)
        if not categorical:
            _refuse_respellings(table, name, text[~is_missing].unique().tolist())
        if np.isnan(numbers[~is_missing]).any():
            return text.mask(is_missing).to_numpy(object)
    if np.isinf(numbers).any():
        table.numbers([name])  # raises, and names the cell
    return numbers


def make_variable(
    name: str,
    columns: Mapping[str, Array],
    categorical: bool,
    period: float | None,
    accept: Sequence[str],
) -> Variable:
    """A variable from its columns, on trials that all have values."""
    categorical = categorical or any(values.dtype == object for values in columns.values())
    if not categorical and "codes" not in accept:
        for column, values in columns.items():
            refuse_codes(values, repr(column))
    parts = [_levels(values, period) for values in columns.values()]
    levels, index = parts[0]
    if len(parts) > 1:
        cells, index = np.unique([index for _, index in parts], axis=1, return_inverse=True)
        levels = np.column_stack([own[at] for (own, _), at in zip(parts, cells, strict=True)])
        if categorical:
            levels = np.array([", ".join(map(show_value, row)) for row in levels], dtype=object)
    if categorical and len(levels) > MAX_LEVELS:
        raise InputError(
            f"{name!r} has {len(levels):,} levels, and the limit for a categorical variable is "
            f"{MAX_LEVELS}. Group its levels, or choose a column that is not an identifier."
        )
    kind: Kind = "categorical" if categorical else "numeric" if period is None else "circular"
    return Variable(name, kind, levels, index.ravel(), period, tuple(columns))


def refuse_codes(values: Array, name: str, codes: Array = CODES) -> None:
    """Stop at a value such as -999 that lies far from all the others."""
    extremes = np.fmin.reduce(values, axis=None), np.fmax.reduce(values, axis=None)
    for code in (value for value in extremes if np.isclose(value, codes, rtol=1e-7).any()):
        rest = values[~np.isin(values, [*codes, code]) & ~np.isnan(values)]
        if not len(rest) or (low := float(rest.min())) == (high := float(rest.max())):
            continue
        gap = max(low - code, code - high)
        is_far = gap > (high - low) * (1 if abs(code) > 100 else 3)
        is_among_counts = low >= 0 and high >= 5 and not (rest % 1).any()
        if is_far or (code <= -99 and low >= 0) or (code == -1 and is_among_counts):
            shown = show_number(round(float(code), 1))
            raise InputError(
                f"{name} holds {shown}, far from its other values, which run from {low:g} to "
                f"{high:g}. If that marks a missing value, add `missing=[{shown}]`. If it is a "
                "true value, add `accept=['codes']`."
            )


def doubts(variable: Variable) -> list[str]:
    """Sentences on readings of a column that the user may not have meant."""
    name, levels, period = variable.name, variable.levels, variable.period
    if period is not None and np.ptp(levels) < period / 20:
        return [f"{name!r} covers under 5% of its period. Is the period in the column's units?"]
    if period is not None and np.ptp(levels) > 3 * period:
        like = " Its values look like degrees, whose period is 360 or 180." if period < 7 else ""
        return [f"{name!r} spans {np.ptp(levels) / period:.0f} of its periods.{like}"]
    if levels.dtype != object or len(variable.columns) > 1:
        return []
    return [
        f"{level!r} is kept as a level of {name!r}. If it marks a missing value, "
        f"add `missing={[level]}`."
        for level in levels
        if level.lower() in MISSING_AMONG_NUMBERS | {"?", "-", "--", ".", "undefined", "missing"}
    ]


def level_key(level: str) -> str:
    """What a level shares with a slip of the keyboard for it."""
    return " ".join(unicodedata.normalize("NFKC", level).casefold().split()).rstrip(".")


def _levels(values: Array, period: float | None) -> tuple[Array, Array]:
    """The distinct values in order, and each trial's place among them."""
    if values.dtype == object:
        index, levels = pd.factorize(values, sort=True)
        return levels, index
    # 0 and 360 degrees are one level, as are 0.3 and 0.1 + 0.2.
    scale = period or np.abs(values).max() or 1
    place = np.round(values / scale, 14) if period is None else np.round(values / scale, 9) % 1
    _, first, index = np.unique(place.round(14), return_index=True, return_inverse=True)
    order = np.argsort(values[first])
    return values[first][order], np.argsort(order)[index]


def _refuse_stray_words(table: Table, name: str, is_word: Array, must_be_numbers: bool) -> None:
    """Stop where a column is mostly numbers, by cells or by distinct values, but not all."""
    text = table.text(name).str.normalize("NFKC")
    is_filled = ~text.str.lower().isin(MISSING_AMONG_NUMBERS).to_numpy() & ~table.is_missing(name)
    is_number_like = text.str.fullmatch(f"{NUMBER_LIKE}|{AMOUNT}", case=False)
    is_meant = is_filled & (~is_word | is_number_like.to_numpy())
    numbers, words = text[is_meant], text[is_filled & ~is_meant]
    if must_be_numbers or len(numbers) >= len(words) or numbers.nunique() > 2 * words.nunique():
        word = table.text(name).iloc[is_word.argmax()][:60]
        raise InputError(
            f"{table.describe_cell(name, int(is_word.argmax()))}, which is not a plain number. "
            f"Correct it or, if it marks a missing value, add `missing={[word]}`. "
            f"If the column holds categories, add `categorical={[name]}`."
        )


def _refuse_respellings(table: Table, name: str, levels: list[str]) -> None:
    """Stop at 'Left' beside 'left': a slip would add a rare level, and change the verdict."""
    seen: dict[str, str] = {}
    for level in levels:
        key = level_key(level)
        if seen.setdefault(key, level) != level:
            raise InputError(
                f"In {table.name}, column {name!r} holds both {seen[key]!r} and {level!r}. "
                f"Spell them alike or, if they are different levels, add `categorical={[name]}`."
            )
