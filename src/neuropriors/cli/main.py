"""The entry point. A command's libraries load only once it is chosen, so --help is instant."""

import os
import sys
from argparse import ArgumentParser
from collections.abc import Sequence
from importlib import import_module
from importlib.metadata import version

from neuropriors.cli import run
from neuropriors.cli.terminal import with_flags
from neuropriors.errors import InputError

COMMANDS = {
    "predict": "say whether a task design should give modular or mixed neurons",
    "measure": "score how modular recorded or simulated neurons are",
}


def main(arguments: Sequence[str] | None = None) -> int:
    """Run one command, and return its exit status: 2 for bad input."""
    words = list(sys.argv[1:] if arguments is None else arguments)
    # Snakemake must see its arguments untouched, --help among them.
    if words[:1] == ["run"]:
        run.main(words[1:])
    chosen = parser().parse_args(words)
    try:
        import_module(f"neuropriors.cli.{chosen.command}.command").main(chosen)
        sys.stdout.flush()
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
    for name, summary in COMMANDS.items():
        command = commands.add_parser(name, help=summary, description=f"{summary.capitalize()}.")
        import_module(f"neuropriors.cli.{name}.arguments").add_arguments(command)
    return root
