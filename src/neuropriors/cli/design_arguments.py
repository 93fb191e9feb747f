"""The arguments that name a table and a design in it, which `predict` and `measure` share."""

import math
from argparse import ArgumentParser, Namespace
from pathlib import Path
from typing import TYPE_CHECKING

from neuropriors.errors import InputError

if TYPE_CHECKING:
    from neuropriors.io.design import Design
    from neuropriors.io.table import Table

NAMED_PERIODS = {"pi": math.pi, "2pi": math.tau}


def add_design_arguments(parser: ArgumentParser) -> None:
    """Add TABLE, --vars, --categorical, --circular and --where."""
    parser.add_argument(
        "table", type=Path, metavar="TABLE", help="a CSV, TSV, Parquet or xlsx file of trials"
    )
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


def load_design(args: Namespace) -> "tuple[Table, Design]":
    """Read the table, and the design that the arguments describe."""
    # Imported here so that --help does not wait for pandas.
    from neuropriors.io.design import Filter, Selection, read_design
    from neuropriors.io.table import read_table

    selection = Selection(
        variables=args.vars,
        categorical=args.categorical,
        periods=dict(map(_parse_circular, args.circular)),
        filters=[Filter(*_parse_where(text)) for text in args.where],
    )
    table = read_table(args.table, args.vars)
    return table, read_design(table, selection)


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


def _parse_where(text: str) -> tuple[str, str, bool]:
    column, equals, value = text.partition("=")
    if not (column and equals) or column.endswith(("<", ">")):
        raise InputError(f"--where needs COLUMN=VALUE or COLUMN!=VALUE, and has {text!r}.")
    return column.removesuffix("!"), value.removeprefix("="), column.endswith("!")
