"""The toolkit's messages and results, as the terminal shows them."""

import ast
import json
import re
import shlex
from collections.abc import Sequence
from typing import Any

from neuropriors.results import Result

MAX_LINES = 11  # of an answer; then come a blank line and any table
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


def short_answer(lines: Sequence[str], notes: Sequence[str], verbose: bool) -> list[str]:
    """The lines, then as many notes as leave the answer short, with flags for arguments."""
    room = max(MAX_LINES - len(lines), 1)
    if not verbose and len(notes) > room:
        notes = [*notes[: room - 1], f"--verbose shows {len(notes) - room + 1} more notes."]
    return [*lines, *map(with_flags, notes)]


def as_json(result: Result) -> str:
    """A result for other programs."""
    return json.dumps(_with_worded_notes(result.to_dict()), indent=2, allow_nan=False)


def _with_worded_notes(keys: dict[str, Any]) -> dict[str, Any]:
    keys["notes"] = list(map(with_flags, keys["notes"]))
    for part in *keys.get("windows", ()), *keys.get("tasks", {}).values():
        _with_worded_notes(part)
    return keys


def _words(value: Any) -> list[str]:
    if isinstance(value, dict):
        return [f"{key}={each}" for key, each in value.items()]
    if isinstance(value, list | tuple):
        return [str(each) for each in value]
    return [] if value is True else [str(value)]
