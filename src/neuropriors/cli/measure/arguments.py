"""The arguments of `neuropriors measure`."""

from argparse import ArgumentParser
from pathlib import Path

from neuropriors.cli.load_arguments import SEVERAL, add_load_arguments


def add_arguments(parser: ArgumentParser) -> None:
    """Add the command's arguments to its parser."""
    parser.add_argument(
        "trials", nargs="*", metavar="TABLE", help="a file of trials, or one for each session"
    )
    add_load_arguments(parser)
    parser.add_argument(
        "--by", **SEVERAL, metavar="LABEL", help="also score each group of neurons with this label"
    )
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
