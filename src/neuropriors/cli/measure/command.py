"""Run `neuropriors measure`."""

from argparse import Namespace

from neuropriors.cli.design_arguments import keywords
from neuropriors.cli.measure.wording import report
from neuropriors.cli.terminal import print_json
from neuropriors.recording.api import measure


def main(args: Namespace) -> None:
    found = measure(**keywords(args))
    if args.json:
        print_json(found)
    else:
        print(report(found))
