"""Named arrays in NumPy, HDF5 and MATLAB files. Sizes are read first, and nothing is unpickled."""

import re
import zipfile
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from math import prod
from os import PathLike
from pathlib import Path
from typing import IO, Any

import numpy as np
import pandas as pd

from neuropriors.arrays import Array
from neuropriors.errors import InputError, did_you_mean
from neuropriors.io.cells import name_key, show_value
from neuropriors.io.faults import explained, refuse_past
from neuropriors.io.matlab import MAX_ARRAY_BYTES, Unread, matlab_values

SUFFIXES = (".npy", ".npz", ".mat", ".h5", ".hdf5")
RAGGED = "r"  # beside NumPy's letters: vectors of different lengths, such as spike times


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

    def find(self, name: str, beside: str = "") -> str:
        """The key of an array: by its whole name, or as a field, first of `beside`'s struct."""
        name = name.strip("/").replace("/", ".")
        fields = [key for key in self.entries if key.endswith(f".{name}")]
        for key in name, f"{beside.rpartition('.')[0]}.{name}", *fields[:1] * (len(fields) == 1):
            if key in self.entries:
                return key
        inside = [key for key in self.entries if key.startswith(f"{name}.")]
        hint = did_you_mean(name, filter(None, self.entries))
        hint = f"It could mean {self.listing(inside or fields)}." if inside or fields else hint
        raise InputError(f"{self.path} has no array {name!r}. {hint}{self._on_objects()}")

    def entry(self, key: str) -> Entry:
        """The entry of an array that can be read safely."""
        if self.entries[key].kind == "O":
            raise InputError(
                f"{self.describe(key)} holds objects, which are never loaded because they can run "
                "code. Save a plain array: numbers padded with NaN, or text made with "
                f"{'cellstr()' if self.path.suffix.lower() == '.mat' else '.astype(str)'}."
            )
        return self.entries[key]

    def read(self, key: str) -> Array:
        """One array."""
        refuse_past(
            self.entry(key).size, MAX_ARRAY_BYTES, "bytes when unpacked", self.describe(key)
        )
        with explained(self.path, f"a {self.path.suffix or '.npy'} file"):
            return self.entries[key].load()

    def labels(self, key: str, neurons: int) -> list[str]:
        """An array with a value for each neuron, as text."""
        if prod(self.entry(key).shape) != neurons or not self.entries[key].is_vector:
            raise InputError(
                f"{self.describe(key)} has shape {self.entries[key].shape}, but a label needs one "
                f"value for each of the {neurons:,} neurons."
            )
        return [show_value(value) for value in self.read(key).ravel().tolist()]

    def columns(self, wanted: Sequence[str], struct: str) -> pd.DataFrame:
        """A table of the vectors that lie beside the wanted ones, and are as long."""
        structs: dict[str, dict[str, str]] = {}
        for key, entry in self.entries.items():
            parent, _, field = key.rpartition(".")
            if entry.is_vector and struct.strip("/").replace("/", ".") in ("", parent):
                structs.setdefault(parent, {})[field] = key
        keys = set(map(name_key, wanted))
        found = {at: [f for f in fields if name_key(f) in keys] for at, fields in structs.items()}
        most = max(map(len, found.values()), default=0)
        if not most:
            raise InputError(
                f"{self.describe(struct)} has no vector called {' or '.join(map(repr, wanted))}. "
                f"It holds {self.listing(list(self.entries))}.{self._on_objects()}"
            )
        best, *others = [at for at in found if len(found[at]) == most]
        if others:
            raise InputError(
                f"In {self.path}, both {best!r} and {others[0]!r} could be the trials. "
                f"Name one, as in {self.describe(others[0])}."
            )
        sizes = {field: prod(self.entries[key].shape) for field, key in structs[best].items()}
        if len({sizes[field] for field in found[best]}) > 1:
            listed = self.listing([structs[best][field] for field in found[best]])
            raise InputError(f"In {self.path}, the variables differ in length: {listed}.")
        fields = [field for field in sizes if sizes[field] == sizes[found[best][0]]]
        return pd.DataFrame({field: self.read(structs[best][field]).ravel() for field in fields})

    def _on_objects(self) -> str:
        has_objects = any(entry.kind == "O" for entry in self.entries.values())
        return (
            " MATLAB's strings, categoricals and tables can't be read, so save them with cellstr() "
            "or table2struct()."
        ) * (has_objects and self.path.suffix.lower() == ".mat")


def split_key(argument: str | PathLike[str]) -> tuple[Path, str]:
    """The path and the key in FILE[:KEY]. A colon may also follow a drive, or be in a name."""
    text = str(argument)
    if Path(text).exists() or not (parts := re.fullmatch(r"(..+):([^:\\]+)", text)):
        return Path(text), ""
    return Path(parts[1]), parts[2]


def open_arrays(path: Path) -> ArrayFile:
    """The arrays in a file, or in a folder of .npy files."""
    suffix = path.suffix.lower()
    with explained(path, f"a {suffix or '.npy'} file"):
        path.stat()
        if path.is_dir():
            entries = {file.stem: _npy(file) for file in sorted(path.glob("*.npy"))}
        elif suffix == ".npy":
            entries = {"": _npy(path)}
        else:
            entries = dict({".npz": _npz, ".mat": _matlab}.get(suffix, _hdf5)(path))
    return ArrayFile(path, entries)


def _npy(path: Path) -> Entry:
    """Mapped into memory, so that its size needs no limit."""
    with explained(path, "a .npy file"), path.open("rb") as file:
        shape, dtype = _header(file)
    return Entry(shape, _kind(dtype), 0, partial(np.load, path, "r", allow_pickle=False))


def _npz(path: Path) -> Iterator[tuple[str, Entry]]:
    def load(name: str) -> Array:
        with np.load(path, allow_pickle=False) as arrays:
            return arrays[name]

    with zipfile.ZipFile(path) as archive:
        for name in archive.namelist():
            shape, dtype = _header(archive.open(name))
            entry = Entry(shape, _kind(dtype), prod(shape) * dtype.itemsize, partial(load, name))
            yield name.removesuffix(".npy").replace("/", "."), entry


def _hdf5(path: Path) -> Iterator[tuple[str, Entry]]:
    import h5py

    def load(name: str, field: str) -> Array:
        with h5py.File(path) as file:
            array = np.asarray(file[name][field or ()])
        return (
            np.char.decode(array.astype("S"), errors="replace")
            if array.dtype.kind in "OS"
            else array
        )

    with h5py.File(path) as file:
        names: list[str] = []
        file.visit(names.append)
        for name in names:
            if isinstance(data := file[name], h5py.Dataset) and data.shape is not None:
                for field in data.dtype.names or [""]:
                    dtype = data.dtype[field] if field else data.dtype
                    kind = "U" if h5py.check_string_dtype(dtype) else _kind(dtype)
                    key = f"{name}/{field}".rstrip("/").replace("/", ".")
                    yield key, Entry(data.shape, kind, data.nbytes, partial(load, name, field))


def _matlab(path: Path) -> Iterator[tuple[str, Entry]]:
    for key, value in matlab_values(path):
        if isinstance(value, Unread):
            yield key, Entry(value.shape, "f" if value.size else "O", value.size, list)
        elif hasattr(value, "toarray"):
            yield key, Entry(value.shape, value.dtype.kind, 8 * prod(value.shape), value.toarray)
        else:
            kind = RAGGED if value.dtype == object else value.dtype.kind
            yield key, Entry(value.shape, kind, value.nbytes, value.view)


def _header(file: IO[bytes]) -> tuple[tuple[int, ...], np.dtype[Any]]:
    if np.lib.format.read_magic(file) == (1, 0):
        return np.lib.format.read_array_header_1_0(file)[::2]
    return np.lib.format.read_array_header_2_0(file)[::2]


def _kind(dtype: np.dtype[Any]) -> str:
    return "O" if dtype.hasobject else dtype.kind
