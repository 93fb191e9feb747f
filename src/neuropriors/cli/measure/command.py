"""Run `neuropriors measure`."""

import json
from argparse import Namespace

from neuropriors.cli.design_arguments import load_design
from neuropriors.cli.measure import outputs, wording
from neuropriors.cli.measure.measurement import measure, task_variables
from neuropriors.cli.predict.forecast import forecast
from neuropriors.cli.predict.wording import headline
from neuropriors.errors import InputError
from neuropriors.io.activity import ArrayFile, open_arrays
from neuropriors.io.design import Design
from neuropriors.io.recording import Recording, from_array, from_long, from_wide
from neuropriors.io.table import Table


def main(args: Namespace) -> None:
    is_wide = args.activity is None and args.long is None
    if args.by is not None and is_wide:
        raise InputError(
            "--by needs a label for each neuron, which a wide table has no place for. Use a long "
            "table or a .npz or .mat file, or measure each group in turn, as in --neurons 'V1_*'."
        )
    if args.ignore and not is_wide:
        raise InputError("--ignore is for wide tables. With --long or --activity, leave it out.")
    arrays = None if args.activity is None else open_arrays(args.activity)
    if args.out:
        outputs.check_folder(args.out, [args.table, *([arrays[0].path] if arrays else [])])

    table, design = load_design(args)
    conditions = task_variables(design, args.bins)
    recording = _recording(args, table, design, arrays)
    found = measure(recording, conditions)
    verdict, prediction = _prediction(design)
    if args.out:
        outputs.write(args.out, found, recording.labels)
    if args.json:
        fields = outputs.fields(found, design) | {
            "prediction": {"verdict": verdict, "summary": prediction}
        }
        print(json.dumps(fields, indent=2, allow_nan=False))
    else:
        print(wording.report(table.name, design, found, prediction))


def _recording(
    args: Namespace, table: Table, design: Design, arrays: tuple[ArrayFile, str] | None
) -> Recording:
    if arrays:
        return from_array(table, design, *arrays, args.by)
    if args.long:
        return from_long(table, design, args.long[0], args.long[1], args.by)
    filtered = [rule.partition("=")[0].removesuffix("!") for rule in args.where]
    return from_wide(table, design, args.ignore + filtered, args.neurons)


def _prediction(design: Design) -> tuple[str | None, str]:
    """What `predict` says. A design past the theory's limits can still be measured."""
    try:
        found = forecast(design)
    except InputError as error:
        return None, f"None. {error}"
    return found.verdict, headline(found)
