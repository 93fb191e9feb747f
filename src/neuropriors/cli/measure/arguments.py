"""The arguments of `neuropriors measure`."""

from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from neuropriors.cli.design_arguments import add_design_arguments

SEVERAL: dict[str, Any] = {"nargs": "+", "action": "extend"}


def add_arguments(parser: ArgumentParser) -> None:
    """Add the command's arguments to its parser."""
    parser.add_argument(
        "trials", nargs="*", metavar="TABLE", help="a file of trials, or one for each session"
    )
    add_design_arguments(parser)
    _add_layouts(parser)
    _add_time(parser)
    _add_neurons(parser)
    parser.add_argument(
        "--covariates", **SEVERAL, metavar="COLUMN", help="account for these first, such as speed"
    )
    parser.add_argument(
        "--interleaved",
        action="store_true",
        help="the conditions came in random order, however TABLE is sorted",
    )
    parser.add_argument(
        "--bins",
        type=int,
        metavar="N",
        help="cut each numeric or circular variable with more levels into N equally filled bins",
    )
    parser.add_argument(
        "--versus",
        **SEVERAL,
        metavar="COLUMN",
        help="a second set of variables for the same conditions: which do the neurons align with?",
    )
    parser.add_argument("--seed", type=int, default=0, help="of the shuffles and simulations")
    parser.add_argument("--json", action="store_true", help="print the result as JSON")
    parser.add_argument("--out", type=Path, metavar="FOLDER", help="write tables and figures")


def _add_layouts(parser: ArgumentParser) -> None:
    layouts = parser.add_argument_group(
        "where the activity is",
        "By default, in TABLE: a row a trial and a column a neuron, or an NWB file's own.",
    ).add_mutually_exclusive_group()
    layouts.add_argument(
        "--activity",
        **SEVERAL,
        metavar="FILE[:KEY]",
        help="in a NumPy, MATLAB, HDF5 or NWB file, or a Suite2p folder; :KEY alone is in TABLE",
    )
    layouts.add_argument(
        "--spikes", **SEVERAL, metavar="FOLDER", help="in Kilosort's, Phy's or IBL's ALF files"
    )
    layouts.add_argument(
        "--long",
        nargs=2,
        metavar=("NEURON", "VALUE"),
        help="in these columns of a TABLE with a row for each neuron and trial",
    )
    layouts.add_argument(
        "--neurons", metavar="PATTERN", help="in the columns that match, such as 'unit_*'"
    )


def _add_time(parser: ArgumentParser) -> None:
    time = parser.add_argument_group("time, in seconds")
    time.add_argument("--align", metavar="COLUMN", help="each trial's event")
    time.add_argument(
        "--window", nargs=2, type=float, metavar=("START", "STOP"), help="the span to count over"
    )
    time.add_argument("--step", type=float, metavar="S", help="also score each window this long")
    time.add_argument("--bin-width", type=float, metavar="S", help="of a time bin or a frame")


def _add_neurons(parser: ArgumentParser) -> None:
    neurons = parser.add_argument_group("neurons")
    for flag, metavar, text in [
        ("--by", "LABEL", "also score each group: a column or array with a label a neuron"),
        ("--session", "COLUMN", "each row's session; a neuron is its session and its name"),
        ("--ignore", "COLUMN", "columns that are not neurons, or don't tell neurons apart"),
        ("--quality", "LABEL", "the labels from sorting to keep; by default, all but noise"),
    ]:
        neurons.add_argument(flag, **SEVERAL, metavar=metavar, help=text)
    neurons.add_argument("--min-rate", type=float, metavar="HZ", help="leave out slower neurons")
