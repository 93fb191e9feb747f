"""The entry point. A command's libraries load only once it is chosen, so --help is instant."""

import os
import sys
import warnings
from argparse import ArgumentParser
from collections.abc import Sequence
from importlib import import_module
from importlib.metadata import version

import neuropriors
from neuropriors.cli import run
from neuropriors.cli.arguments import add_measure_arguments, add_predict_arguments
from neuropriors.cli.load_arguments import keywords
from neuropriors.cli.terminal import as_json, with_flags
from neuropriors.errors import InputError

COMMANDS = {
    "predict": ("say whether a task should give modular or mixed neurons", add_predict_arguments),
    "measure": ("score how modular recorded or simulated neurons are", add_measure_arguments),
}


def main(arguments: Sequence[str] | None = None) -> int:
    """Run one command, and return its exit status: 2 for bad input."""
    words = list(sys.argv[1:] if arguments is None else arguments)
    # Snakemake must see its arguments untouched, --help among them.
    if words[:1] == ["run"]:
        run.main(words[1:])
    chosen = parser().parse_args(words)
    try:
        options = keywords(chosen)
        verbose = options.pop("verbose")
        with warnings.catch_warnings():
            warnings.showwarning = lambda message, *_: print(message, file=sys.stderr)
            found = getattr(neuropriors, chosen.command)(**options)
        report = import_module(f"neuropriors.cli.{chosen.command}").report
        print(as_json(found) if chosen.json else report(found, verbose), flush=True)
    except BrokenPipeError:
        # The reader, such as `head`, has left. Python's own flush at exit must not fail again.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 1
    except InputError as error:
        print(with_flags(str(error)), file=sys.stderr)
        return 2
    return 0


def parser() -> ArgumentParser:
    """The parser of every command."""
    root = ArgumentParser(
        prog="neuropriors",
        description="What structure do biological constraints put into a neural network?",
    )
    root.add_argument("--version", action="version", version=f"%(prog)s {version('neuropriors')}")
    commands = root.add_subparsers(dest="command", required=True)
    commands.add_parser("run", help="run the pipeline here; takes Snakemake's arguments")
    for name, (summary, add_arguments) in COMMANDS.items():
        command = commands.add_parser(name, help=summary, description=f"{summary.capitalize()}.")
        add_arguments(command)
    return root
