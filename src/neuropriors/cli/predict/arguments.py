"""The arguments of `neuropriors predict`."""

from argparse import ArgumentParser
from pathlib import Path

from neuropriors.cli.design_arguments import add_design_arguments


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("trials", metavar="TABLE", help="a file of trials")
    add_design_arguments(parser)
    parser.add_argument(
        "--suggest",
        action="store_true",
        help="find the fewest conditions to add so that the design becomes modular",
    )
    parser.add_argument(
        "--towards",
        choices=["modular", "mixed"],
        default="modular",
        help="with mixed, --suggest finds the fewest to leave out so that mixing saves 1%% or more",
    )
    parser.add_argument("--json", action="store_true", help="print the result as JSON")
    parser.add_argument(
        "--plot",
        type=Path,
        metavar="FILE",
        help="draw each pair of variables' joint range in a .png, .pdf or .svg file",
    )
