"""What the results of `predict` and `measure` share: their fields are the commands' JSON keys."""

import json
from abc import ABC, abstractmethod
from dataclasses import dataclass, fields
from html import escape
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    import pandas as pd


# Metadata of a field that figures and reports are made from, and that is no JSON key.
DETAIL = {"detail": True}
# Of a field that an option fills. While it is None, it is no JSON key.
ON_REQUEST = {"on_request": True}


@dataclass(frozen=True, eq=False, repr=False)
class Result(ABC):
    """A result that can be printed as JSON, stacked as a table and shown in a notebook."""

    def to_dict(self) -> dict[str, Any]:
        """The JSON that the command prints, as plain lists, numbers and text."""
        keys = {}
        for key in fields(self):
            value = getattr(self, key.name)
            if key.metadata != DETAIL and not (key.metadata == ON_REQUEST and value is None):
                keys[key.name] = value
        return json.loads(json.dumps(keys, default=_plain))

    @abstractmethod
    def to_frame(self) -> "pd.DataFrame":
        """The result as a table."""

    def _repr_html_(self) -> str:
        notes = "".join(f"<li>{escape(note)}</li>" for note in getattr(self, "notes", ()))
        table = self.to_frame().to_html(index=False, na_rep="", float_format="{:.3g}".format)
        return f"<p><code>{escape(repr(self))}</code></p>{table}<ul>{notes}</ul>"


def _plain(value: Any) -> Any:
    return value.to_dict() if isinstance(value, Result) else value.item()
