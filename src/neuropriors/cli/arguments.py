"""The arguments of `predict` and `measure`. Each has the name of a keyword of that function."""

from argparse import ArgumentParser

from neuropriors.cli.load_arguments import SEVERAL, add_design_arguments, add_load_arguments


def add_predict_arguments(parser: ArgumentParser) -> None:
    """Add every option of `predict`."""
    add = parser.add_argument
    add("trials", metavar="TABLE", help="a file of trials")
    add_design_arguments(parser)
    add("--task", metavar="COLUMN", help="also predict each task on its own")
    add("--suggest", action="store_true", help="find the fewest conditions to add for modularity")
    add(
        "--towards",
        choices=["modular", "mixed"],
        default="modular",
        help="with mixed, --suggest finds the fewest to leave out so that mixing saves 1%% or more",
    )
    add("--plot", metavar="FILE", help="draw each pair of variables and any power: png, pdf or svg")
    _add_shared(parser, seeded="simulations")

    add = parser.add_argument_group(
        "how large an experiment must be to test the theory",
        "For the suggested design if there is one; and between that and the first, or tasks.",
    ).add_argument
    add("--power", action="store_true", help="simulate the chance of finding what is predicted")
    for flag, text in [
        ("--power-neurons", "the numbers of recorded neurons to try (default: 10 30 50 100 200)"),
        ("--power-trials", "the numbers of trials a condition to try (default: 5 10 20 30)"),
    ]:
        add(flag, type=int, nargs="+", metavar="N", help=text)
    for flag, metavar, text in [
        ("--baseline", "SPIKES", "a neuron's mean count in its worst condition (default: 2)"),
        ("--modulation", "SPIKES", "how many more it has in its best (default: 2)"),
        ("--tuned", "SHARE", "the share of recorded neurons that are tuned (default: 1)"),
    ]:
        add(flag, type=float, metavar=metavar, help=text)
    add("--pilot", metavar="FOLDER", help="or take the signal from what measure --out wrote")


def add_measure_arguments(parser: ArgumentParser) -> None:
    """Add every option of `measure`."""
    add = parser.add_argument
    add("trials", nargs="+", metavar="TABLE", help="a file of trials, or one for each session")
    add_load_arguments(parser)
    add("--out", metavar="FOLDER", help="write tables, figures, result.json and methods.md")
    add("--examples", **SEVERAL, metavar="NEURON", help="those whose tuning --out draws, by name")
    _add_shared(parser, seeded="rotations and shuffles")

    add = parser.add_argument_group("the analysis").add_argument
    for flag, metavar, text in [
        ("--by", "LABEL", "also score each group of neurons with this label, such as area"),
        ("--covariates", "COLUMN", "account for these first, such as speed or position=x,y"),
        ("--versus", "COLUMN", "a second set of variables: which set do single neurons follow?"),
    ]:
        add(flag, **SEVERAL, metavar=metavar, help=text)
    add("--animal", metavar="COLUMN", help="each session's animal; intervals are then over animals")
    add("--task", metavar="COLUMN", help="hold each task against its own design, and compare them")
    add("--design", metavar="FILE", help="the trials to predict from (default: all of TABLE)")
    add("--interleaved", action="store_true", help="trials ran in random order, then were sorted")
    add("--cinfom", action="store_true", help="also compute the paper's metric, which is slow")


def _add_shared(parser: ArgumentParser, seeded: str) -> None:
    add = parser.add_argument
    add("--seed", type=int, default=0, help=f"seeds the {seeded} (default: 0)")
    add("--json", action="store_true", help="print the result as JSON")
    add("--verbose", action="store_true", help="also print how the data were read, and every note")
