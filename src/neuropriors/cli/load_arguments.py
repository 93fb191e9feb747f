"""The arguments that say where the data are. Each is a keyword of `load`, which checks it."""

import math
import re
from argparse import ArgumentParser, Namespace
from typing import Any

from neuropriors.errors import InputError

NAMED_PERIODS = {"pi": math.pi, "2pi": math.tau}
SEVERAL: dict[str, Any] = {"nargs": "+", "action": "extend"}


def add_design_arguments(parser: ArgumentParser) -> None:
    """Add the options that say how to read a design from a table, which `predict` has too."""
    add = parser.add_argument_group("the table").add_argument
    for flag, metavar, text in [
        ("--vars", "COLUMN", "the task variables, two or more; position=x,y has several columns"),
        ("--categorical", "COLUMN", "columns whose numbers are labels; text always is"),
        ("--circular", "COLUMN:PERIOD", "columns that wrap round, as angle:360 or phase:2pi"),
        ("--where", "COLUMN=VALUE", "use only these rows; also != < <= > >=; repeat = for 'or'"),
        ("--missing", "WORD", "further words or numbers that mean a missing value"),
        ("--fill", "COLUMN=VALUE", "what an empty cell of that column means"),
        ("--accept", "CHECK", "overrule a refusal that offers codes, repeats, overlap or order"),
    ]:
        add(flag, **SEVERAL, default=[], required=flag == "--vars", metavar=metavar, help=text)
    add("--time", metavar="COLUMN", help="the rows are samples of behaviour at these seconds")


def add_load_arguments(parser: ArgumentParser) -> None:
    """Add every option of `load`."""
    add_design_arguments(parser)
    add = parser.add_argument_group(
        "where the activity is",
        "By default, in TABLE: a row a trial and a column a neuron, or an NWB file's own. "
        "A :KEY alone is in TABLE's file.",
    ).add_argument
    for flag, metavar, text in [
        ("--activity", "FILE[:KEY]", "in a NumPy, MATLAB, HDF5 or NWB file, or a Suite2p folder"),
        ("--spikes", "PATH", "in Kilosort's, Phy's or IBL's folder, or a file of times and units"),
        ("--neurons", "PATTERN", "in the columns that match, such as 'unit_*'"),
        ("--axes", "AXIS", "an array's axes, in order: trials, neurons and time"),
    ]:
        add(flag, **SEVERAL, metavar=metavar, help=text)
    add("--long", nargs=2, metavar=("NEURON", "VALUE"), help="a row for each neuron and trial")

    add = parser.add_argument_group("time, in seconds").add_argument
    add("--align", metavar="COLUMN", help="each trial's event; start_time+cue adds two columns")
    add("--window", nargs=2, type=float, metavar=("START", "STOP"), help="the span to count over")
    add("--step", type=float, metavar="S", help="also score each window this long")
    add("--bin-width", type=float, metavar="S", help="of an array's time bins")
    add("--frame-rate", type=float, metavar="HZ", help="if the file has none")

    add = parser.add_argument_group("sessions and neurons").add_argument
    for flag, metavar, text in [
        ("--session", "COLUMN", "each row's session; a neuron is its session and its name"),
        ("--ignore", "COLUMN", "columns that are not neurons, and don't tell sessions apart"),
        ("--quality", "LABEL", "the labels from sorting to keep; by default, all but noise"),
    ]:
        add(flag, **SEVERAL, metavar=metavar, help=text)
    add("--min-rate", type=float, metavar="HZ", help="leave out slower neurons")


def keywords(args: Namespace) -> dict[str, Any]:
    """A command's arguments as its function takes them. A flag has its keyword's name."""
    given = {name: value for name, value in vars(args).items() if name not in {"command", "json"}}
    given["variables"] = given.pop("vars")
    given["circular"] = dict(map(_parse_circular, args.circular))
    return given | {"fill": dict(map(_parse_fill, args.fill))}


def _parse_circular(text: str) -> tuple[str, float]:
    if not (parts := re.fullmatch(r"(?i)(.+):(2?pi|(\d+\.?\d*|\.\d+)(e[+-]?\d+)?)", text)):
        raise InputError(
            "--circular needs COLUMN:PERIOD with a positive period, such as angle:360 or "
            f"phase:2pi, and has {text!r}."
        )
    return parts[1], NAMED_PERIODS.get(parts[2].lower()) or float(parts[2])


def _parse_fill(text: str) -> tuple[str, str]:
    column, _, value = text.partition("=")
    if not (column and value):
        raise InputError(f"--fill needs COLUMN=VALUE, such as contrast=0, and has {text!r}.")
    return column, value
