"""Activity in a .npy, .npz or .mat file. Shapes are read first, and nothing is ever unpickled."""

import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from math import prod
from pathlib import Path
from tokenize import TokenError
from typing import IO

import numpy as np
from scipy.io import loadmat, whosmat
from scipy.io.matlab import MatReadError
from scipy.sparse import issparse

from neuropriors.arrays import Array
from neuropriors.errors import InputError, did_you_mean

SUFFIXES = (".npy", ".npz", ".mat")
MATLAB_KINDS = {"char": "U", "cell": "U", "struct": "O", "object": "O", "opaque": "O"}


@dataclass(frozen=True)
class Entry:
    """What a file says of one array: its shape, and NumPy's letter for its kind of value."""

    shape: tuple[int, ...]
    kind: str


@dataclass(frozen=True)
class ArrayFile:
    """A file of named arrays. The one array of a .npy file is called ''."""

    path: Path
    entries: dict[str, Entry]

    def describe(self, key: str) -> str:
        """An array as the user would name it."""
        return f"{self.path}:{key}" if key else str(self.path)

    def only_matrix(self) -> str:
        """The name of the activity, for a user who gave none."""
        matrices = [
            key
            for key, entry in self.entries.items()
            if entry.kind in "biuf" and sum(size > 1 for size in entry.shape) > 1
        ]
        candidates = matrices or list(self.entries)
        if len(candidates) != 1:
            listed = ", ".join(f"{key} {self.entries[key].shape}" for key in candidates[:20])
            raise InputError(
                f"{self.path} holds {len(candidates)} arrays that could be the activity: "
                f"{listed or 'none'}. Name one, as in `activity={f'{self.path}:NAME'!r}`."
            )
        return candidates[0]

    def entry(self, key: str) -> Entry:
        """The entry of an array that can be read safely."""
        if key not in self.entries:
            hint = did_you_mean(key, filter(None, self.entries))
            raise InputError(f"{self.path} has no array {key!r}. {hint}")
        if self.entries[key].kind == "O":
            raise InputError(
                f"{self.describe(key)} holds objects, which are never loaded because they can run "
                "code. Save a plain array: numbers padded with NaN, or text with .astype(str)."
            )
        return self.entries[key]

    def read(self, key: str) -> Array:
        """One array, whose size the caller has checked."""
        self.entry(key)
        with _explained(self.path):
            if self.path.suffix.lower() == ".mat":
                array = loadmat(self.path, variable_names=[key])[key]
                return array.toarray() if issparse(array) else array
            with self.path.open("rb") as file:
                loaded = np.load(file, allow_pickle=False)
                return loaded[key] if key else loaded

    def labels(self, key: str, neurons: int) -> list[str]:
        """An array with a value for each neuron, as text."""
        if prod(self.entry(key).shape) != neurons:
            raise InputError(
                f"{self.describe(key)} has shape {self.entries[key].shape}, but a label needs one "
                f"value for each of the {neurons:,} neurons."
            )
        # A cell of a MATLAB cell array is itself an array.
        cells = [np.ravel(cell) for cell in self.read(key).ravel()]
        return [" ".join(map(_as_text, cell.tolist())).strip() for cell in cells]


def open_arrays(argument: str) -> tuple[ArrayFile, str]:
    """The file and the array that FILE[:KEY] names."""
    name, key = argument, ""
    if not argument.lower().endswith(SUFFIXES):
        name, _, key = argument.rpartition(":")
    path = Path(name)
    if path.suffix.lower() not in SUFFIXES:
        raise InputError(
            f"`activity` needs a .npy, .npz or .mat file, and has {argument!r}. "
            "Activity in a table goes in the columns of `trials`."
        )
    with _explained(path):
        file = ArrayFile(path, _entries(path))
    return file, key or file.only_matrix()


def _entries(path: Path) -> dict[str, Entry]:
    if path.suffix.lower() == ".mat":
        with path.open("rb") as file:
            try:
                found = whosmat(file)
            except TypeError:  # SciPy can't list a file that holds an object
                raise ValueError(
                    "it holds something other than plain arrays, such as a MATLAB string or table. "
                    "Save just the numbers, and labels made with cellstr()."
                ) from None
        return {key: Entry(shape, MATLAB_KINDS.get(kind, "f")) for key, shape, kind in found}
    if path.suffix.lower() == ".npy":
        with path.open("rb") as file:
            return {"": _header(file)}
    with zipfile.ZipFile(path) as archive:
        names = archive.namelist()
        return {name.removesuffix(".npy"): _header(archive.open(name)) for name in names}


def _header(file: IO[bytes]) -> Entry:
    is_first_version = np.lib.format.read_magic(file) == (1, 0)
    if is_first_version:
        shape, _, dtype = np.lib.format.read_array_header_1_0(file)
    else:
        shape, _, dtype = np.lib.format.read_array_header_2_0(file)
    return Entry(shape, "O" if dtype.hasobject else dtype.kind)


def _as_text(value: object) -> str:
    if isinstance(value, bytes):
        return value.decode(errors="replace")
    return f"{value:.12g}" if isinstance(value, float) else str(value)


@contextmanager
def _explained(path: Path) -> Iterator[None]:
    """Turn a library's complaint about a file into a message."""
    damage = (ValueError, TypeError, IndexError, EOFError, TokenError, MatReadError, zlib.error)
    try:
        yield
    except NotImplementedError:
        raise InputError(f"{path} is a MATLAB 7.3 file. Save it again with save -v7.") from None
    except OSError as error:
        raise InputError(f"Can't read {path}: {error.strerror or error}.") from None
    except (*damage, zipfile.BadZipFile) as error:
        raise InputError(f"Can't read {path} as a {path.suffix} file: {error}") from None
