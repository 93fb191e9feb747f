"""Tables that a spreadsheet may open."""

from typing import Any

import pandas as pd

# A spreadsheet runs a cell that starts with one of these, unless an apostrophe comes first.
FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r")


def with_text_as_text(table: pd.DataFrame) -> pd.DataFrame:
    """The table with an apostrophe before each cell and name that would be taken for a formula."""
    safe = table.rename(columns=_as_text)
    for place, kind in enumerate(table.dtypes):
        if not pd.api.types.is_numeric_dtype(kind):
            safe.isetitem(place, table.iloc[:, place].map(_as_text))
    return safe


def _as_text(cell: Any) -> Any:
    if not (isinstance(cell, str) and cell.startswith(FORMULA_STARTS)):
        return cell
    return f"'{cell}" if pd.isna(pd.to_numeric(cell, errors="coerce")) else cell
