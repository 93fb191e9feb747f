"""The toolkit's messages and results, as the terminal shows them."""

import ast
import json
import re
import shlex
from collections.abc import Iterable
from typing import Any

from neuropriors.results import Result

# Every other argument's flag is its own name.
NAMES = {"variables": "--vars", "trials": "TABLE"}
# An argument, perhaps with a value; but not inside the quotes round a user's own text.
ARGUMENT = re.compile(r"""(?<!\w)'[^'\n]*'|`([a-z_]+)(?:=((?:'[^']*'|"[^"]*"|[^`'"])+))?`""")


def with_flags(message: str) -> str:
    """A message with each Python argument written as the command takes it.

    >>> with_flags("Leave it out of `variables`, or add `fill={'left eye': 0}`.")
    "Leave it out of --vars, or add --fill 'left eye=0'."
    """

    def flag(match: re.Match[str]) -> str:
        if not (name := match[1]):
            return match[0]
        try:
            words = _words(ast.literal_eval(match[2])) if match[2] else []
        except (SyntaxError, ValueError):  # no argument, but part of a file's name
            return match[0]
        return shlex.join([NAMES.get(name, f"--{name.replace('_', '-')}"), *words])

    return ARGUMENT.sub(flag, message)


def worded(notes: Iterable[str]) -> list[str]:
    """A result's notes, with flags for arguments."""
    return [with_flags(note) for note in notes]


def print_json(result: Result) -> None:
    """Print a result for other programs."""
    print(json.dumps(_with_worded_notes(result.to_dict()), indent=2, allow_nan=False))


def _with_worded_notes(keys: dict[str, Any]) -> dict[str, Any]:
    windows = (
        {"windows": list(map(_with_worded_notes, keys["windows"]))} if "windows" in keys else {}
    )
    return keys | {"notes": worded(keys["notes"])} | windows


def _words(value: Any) -> list[str]:
    if isinstance(value, dict):
        return [f"{key}={each}" for key, each in value.items()]
    if isinstance(value, list | tuple):
        return [str(each) for each in value]
    return [] if value is True else [str(value)]
