"""What the text in a table's cell means: a name, a number, a missing value or a formula."""

import re
import unicodedata

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from neuropriors.arrays import Array

# Missing in any column, in any letter case.
MISSING = frozenset({"", "n/a", "#n/a", "nan", "<na>", "nat", "<undefined>", "<missing>"})
# Missing among numbers. Among words they may be levels: no reward, or noradrenaline.
MISSING_AMONG_NUMBERS = MISSING | {"na", "none", "null"}

NUMBER = r"[+-]?(([0-9]+\.?[0-9]*|\.[0-9]+)(e[+-]?[0-9]+)?|inf|infinity)"
DECIMAL_COMMA = r"[+-]?\d*,\d+(e[+-]?\d+)?"
THOUSANDS = r"[+-]?[1-9]\d{0,2}[.,]\d{3}"
# A number and its unit. Only well-known units count, since '2AFC' and '1a' are names.
AMOUNT = r"([$£€]?)([+-]?[\d.,]+)\s?(%|°|deg|[mµμu]?[slg]|sec|k?hz|db|[cmµμu]m|[$£€]?)"
# The typographic minus, and the full-width signs and digits of East Asian keyboards.
PLAIN_SIGNS = {ord("−"): "-"} | {code + 0xFEE0: chr(code) for code in range(ord("%"), ord(":"))}
# A spreadsheet runs a cell that starts with one of these, unless an apostrophe comes first.
FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r")


def name_key(name: str) -> str:
    """What two spellings of one column's name share.

    >>> name_key(" Stim Contrast") == name_key("stim_contrast")
    True
    """
    return "".join(
        unicodedata.normalize("NFKC", name).casefold().replace("_", " ").removeprefix("# ").split()
    )


def parse_numbers(spellings: pd.Series, decimal_comma: bool) -> Array:
    """The number that each of a column's distinct texts spells, or NaN.

    `decimal_comma` says that the file is known to write 0,5. Without that, a comma is a decimal
    mark only if the column proves it. What might be a thousands separator is never guessed at.

    >>> parse_numbers(pd.Series(["0,5", "1,250", "left"]), decimal_comma=False).tolist()
    [0.5, 1.25, nan]
    >>> parse_numbers(pd.Series(["500", "1,250"]), decimal_comma=False).tolist()
    [500.0, nan]
    >>> parse_numbers(pd.Series(["0", "25%", "100 %"]), decimal_comma=False).tolist()
    [0.0, 25.0, 100.0]
    """
    text = spellings.str.lower()
    if not text.str.isascii().all():
        text = text.str.translate(PLAIN_SIGNS)
    text = _without_unit(text)
    is_number = text.str.fullmatch(NUMBER)
    commas = text[~is_number].str.fullmatch(DECIMAL_COMMA)
    if decimal_comma or commas.any():
        has_point = is_number & text.str.contains(".", regex=False)
        may_be_thousands = text.str.fullmatch(THOUSANDS)
        if has_point.any():
            if decimal_comma and may_be_thousands[has_point].all():
                is_number &= ~has_point
        elif decimal_comma or (commas & ~may_be_thousands[commas.index]).any():
            text = text.str.replace(",", ".")
            is_number = text.str.fullmatch(NUMBER)
    numbers = np.full(len(text), np.nan)
    numbers[is_number] = text[is_number].astype("float64[pyarrow]")
    return numbers


def as_typed(values: Array) -> Array:
    """Floats without the error of single precision: 0.1, and not 0.10000000149.

    >>> as_typed(np.array([np.float32(0.1), 0.1, 1 / 3])).tolist()
    [0.1, 0.1, 0.3333333333333333]
    """
    with np.errstate(over="ignore", invalid="ignore"):
        is_single = (values.astype(np.float32) == values) & (values % 1 > 0)
    distinct, index = np.unique(values[is_single], return_inverse=True)
    short = np.char.mod("%.6g", distinct).astype(float)
    values = values.copy()
    values[is_single] = np.where(short.astype(np.float32) == distinct, short, distinct)[index]
    return values


def show_number(value: float) -> str:
    """A number as a person would type it, to the precision that a table holds."""
    return f"{value:.12g}"


def show_value(value: object) -> str:
    """A label from an array as text: 3 and not 3.0, and nothing for a missing one."""
    if isinstance(value, bytes):
        return value.decode(errors="replace").strip()
    if pd.isna(value) is True:
        return ""
    return show_number(value) if isinstance(value, float) else str(value).strip()


def as_text(column: pd.Series) -> pd.Series:
    """Cells as trimmed text. An empty one is ''."""
    return column.astype("str").fillna("").str.strip()


def is_number(text: str) -> bool:
    """Whether one cell looks like a number, with either decimal mark."""
    return bool(re.fullmatch(NUMBER, text.strip().lower().translate(PLAIN_SIGNS).replace(",", ".")))


def with_text_as_text(table: pd.DataFrame) -> pd.DataFrame:
    """The table with an apostrophe before each cell and name that would be taken for a formula."""
    safe = table.rename(columns=_escaped)
    for place, kind in enumerate(table.dtypes):
        if not pd.api.types.is_numeric_dtype(kind):
            safe.isetitem(place, table.iloc[:, place].map(_escaped))
    return safe


def _escaped(cell: object) -> object:
    if not (isinstance(cell, str) and cell.startswith(FORMULA_STARTS)):
        return cell
    return f"'{cell}" if pd.isna(pd.to_numeric(cell, errors="coerce")) else cell


def units_in(texts: ArrayLike) -> set[str]:
    """The units of the amounts among some texts, with '' for a plain number. Zero needs none.

    >>> sorted(units_in(["0", "500 ms", "1s", "left"]))
    ['ms', 's']
    """
    text = pd.Series(texts, dtype="str").str.lower()
    amounts = text[text.str.fullmatch(AMOUNT) & text.str.contains("[1-9]")]
    return set(amounts.str.replace(r"[\d.,+\s-]", "", regex=True).unique())


def _without_unit(text: pd.Series) -> pd.Series:
    """Drop a unit that every amount shares."""
    if len(units := units_in(text)) != 1 or units == {""}:
        return text
    return text[text.str.fullmatch(AMOUNT)].str.extract(AMOUNT)[1].reindex(text.index).fillna(text)
