"""A measurement for other programs: JSON fields, and the files of --out."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import pandas as pd

from neuropriors.cli.measure.measurement import Measurement, Population
from neuropriors.errors import InputError
from neuropriors.io.design import Design
from neuropriors.metrics.tuning_modularity import USED

NEURONS, TRIALS, FIGURE = FILES = "neurons.csv", "conditions.csv", "modularity.png"
# A spreadsheet runs a cell that starts with one of these, unless an apostrophe comes first.
FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r")


def fields(found: Measurement, design: Design) -> dict[str, Any]:
    """What --json prints of the measurement."""
    return _population_fields(found.whole) | {
        "groups": {label: _population_fields(each) for label, each in found.groups.items()},
        "rows_used": len(design.rows),
        "rows_dropped": design.dropped,
        "conditions": len(found.trials),
        "trials_per_condition": _extremes(found.trials),
        "variables": {
            variable.name: {"kind": variable.kind, "levels": levels}
            for variable, levels in zip(design.variables, found.trials.index.levshape, strict=True)
        },
        "notes": [*design.notes, *found.notes],
    }


def check_folder(folder: Path, inputs: Sequence[Path]) -> None:
    """Stop, before any work, if writing to `folder` would fail or replace an input."""
    if any(path.is_file() for path in (folder, *folder.parents)):
        raise InputError(f"--out needs a folder, and a file stands in the way of {folder}.")
    for output in (folder / name for name in FILES):
        if output.exists() and any(path.exists() and output.samefile(path) for path in inputs):
            raise InputError(f"--out would overwrite the input {output}. Choose another folder.")


def write(folder: Path, found: Measurement, labels: list[str] | None) -> None:
    """Write the tables and the figure."""
    # Matplotlib takes as long to import as all the rest.
    from neuropriors.cli.measure.plot import save_plot

    neurons = found.whole.tuning.to_frame()
    if labels is not None:
        neurons.insert(1, "group", labels)
    trials = found.trials.rename("trials").reset_index(allow_duplicates=True)
    try:
        folder.mkdir(parents=True, exist_ok=True)
        for name, table in (NEURONS, neurons), (TRIALS, trials):
            table.map(_as_text).rename(columns=_as_text).to_csv(folder / name, index=False)
        save_plot(folder / FIGURE, found)
    except OSError as error:
        raise InputError(f"Can't write to {folder}: {error.strerror or error}.") from None


def _population_fields(population: Population) -> dict[str, Any]:
    tuning, neurons = population.tuning, population.tuning.to_frame()
    return {
        "score": tuning.score,
        "interval": tuning.interval,
        "reference": tuning.reference,
        "neurons_used": int(tuning.used.sum()),
        "neurons_total": len(neurons),
        "neurons_left_out": neurons["status"][neurons["status"] != USED].value_counts().to_dict(),
        "trials_per_neuron": _extremes(neurons["trials"]),
        "bootstrap_draws_skipped": tuning.draws_skipped,
        "cinfom": population.cinfom,
        "cinfom_shuffled": population.cinfom_shuffled,
    }


def _extremes(counts: pd.Series) -> list[int]:
    return [int(counts.min()), int(counts.max())]


def _as_text(cell: Any) -> Any:
    if not (isinstance(cell, str) and cell.startswith(FORMULA_STARTS)):
        return cell
    return f"'{cell}" if pd.isna(pd.to_numeric(cell, errors="coerce")) else cell
