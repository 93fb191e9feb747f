"""One task variable: how a column is read as numeric, categorical or circular, and its code."""

import unicodedata
from dataclasses import dataclass
from typing import Literal

import numpy as np

from neuropriors.arrays import Array
from neuropriors.errors import InputError
from neuropriors.io.cells import MISSING_AMONG_NUMBERS, show_number
from neuropriors.io.table import Table

Kind = Literal["numeric", "categorical", "circular"]

MAX_LEVELS = 200  # of a categorical variable
# Also matches what is meant as a number but isn't a plain one, such as 1,250.5 or (3).
NUMBER_LIKE = r"[-+−(]?[.,]?\d[\d.,'\s ]*[-)]?"


@dataclass(frozen=True, eq=False)
class Variable:
    """A variable's distinct levels, in order, and the one that each trial has."""

    name: str
    kind: Kind
    levels: Array  # floats, or for a column of words, strings
    index: Array  # (trials,), into `levels`
    period: float | None = None

    @property
    def values(self) -> Array:
        """Each trial's level."""
        return self.levels[self.index]

    @property
    def counts(self) -> Array:
        """The number of trials at each level."""
        return np.bincount(self.index, minlength=len(self.levels))

    def label(self, level: int) -> str:
        """The level at this position, as text."""
        value = self.levels[level]
        return value if isinstance(value, str) else show_number(value)

    def code(self) -> Array:
        """The standardised code (levels x dimensions).

        It is the value itself, a one-hot vector or (cos, sin), in the span that the levels reach.
        Over the trials it has mean 0 and a variance that averages 1 a dimension.
        """
        if self.kind == "categorical":
            code = np.eye(len(self.levels))
        elif self.period is not None:
            angle = 2 * np.pi * self.levels / self.period
            code = np.column_stack([np.cos(angle), np.sin(angle)])
        else:
            code = self.levels[:, None] / np.abs(self.levels).max()  # so that squares are finite
        share = self.counts / len(self.index)
        code = code - share @ code
        if code.shape[1] >= len(code):  # n levels span only n - 1 dimensions
            code = code @ np.linalg.svd(code)[2][: len(code) - 1].T
        return code / np.sqrt((share @ code**2).mean())

    def describe(self) -> str:
        """How the column was read."""
        size = len(self.levels)
        if self.kind == "categorical":
            shown = [f"{self.label(i)!r} ({self.counts[i]:,})" for i in range(min(size, 8))]
            return f"categorical, {size} levels: {', '.join(shown)}{', ...' * (size > 8)}"
        kind = "numeric" if self.period is None else f"circular with period {self.period:g}"
        return f"{kind}, {size:,} levels from {self.levels[0]:g} to {self.levels[-1]:g}"


def read_column(
    table: Table, name: str, categorical: bool, period: float | None
) -> tuple[Kind, Array, Array]:
    """A column's kind, its values as floats or strings, and a mask of those that are missing."""
    numbers, is_word = (array[:, 0] for array in table.parse([name]))
    if is_word.any() and not categorical:
        _refuse_stray_words(table, name, is_word, must_be_numbers=period is not None)
    if is_word.any() or categorical:
        text = table.text(name).str.normalize("NFC")
        is_missing = table.is_missing(name)
        if not categorical:
            _refuse_respellings(table, name, text[~is_missing].unique().tolist())
        if np.isnan(numbers[~is_missing]).any():
            return "categorical", text.to_numpy(), is_missing
    if np.isinf(numbers).any():
        table.numbers([name])  # raises, and names the cell
    kind: Kind = "categorical" if categorical else "numeric" if period is None else "circular"
    return kind, numbers, np.isnan(numbers)


def make_variable(name: str, kind: Kind, values: Array, period: float | None) -> Variable:
    """A variable from the values of the trials that are used."""
    if values.dtype == object:
        levels = np.array(sorted(set(values)), dtype=object)
        position = {level: i for i, level in enumerate(levels)}
        index = np.array([position[value] for value in values])
    else:
        # 0 and 360 degrees are one level, as are 0.3 and 0.1 + 0.2.
        scale = period or np.abs(values).max() or 1
        place = np.round(values / scale, 14) if period is None else np.round(values / scale, 9) % 1
        _, first, index = np.unique(place.round(14), return_index=True, return_inverse=True)
        order = np.argsort(values[first])
        levels, index = values[first][order], np.argsort(order)[index]
    if kind == "categorical" and len(levels) > MAX_LEVELS:
        raise InputError(
            f"{name!r} has {len(levels):,} levels, and the limit for a categorical variable is "
            f"{MAX_LEVELS}. Group its levels, or choose a column that is not an identifier."
        )
    return Variable(name, kind, levels, index, period)


def doubts(variable: Variable) -> list[str]:
    """Sentences on readings of a column that the user may not have meant."""
    name, levels = variable.name, variable.levels
    if variable.period is not None and np.ptp(levels) < variable.period / 20:
        return [f"{name!r} covers under 5% of its period. Is the period in the column's units?"]
    if variable.period is not None and np.ptp(levels) > 3 * variable.period:
        like = " Its values look like degrees, whose period is 360 or 180." * (variable.period < 7)
        return [f"{name!r} spans {np.ptp(levels) / variable.period:.0f} of its periods.{like}"]
    if levels.dtype != object:
        return []
    notes = [
        f"{level!r} is kept as a level of {name!r}. If it marks a missing value, "
        f"add `missing={[level]}`."
        for level in levels
        if level.lower() in MISSING_AMONG_NUMBERS | {"?", "-", "--", ".", "undefined", "missing"}
    ]
    if len(levels) > 2 and all(level.lstrip("+-−$£€.")[:1].isdigit() for level in levels):
        notes.append(
            f"{name!r} is read as unordered categories. If its levels are amounts, "
            "write them as plain numbers, without units."
        )
    return notes


def level_key(level: str) -> str:
    """What a level shares with a slip of the keyboard for it."""
    return " ".join(unicodedata.normalize("NFKC", level).casefold().split()).rstrip(".")


def _refuse_stray_words(table: Table, name: str, is_word: Array, must_be_numbers: bool) -> None:
    """Stop where a column is mostly numbers, by cells or by distinct values, but not all."""
    text = table.text(name).str.normalize("NFKC")
    is_filled = ~text.str.lower().isin(MISSING_AMONG_NUMBERS).to_numpy() & ~table.is_missing(name)
    is_meant = is_filled & (~is_word | text.str.fullmatch(NUMBER_LIKE).to_numpy())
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
