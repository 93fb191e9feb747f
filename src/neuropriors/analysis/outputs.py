"""The folder that `measure` writes to `out`, in which it touches only files of its own."""

import json
from collections.abc import Sequence
from hashlib import sha256
from os.path import lexists
from pathlib import Path
from tempfile import TemporaryDirectory

import pandas as pd

from neuropriors.analysis.methods import methods_text
from neuropriors.analysis.result import Measurement
from neuropriors.errors import InputError, reading
from neuropriors.io.cells import with_text_as_text

FIGURES = "modularity.png", "modularity.pdf", "modularity.svg"
ALWAYS = "result.json", "methods.md", "neurons.csv", "conditions.csv", *FIGURES, "theory.png"
WITH_STEPS = "windows.csv", "windows.png"
# The SHA-256 of each file as it was written. One that has been edited since is the user's.
DIGESTS = ".neuropriors-sha256"


def write_record(found: Measurement, folder: Path, inputs: Sequence[Path], has_steps: bool) -> None:
    """Replace an earlier record with this one, once all of it has been made."""
    try:
        folder.mkdir(parents=True, exist_ok=True)
        with TemporaryDirectory(dir=folder, prefix=".") as temporary:
            made = Path(temporary)
            _write_files(made, found, has_steps)
            files = sorted(made.iterdir())
            (made / DIGESTS).write_text("".join(map(_digest, files)), encoding="utf-8")
            for path in earlier_record(folder, inputs, has_steps):
                path.unlink()
            for path in made / DIGESTS, *files:
                path.replace(folder / path.name)
    except OSError as error:
        raise InputError(f"Can't write to {folder}: {error.strerror or error}.") from None


def earlier_record(folder: Path, inputs: Sequence[Path], has_steps: bool) -> list[Path]:
    """Its files that are as it left them. Any other file in the way of a new record is refused."""
    if any(each.is_file() for each in (folder, *folder.parents)):
        raise InputError(f"`out` needs a folder, and a file stands in the way of {folder}.")
    listing, own = folder / DIGESTS, []
    with reading(folder, "a folder", OSError):
        written = listing.read_text("utf-8", "replace") if listing.is_file() else ""
        for path in map(folder.joinpath, ALWAYS + WITH_STEPS):
            obstacle = f"{path}, which it didn't write or which has been edited since"
            if path.is_file() and any(map(path.samefile, filter(Path.exists, inputs))):
                obstacle = f"the input {path}"
            elif path.is_file() and _digest(path) in written:
                own.append(path)
            if path not in own and lexists(path) and (has_steps or path.name in ALWAYS):
                raise InputError(
                    f"`out` would overwrite {obstacle}. Move that, or choose another folder."
                )
    return own


def _condition_table(found: Measurement) -> pd.DataFrame:
    """Each condition's task, if there are any; its levels; and last its number of trials."""
    tables = []
    for task, each in found.each_task.items():
        design = each.recording.design
        columns = [pd.Series([task] * len(design.counts), name="task")] if task else []
        for variable, levels in zip(design.variables, design.cells.T, strict=True):
            columns.append(pd.Series(map(variable.label, levels), name=variable.name))
        tables.append(pd.concat([*columns, pd.Series(design.counts, name="trials")], axis=1))
    return pd.concat(tables, ignore_index=True)


def _write_files(folder: Path, found: Measurement, has_steps: bool) -> None:
    tables = {"neurons.csv": found.neuron_table(), "conditions.csv": _condition_table(found)}
    if has_steps:
        tables["windows.csv"] = found.to_frame()
        found.plot(folder / "windows.png")
    for name, table in tables.items():
        with_text_as_text(table).to_csv(folder / name, index=False)
    figure = found.plot(windows=False)
    for name in FIGURES:
        figure.savefig(folder / name)
    found.plot_theory(folder / "theory.png")
    record = json.dumps(found.to_dict(), indent=2, allow_nan=False)
    (folder / "result.json").write_text(f"{record}\n", encoding="utf-8")
    (folder / "methods.md").write_text(methods_text(found), encoding="utf-8")


def _digest(path: Path) -> str:
    """A line as sha256sum writes it."""
    return f"{sha256(path.read_bytes()).hexdigest()}  {path.name}\n"
