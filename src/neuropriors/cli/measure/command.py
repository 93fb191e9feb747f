"""Run `neuropriors measure`."""

from argparse import Namespace

import pandas as pd

from neuropriors.analysis.measure import measure
from neuropriors.analysis.time_course import TimeCourse
from neuropriors.cli.load_arguments import keywords
from neuropriors.cli.measure.wording import report
from neuropriors.cli.terminal import print_json, worded
from neuropriors.errors import InputError


def main(args: Namespace) -> None:
    if not args.trials:
        args.trials = [_last_word(args)]
    found = measure(**keywords(args))
    if args.json:
        print_json(found)
        return
    print(report(found))
    if isinstance(found, TimeCourse):
        print(f"\n{_over_time(found)}")


def _last_word(args: Namespace) -> str:
    """TABLE may follow an option's one value, as in `--by area trials.csv`."""
    for values in args.activity, args.spikes, args.by, args.session:
        if values and len(values) > 1:
            return values.pop()
    raise InputError("Name a TABLE of trials, before the options.")


def _over_time(found: TimeCourse) -> str:
    """Each window, with the groups that get a score in it, and any notes of its own."""
    table = found.to_frame()
    table = table[table["score"].notna() | ~table["start"].duplicated()]
    if not found.groups:
        table = table.drop(columns="group")
    seconds = dict.fromkeys(["start", "stop"], "{:g}".format)
    lines = [
        table.to_string(
            index=False, formatters=seconds, float_format="{:.2f}".format, na_rep="none"
        )
    ]
    own = [
        (note, f"{each['start']:g}")
        for each in found.windows
        for note in each["notes"]
        if note not in found.notes
    ]
    for note, starts in pd.DataFrame(own, columns=["note", "start"]).groupby("note", sort=False)[
        "start"
    ]:
        lines += worded([f"In the windows from {', '.join(starts)} s: {note}"])
    return "\n".join(lines)
