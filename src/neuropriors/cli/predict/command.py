"""Run `neuropriors predict`."""

from argparse import Namespace

from neuropriors.analysis.predict import predict
from neuropriors.cli.load_arguments import keywords
from neuropriors.cli.predict.wording import report
from neuropriors.cli.terminal import print_json


def main(args: Namespace) -> None:
    found = predict(**keywords(args))
    if args.json:
        print_json(found)
        return
    print(report(found))
