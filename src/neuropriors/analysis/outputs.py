"""The folder that `measure` writes to `out`, in which it touches only files of its own."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from hashlib import file_digest
from os.path import lexists
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Self

import pandas as pd

from neuropriors.analysis.methods import methods_text
from neuropriors.analysis.result import Measurement, TimeCourse
from neuropriors.data.design import Design
from neuropriors.errors import InputError, reading
from neuropriors.io.spreadsheet import with_text_as_text

FIGURES = "modularity.png", "modularity.pdf", "modularity.svg"
ALWAYS = "result.json", "methods.md", "neurons.csv", "conditions.csv", *FIGURES, "theory.png"
WITH_STEPS, WITH_TASKS = ("windows.csv", "windows.png"), ("task_neurons.csv",)
# The SHA-256 of each file as it was written. One that has been edited since is the user's.
DIGESTS = ".neuropriors-sha256"


@dataclass(frozen=True)
class OutputFolder:
    """Where to write, and which files."""

    path: Path
    names: tuple[str, ...]
    inputs: Sequence[Path]

    @classmethod
    def checked(cls, path: Path, inputs: Sequence[Path], has_steps: bool, has_tasks: bool) -> Self:
        """Stop, before any work, if writing there would fail or replace a file of the user's."""
        if any(each.is_file() for each in (path, *path.parents)):
            raise InputError(f"`out` needs a folder, and a file stands in the way of {path}.")
        names = [*ALWAYS, *(WITH_STEPS if has_steps else ()), *(WITH_TASKS if has_tasks else ())]
        folder = cls(path, tuple(names), inputs)
        folder._own_files()
        return folder

    def write(self, found: Measurement) -> None:
        """Replace an earlier record with this one, once all of it has been made."""
        try:
            self.path.mkdir(parents=True, exist_ok=True)
            with TemporaryDirectory(dir=self.path, prefix=".") as temporary:
                made = Path(temporary)
                _write_files(made, found)
                earlier = self._own_files()
                lines = [f"{_digest(made / name)}  {name}\n" for name in self.names]
                (made / DIGESTS).write_text("".join(lines), encoding="utf-8")
                for path in earlier:
                    path.unlink()
                for name in DIGESTS, *self.names:
                    (made / name).replace(self.path / name)
        except OSError as error:
            raise InputError(f"Can't write to {self.path}: {error.strerror or error}.") from None

    def _own_files(self) -> list[Path]:
        """Those of an earlier record that are as it left them. Any other in the way is refused."""
        listing, own = self.path / DIGESTS, []
        with reading(self.path, "a folder", OSError):
            written = listing.read_text("utf-8", "replace") if listing.is_file() else ""
            for name in *ALWAYS, *WITH_STEPS, *WITH_TASKS:
                path = self.path / name
                if path.is_file() and any(map(path.samefile, filter(Path.exists, self.inputs))):
                    obstacle = f"the input {path}"
                elif path.is_file() and f"{_digest(path)}  {name}\n" in written:
                    own.append(path)
                    continue
                else:
                    obstacle = f"{path}, which it didn't write or which has been edited since"
                if name in self.names and lexists(path):
                    raise InputError(
                        f"`out` would overwrite {obstacle}. Move that, or choose another folder."
                    )
        return own


def condition_table(design: Design) -> pd.DataFrame:
    """Each condition's levels, and last its number of trials."""
    columns = [
        pd.Series(map(variable.label, levels), name=variable.name)
        for variable, levels in zip(design.variables, design.cells.T, strict=True)
    ]
    return pd.concat([*columns, pd.Series(design.counts, name="trials")], axis=1)


def _write_files(folder: Path, found: Measurement) -> None:
    tables = {
        "neurons.csv": found.neuron_table(),
        "conditions.csv": condition_table(found.recording.design),
    }
    if found.tasks:
        own = [each.neuron_table().assign(task=name) for name, each in found.tasks.items()]
        tables["task_neurons.csv"] = pd.concat(own, ignore_index=True)
    if isinstance(found, TimeCourse):
        tables["windows.csv"] = found.to_frame()
        found.plot(folder / "windows.png")
    for name, table in tables.items():
        with_text_as_text(table).to_csv(folder / name, index=False)
    figure = Measurement.plot(found)
    for name in FIGURES:
        figure.savefig(folder / name)
    found.plot_theory(folder / "theory.png")
    record = json.dumps(found.to_dict(), indent=2, allow_nan=False)
    (folder / "result.json").write_text(f"{record}\n", encoding="utf-8")
    (folder / "methods.md").write_text(methods_text(found), encoding="utf-8")


def _digest(path: Path) -> str:
    with path.open("rb") as file:
        return file_digest(file, "sha256").hexdigest()
