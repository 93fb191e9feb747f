"""The arguments that say where the data are. Each has the name of a keyword of `load`."""

import math
from argparse import ArgumentParser, Namespace
from typing import Any

from neuropriors.errors import InputError

NAMED_PERIODS = {"pi": math.pi, "2pi": math.tau}
SEVERAL: dict[str, Any] = {"nargs": "+", "action": "extend"}


def add_design_arguments(parser: ArgumentParser) -> None:
    """Add the options that say how to read a design from a table, which `predict` has too."""
    table = parser.add_argument_group("the table")
    for flag, metavar, text in [
        ("--vars", "COLUMN", "the task variables, two or more; position=x,y has several columns"),
        ("--categorical", "COLUMN", "columns whose numbers are labels; text always is"),
        ("--circular", "COLUMN:PERIOD", "columns that wrap round, as angle:360 or phase:2pi"),
        (
            "--where",
            "COLUMN=VALUE",
            "use only these rows; also != < <= > >=, in quotes; repeat = to allow several values",
        ),
        ("--missing", "WORD", "further words or numbers that mean a missing value"),
        ("--fill", "COLUMN=VALUE", "what an empty cell of that column means"),
    ]:
        is_required = flag == "--vars"
        table.add_argument(
            flag, **SEVERAL, default=[], required=is_required, metavar=metavar, help=text
        )
    table.add_argument(
        "--time", metavar="COLUMN", help="the rows are samples of behaviour at these seconds"
    )
    table.add_argument(
        "--accept",
        **SEVERAL,
        choices=["codes", "repeats", "overlap"],
        help="overrule a check: a value such as -999 is true; equal rows are separate trials; "
        "windows are meant to overlap",
    )


def add_load_arguments(parser: ArgumentParser) -> None:
    """Add every option of `load`."""
    add_design_arguments(parser)
    _add_layouts(parser)
    _add_time(parser)
    neurons = parser.add_argument_group("sessions and neurons")
    for flag, metavar, text in [
        ("--session", "COLUMN", "each row's session; a neuron is its session and its name"),
        ("--ignore", "COLUMN", "columns that are not neurons, and don't tell sessions apart"),
        ("--quality", "LABEL", "the labels from sorting to keep; by default, all but noise"),
    ]:
        neurons.add_argument(flag, **SEVERAL, metavar=metavar, help=text)
    neurons.add_argument("--min-rate", type=float, metavar="HZ", help="leave out slower neurons")


def keywords(args: Namespace) -> dict[str, Any]:
    """A command's arguments as its function takes them. A flag has its keyword's name."""
    given = {name: value for name, value in vars(args).items() if name not in {"command", "json"}}
    given["variables"] = given.pop("vars")
    given["circular"] = dict(map(_parse_circular, args.circular))
    return given | {"fill": dict(map(_parse_fill, args.fill))}


def _add_layouts(parser: ArgumentParser) -> None:
    group = parser.add_argument_group(
        "where the activity is",
        "By default, in TABLE: a row a trial and a column a neuron, or an NWB file's own.",
    )
    layouts = group.add_mutually_exclusive_group()
    for flag, metavar, text in [
        (
            "--activity",
            "FILE[:KEY]",
            "in a NumPy, MATLAB, HDF5 or NWB file, or a Suite2p folder; :KEY alone is in TABLE",
        ),
        ("--spikes", "PATH", "in Kilosort's, Phy's or IBL's folder, or a file of times and units"),
        ("--neurons", "PATTERN", "in the columns that match, such as 'unit_*'"),
    ]:
        layouts.add_argument(flag, **SEVERAL, metavar=metavar, help=text)
    layouts.add_argument(
        "--long",
        nargs=2,
        metavar=("NEURON", "VALUE"),
        help="in these columns of a TABLE with a row for each neuron and trial",
    )
    group.add_argument(
        "--axes", nargs="+", choices=["trials", "neurons", "time"], help="an array's, in order"
    )
    group.add_argument(
        "--array-order",
        choices=["table", "trials"],
        help="if TABLE was sorted: an array follows its rows, or the trials as they were run",
    )


def _add_time(parser: ArgumentParser) -> None:
    time = parser.add_argument_group("time, in seconds")
    time.add_argument(
        "--align", metavar="COLUMN", help="each trial's event; start_time+cue adds two columns"
    )
    time.add_argument(
        "--window", nargs=2, type=float, metavar=("START", "STOP"), help="the span to count over"
    )
    time.add_argument("--step", type=float, metavar="S", help="also score each window this long")
    time.add_argument("--bin-width", type=float, metavar="S", help="of an array's time bins")
    time.add_argument("--frame-rate", type=float, metavar="HZ", help="if the file has none")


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
