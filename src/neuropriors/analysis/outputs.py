"""The files that `measure` writes to `out`."""

from collections.abc import Sequence
from pathlib import Path

from neuropriors.analysis.result import Measurement
from neuropriors.analysis.time_course import TimeCourse
from neuropriors.errors import InputError
from neuropriors.io.spreadsheet import with_text_as_text

NEURONS, TRIALS = "neurons.csv", "conditions.csv"
FIGURES = "modularity.png", "modularity.pdf", "modularity.svg"
THEORY_FIGURE = "theory.png"
WINDOWS, TIME_FIGURE = "windows.csv", "windows.png"
FILES = NEURONS, TRIALS, *FIGURES, THEORY_FIGURE, WINDOWS, TIME_FIGURE


def check_folder(folder: Path, inputs: Sequence[Path]) -> None:
    """Stop, before any work, if writing to `folder` would fail or replace an input."""
    if any(path.is_file() for path in (folder, *folder.parents)):
        raise InputError(f"`out` needs a folder, and a file stands in the way of {folder}.")
    for output in (folder / name for name in FILES):
        if output.exists() and any(path.exists() and output.samefile(path) for path in inputs):
            raise InputError(f"`out` would overwrite the input {output}. Choose another folder.")


def write(folder: Path, found: Measurement) -> None:
    """Write the tables and the figure."""
    neurons = found.neuron_table()
    trials = found.trial_counts.rename("trials").reset_index(allow_duplicates=True)
    tables = {NEURONS: neurons, TRIALS: trials}
    try:
        folder.mkdir(parents=True, exist_ok=True)
        if isinstance(found, TimeCourse):
            tables[WINDOWS] = found.to_frame()
            found.plot(folder / TIME_FIGURE)
        for name, table in tables.items():
            with_text_as_text(table).to_csv(folder / name, index=False)
        for name in FIGURES:
            Measurement.plot(found, folder / name)
        found.plot_theory(folder / THEORY_FIGURE)
    except OSError as error:
        raise InputError(f"Can't write to {folder}: {error.strerror or error}.") from None
