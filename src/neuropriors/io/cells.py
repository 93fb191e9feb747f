"""What the text in a table's cell means: a name, a number or a missing value."""

import unicodedata

import numpy as np
import pandas as pd

from neuropriors.arrays import Array

# Missing in any column, in any letter case.
MISSING = frozenset({"", "n/a", "#n/a", "nan", "<na>", "nat"})
# Missing among numbers. Among words they may be levels: no reward, or noradrenaline.
MISSING_AMONG_NUMBERS = MISSING | {"na", "none", "null"}

NUMBER = r"[+-]?((\d+\.?\d*|\.\d+)(e[+-]?\d+)?|inf|infinity)"
DECIMAL_COMMA = r"[+-]?\d*,\d+(e[+-]?\d+)?"
THOUSANDS = r"[+-]?[1-9]\d{0,2}[.,]\d{3}"


def name_key(name: str) -> str:
    """What two spellings of one column's name share.

    >>> name_key(" Stim Contrast") == name_key("stim_contrast")
    True
    """
    return "".join(unicodedata.normalize("NFKC", name).casefold().replace("_", " ").split())


def parse_numbers(spellings: pd.Series, decimal_comma: bool) -> Array:
    """The number that each of a column's distinct texts spells, or NaN.

    `decimal_comma` says that the file is known to write 0,5. Without that, a comma is a decimal
    mark only if the column proves it. What might be a thousands separator is never guessed at.

    >>> parse_numbers(pd.Series(["0,5", "1,250", "left"]), decimal_comma=False).tolist()
    [0.5, 1.25, nan]
    >>> parse_numbers(pd.Series(["500", "1,250"]), decimal_comma=False).tolist()
    [500.0, nan]
    """
    text = spellings.str.lower().str.replace("−", "-")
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


def show_number(value: float) -> str:
    """A number as a person would type it, to the precision that a table holds."""
    return f"{value:.12g}"
