"""The arguments of `neuropriors predict`."""

from argparse import ArgumentParser
from pathlib import Path

from neuropriors.cli.load_arguments import add_design_arguments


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
        help="draw each pair of variables' joint range in a .png, .pdf or .svg file, "
        "and with --power, the power curves",
    )
    power = parser.add_argument_group("how large an experiment must be to test the theory")
    power.add_argument(
        "--power",
        action="store_true",
        help="simulate the chance of telling the predicted code from the alternative",
    )
    for flag, text in [
        ("--power-neurons", "the numbers of recorded neurons to try (default: 10 30 50 100 200)"),
        ("--power-trials", "the numbers of trials a condition to try (default: 5 10 20 30)"),
    ]:
        power.add_argument(flag, type=int, nargs="+", metavar="N", help=text)
    for flag, metavar, text in [
        ("--baseline", "SPIKES", "a neuron's mean count in its worst condition (default: 2)"),
        ("--modulation", "SPIKES", "how many more it has in its best (default: 2)"),
        ("--tuned", "SHARE", "the share of recorded neurons that are tuned (default: 1)"),
    ]:
        power.add_argument(flag, type=float, metavar=metavar, help=text)
    power.add_argument(
        "--pilot",
        type=Path,
        metavar="FOLDER",
        help="take the signal from a pilot recording: the folder that measure --out wrote for it",
    )
    power.add_argument("--seed", type=int, default=0, help="seeds the simulations (default: 0)")
