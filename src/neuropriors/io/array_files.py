"""Named arrays in NumPy, HDF5 and MATLAB files. Sizes are read first, and nothing is unpickled."""

import re
import zipfile
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from math import prod
from os import PathLike
from pathlib import Path
from typing import IO, Any

import numpy as np
import pandas as pd

from neuropriors.arrays import Array
from neuropriors.errors import InputError, did_you_mean, reading, refuse_past
from neuropriors.io import matlab
from neuropriors.io.cells import name_key

SUFFIXES = (".npy", ".npz", ".mat", ".h5", ".hdf5")
RAGGED = "r"  # beside NumPy's letters: arrays of different lengths, such as spike times
UUID = r"\.[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}"
ON_OBJECTS = (
    "Objects are never loaded, because they can run code. Save numbers padded with NaN, or text "
    "made with .astype(str). In MATLAB, use cellstr() or table2struct()."
)


@dataclass(frozen=True)
class Entry:
    """What a file says of one array, and how to read it."""

    shape: tuple[int, ...]
    kind: str  # NumPy's letter for its values
    size: int  # in bytes
    load: Callable[[], Any]

    @property
    def is_vector(self) -> bool:
        return sum(size > 1 for size in self.shape) <= 1 and self.kind in "biufSU"


@dataclass(frozen=True)
class ArrayFile:
    """A file of named arrays, with dots between nested names. That of a .npy file is called ''."""

    path: Path
    entries: dict[str, Entry]

    def describe(self, key: str) -> str:
        """An array as the user would name it."""
        return f"{self.path}:{key}" if key else str(self.path)

    def listing(self, keys: Sequence[str]) -> str:
        """Some arrays, with their shapes."""
        return ", ".join(f"{key} {self.entries[key].shape}" for key in keys[:20]) or "none"

    def find(self, name: str) -> str:
        """The key of an array: by its whole name, or as the one field with that name."""
        name = _dotted(name)
        fields = [key for key in self.entries if key.endswith(f".{name}")]
        if name in self.entries or len(fields) == 1:
            return name if name in self.entries else fields[0]
        inside = [key for key in self.entries if key.startswith(f"{name}.")]
        hint = did_you_mean(name, filter(None, self.entries))
        hint = f"It could mean {self.listing(inside or fields)}." if inside or fields else hint
        raise InputError(f"{self.path} has no array {name!r}. {hint}{self._on_objects()}")

    def read(self, key: str) -> Array:
        """One array, if it can be read safely."""
        entry, name = self.entries[key], self.describe(key)
        if entry.kind == "O":
            raise InputError(f"{name} holds objects. {ON_OBJECTS}")
        refuse_past(entry.size, matlab.MAX_ARRAY_BYTES, "bytes when unpacked", name)
        with reading(self.path, f"a {self.path.suffix or '.npy'} file"):
            return entry.load()

    def vectors(self, struct: str, length: int) -> dict[str, str]:
        """The keys of a struct's vectors of this length, by their fields' names."""
        return {
            key.rpartition(".")[2]: key
            for key, entry in self.entries.items()
            if key.rpartition(".")[0] == struct and entry.is_vector and prod(entry.shape) == length
        }

    def labels(self, activity: str, names: pd.Index) -> pd.DataFrame:
        """The vectors with a value for each neuron, indexed by any that has better names."""
        struct, neurons, labels = activity.rpartition(".")[0], len(names), {}
        for key in sorted(self.entries, key=lambda key: key.rpartition(".")[0] != struct):
            entry, field = self.entries[key], key.rpartition(".")[2]
            if entry.is_vector and prod(entry.shape) == neurons and key != activity:
                labels[key if field in labels else field] = _decoded(self.read(key)).ravel()
        texts = (each for each in labels.values() if each.dtype.kind == "U" and neurons > 1)
        distinct = (each for each in texts if len(set(each)) == neurons)
        return pd.DataFrame(labels, index=next(distinct, names))

    def columns(self, wanted: Sequence[str], struct: str) -> pd.DataFrame:
        """A table of the vectors that lie beside the wanted ones, and are as long."""
        keys, named = set(map(name_key, wanted)), defaultdict[str, dict[str, str]](dict)
        for key, entry in self.entries.items():
            parent, _, field = key.rpartition(".")
            is_column = entry.is_vector or entry.shape[1:] in ((2,), (3,))  # as a position is
            if is_column and name_key(field) in keys and _dotted(struct) in ("", parent):
                named[parent][field] = key
        if not named:
            raise InputError(
                f"{self.describe(struct)} has no vector called {' or '.join(map(repr, wanted))}. "
                f"It holds {self.listing(list(self.entries))}.{self._on_objects()}"
            )
        best, *others = sorted(named, key=lambda parent: -len(named[parent]))
        if others and len(named[others[0]]) == len(named[best]):
            raise InputError(
                f"In {self.path}, both {best!r} and {others[0]!r} could be the trials. "
                f"Name one, as in {self.describe(others[0])}."
            )
        length, *lengths = {max(self.entries[at].shape, default=1) for at in named[best].values()}
        if lengths:
            listed = self.listing(list(named[best].values()))
            raise InputError(f"In {self.path}, the variables differ in length: {listed}.")
        columns: dict[str, Array] = {}
        for field, key in (self.vectors(best, length) | named[best]).items():
            values = self.read(key).reshape(length, -1)
            names = [f"{field}_{axis}" for axis in "xyz"] if values.shape[1] > 1 else [field]
            columns.update(zip(names, values.T, strict=False))
        return pd.DataFrame(columns)

    def _on_objects(self) -> str:
        has_objects = any(entry.kind == "O" for entry in self.entries.values())
        return f" It also holds objects. {ON_OBJECTS}" if has_objects else ""


def split_key(argument: str | PathLike[str]) -> tuple[Path, str]:
    """The path and the key in FILE[:KEY]. A colon may also follow a drive, or be in a name."""
    text = str(argument)
    if Path(text).exists() or not (parts := re.fullmatch(r"(..+):([^:\\]+)", text)):
        return Path(text), ""
    return Path(parts[1]), parts[2]


def open_arrays(path: Path) -> ArrayFile:
    """The arrays in a file, or in a folder of .npy files."""
    suffix = path.suffix.lower()
    if path.is_dir():
        files = latest_files(path).items()
        return ArrayFile(path, {name[:-4]: _npy(at) for name, at in files if name.endswith(".npy")})
    if suffix == ".npy":
        return ArrayFile(path, {"": _npy(path)})
    return ArrayFile(path, dict({".npz": _npz, ".mat": _matlab}.get(suffix, _hdf5)(path)))


def latest_files(folder: Path) -> dict[str, Path]:
    """A folder's files by name, as ALF has them: without a UUID, and from the last #revision#."""
    files = [*sorted(folder.glob("*.*")), *sorted(folder.glob("#*#/*.*"))]
    return {re.sub(UUID, "", file.name): file for file in files}


@contextmanager
def open_hdf5(path: Path, kind: str) -> Iterator[Any]:
    """An HDF5 file, also if a notebook has locked it. Only a failed read is its own fault."""
    import h5py

    with reading(path, kind):
        path.stat()
        try:
            file = h5py.File(path)
        except BlockingIOError:
            file = h5py.File(path, locking=False)
    with file, reading(path, kind, faults=OSError):
        yield file


def _npy(path: Path) -> Entry:
    """Mapped into memory, so that its size needs no limit."""
    with reading(path, "a .npy file"), path.open("rb") as file:
        shape, dtype = _header(file)
    return Entry(shape, dtype.kind, 0, partial(np.load, path, "r", allow_pickle=False))


def _npz(path: Path) -> Iterator[tuple[str, Entry]]:
    def load(name: str) -> Array:
        with np.load(path, allow_pickle=False) as arrays:
            return arrays[name]

    with reading(path, "a .npz file"), zipfile.ZipFile(path) as archive:
        headers = {name: _header(archive.open(name)) for name in archive.namelist()}
    for name, (shape, dtype) in headers.items():
        entry = Entry(shape, dtype.kind, prod(shape) * dtype.itemsize, partial(load, name))
        yield _dotted(name.removesuffix(".npy")), entry


def _hdf5(path: Path) -> Iterator[tuple[str, Entry]]:
    import h5py

    def load(name: str, field: str) -> Array:
        with open_hdf5(path, "an HDF5 file") as file:
            return _decoded(np.asarray(file[name][field or ()]))

    with open_hdf5(path, "an HDF5 file") as file:
        names: list[str] = []
        with reading(path, "an HDF5 file"):
            file.visit(names.append)
        for name in names:
            if isinstance(data := file[name], h5py.Dataset) and data.shape is not None:
                for field in data.dtype.names or [""]:
                    dtype = data.dtype[field] if field else data.dtype
                    kind = "U" if h5py.check_string_dtype(dtype) else dtype.kind
                    key = _dotted(f"{name}/{field}")
                    yield key, Entry(data.shape, kind, data.nbytes, partial(load, name, field))


def _matlab(path: Path) -> Iterator[tuple[str, Entry]]:
    import h5py

    if h5py.is_hdf5(path):
        with open_hdf5(path, "a .mat file") as file:
            values = list(matlab.version_7_3(file))
    else:
        values = list(matlab.before_version_7_3(path))
    for key, value in values:
        if isinstance(value, matlab.Unread):
            yield key, Entry(value.shape, "f" if value.size else "O", value.size, list)
        elif hasattr(value, "toarray"):
            yield key, Entry(value.shape, value.dtype.kind, 8 * prod(value.shape), value.toarray)
        else:
            kind = RAGGED if value.dtype == object else value.dtype.kind
            yield key, Entry(value.shape, kind, value.nbytes, value.view)


def _dotted(name: str) -> str:
    return name.strip("/").replace("/", ".")


def _decoded(array: Array) -> Array:
    is_bytes = array.dtype.kind in "OS"
    return np.char.decode(array.astype("S"), errors="replace") if is_bytes else array


def _header(file: IO[bytes]) -> tuple[tuple[int, ...], np.dtype[Any]]:
    if np.lib.format.read_magic(file) == (1, 0):
        return np.lib.format.read_array_header_1_0(file)[::2]
    return np.lib.format.read_array_header_2_0(file)[::2]
