"""The arguments that name a table and a design in it, which `predict` and `measure` share."""

import math
from argparse import ArgumentParser, Namespace
from typing import Any

from neuropriors.errors import InputError

NAMED_PERIODS = {"pi": math.pi, "2pi": math.tau}


def add_design_arguments(parser: ArgumentParser) -> None:
    """Add the options that say how to read a design from a table."""
    for flag, metavar, text in [
        ("--vars", "COLUMN", "the task variables, two or more"),
        ("--categorical", "COLUMN", "variables whose numbers are labels; text always is"),
        ("--circular", "COLUMN:PERIOD", "variables that wrap round, as angle:360 or phase:2pi"),
        (
            "--where",
            "COLUMN=VALUE",
            "use only these rows; repeat a column to allow several values, "
            "or write COLUMN!=VALUE to leave one out",
        ),
        ("--missing", "WORD", "further words or numbers that mean a missing value"),
        ("--fill", "COLUMN=VALUE", "what an empty cell of that column means"),
    ]:
        parser.add_argument(
            flag,
            nargs="+",
            action="extend",
            default=[],
            required=flag == "--vars",
            metavar=metavar,
            help=text,
        )


def keywords(args: Namespace) -> dict[str, Any]:
    """A command's arguments as its function takes them. A flag has its keyword's name."""
    given = {name: value for name, value in vars(args).items() if name not in {"command", "json"}}
    given["variables"] = given.pop("vars")
    given["circular"] = dict(map(_parse_circular, args.circular))
    return given | {"fill": dict(map(_parse_fill, args.fill))}


def _parse_circular(text: str) -> tuple[str, float]:
    name, _, written = text.rpartition(":")
    try:
        period = NAMED_PERIODS.get(written.lower()) or float(written)
    except ValueError:
        period = math.nan
    if not (name and 0 < period < math.inf):
        raise InputError(
            f"--circular needs COLUMN:PERIOD with a positive period, such as angle:360 or "
            f"phase:2pi, and has {text!r}."
        )
    return name, period


def _parse_fill(text: str) -> tuple[str, str]:
    column, _, value = text.partition("=")
    if not (column and value):
        raise InputError(f"--fill needs COLUMN=VALUE, such as contrast=0, and has {text!r}.")
    return column, value
