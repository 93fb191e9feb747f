"""The arguments of `neuropriors measure`."""

from argparse import ArgumentParser
from pathlib import Path

from neuropriors.cli.design_arguments import add_design_arguments


def add_arguments(parser: ArgumentParser) -> None:
    """Add the command's arguments to its parser."""
    add_design_arguments(parser)
    layouts = parser.add_argument_group(
        "where the activity is", "By default, in TABLE: a row a trial and a column a neuron."
    ).add_mutually_exclusive_group()
    layouts.add_argument(
        "--activity",
        metavar="FILE[:KEY]",
        help="in a .npy, .npz or .mat array with a trial for each row of TABLE",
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
    parser.add_argument(
        "--ignore",
        nargs="+",
        action="extend",
        default=[],
        metavar="COLUMN",
        help="columns that are not neurons",
    )
    parser.add_argument(
        "--by",
        metavar="NEURON_LABEL",
        help="also score each group of neurons: a column of a long table, or an array in FILE",
    )
    parser.add_argument(
        "--bins",
        type=int,
        metavar="N",
        help="cut each numeric or circular variable with more levels into N equally filled bins",
    )
    parser.add_argument("--json", action="store_true", help="print the result as JSON")
    parser.add_argument(
        "--out",
        type=Path,
        metavar="FOLDER",
        help="write tables of neurons and trials, and a figure",
    )
