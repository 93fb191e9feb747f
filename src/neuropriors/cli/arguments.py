"""The arguments of `predict` and `measure`. Each has the name of a keyword of that function."""

from argparse import ArgumentParser
from pathlib import Path

from neuropriors.cli.load_arguments import SEVERAL, add_design_arguments, add_load_arguments


def add_predict_arguments(parser: ArgumentParser) -> None:
    """Add every option of `predict`."""
    parser.add_argument("trials", metavar="TABLE", help="a file of trials")
    add_design_arguments(parser)
    parser.add_argument("--task", metavar="COLUMN", help="also predict each task on its own")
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
    _add_printing(parser)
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
        help="simulate the chance that measure finds what the theory predicts: in the suggested "
        "design if there is one, and between that and the first, or between tasks",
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


def add_measure_arguments(parser: ArgumentParser) -> None:
    """Add every option of `measure`."""
    parser.add_argument(
        "trials", nargs="+", metavar="TABLE", help="a file of trials, or one for each session"
    )
    add_load_arguments(parser)
    analysis = parser.add_argument_group("the analysis")
    for flag, metavar, text in [
        ("--by", "LABEL", "also score each group of neurons with this label, such as area"),
        ("--covariates", "COLUMN", "account for these first, such as speed"),
        ("--versus", "COLUMN", "a second set of variables: which set do single neurons follow?"),
    ]:
        analysis.add_argument(flag, **SEVERAL, metavar=metavar, help=text)
    for flag, metavar, text in [
        ("--animal", "COLUMN", "each session's animal; intervals are then over animals"),
        ("--task", "COLUMN", "hold each task against its own design, and compare the tasks"),
        ("--design", "FILE", "the trials to predict from (default: TABLE, before --where)"),
    ]:
        analysis.add_argument(flag, metavar=metavar, help=text)
    for flag, text in [
        ("--interleaved", "the trials were run in random order, and TABLE sorted afterwards"),
        ("--cinfom", "also compute the paper's metric, which is slow"),
    ]:
        analysis.add_argument(flag, action="store_true", help=text)
    analysis.add_argument("--seed", type=int, default=0, help="of the rotations and shuffles")
    _add_printing(parser)
    parser.add_argument(
        "--out", type=Path, metavar="FOLDER", help="write tables, figures, result.json, methods.md"
    )
    parser.add_argument(
        "--examples", **SEVERAL, metavar="NEURON", help="those whose tuning --out draws, by name"
    )


def _add_printing(parser: ArgumentParser) -> None:
    parser.add_argument("--json", action="store_true", help="print the result as JSON")
    parser.add_argument(
        "--verbose", action="store_true", help="also print how the data were read, and every note"
    )
