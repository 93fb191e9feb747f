"""The variables of a MATLAB file of any version, with structs and cells opened out."""

import struct
import warnings
import zlib
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from scipy.io import loadmat, whosmat
from scipy.sparse import csc_array

from neuropriors.arrays import Array
from neuropriors.errors import reading, refuse_past

MAX_ARRAY_BYTES = 2 * 10**9  # unpacked
COMPRESSED = 15  # the type of a data element, in the MAT-file format's table 1-1


@dataclass(frozen=True)
class Unread:
    """A variable that is too large to load or, with no size, an object of a class."""

    shape: tuple[int, ...] = ()
    size: int = 0


def before_version_7_3(path: Path) -> Iterator[tuple[str, Any]]:
    """Each array, by a name such as `struct.field`. A cell of unequal arrays has dtype object."""
    # Its warnings concern objects, which become `Unread`.
    with reading(path, "a .mat file"), warnings.catch_warnings(action="ignore"):
        sizes, names, total, variables = _unpacked_sizes(path), None, 0, {}
        if sum(sizes) > MAX_ARRAY_BYTES:  # the smaller variables may be all that is needed
            for size, (name, shape, _) in sorted(zip(sizes, whosmat(path), strict=False)):
                variables[name] = Unread(shape, total := total + size)
            names = [name for name, each in variables.items() if each.size <= MAX_ARRAY_BYTES]
        variables |= loadmat(path, variable_names=names) if names != [] else {}
    for name in sorted(name for name in variables if not name.startswith("__")):
        yield from _opened(name, variables[name])


def version_7_3(file: Any) -> Iterator[tuple[str, Any]]:
    """The same from an open HDF5 file, in which axes are reversed and a cell holds references."""
    total = 0

    def value(node: Any) -> Any:
        nonlocal total
        kind = node.attrs.get("MATLAB_class", b"cell").decode()
        if "MATLAB_object_decode" in node.attrs or kind == "function_handle":
            return Unread()
        if "MATLAB_sparse" in node.attrs:
            parts: list[Any] = [
                node[name][:] if name in node else [] for name in ("data", "ir", "jc")
            ]
            return csc_array(tuple(parts), (int(node.attrs["MATLAB_sparse"]), len(parts[2]) - 1))
        if hasattr(node, "keys"):
            fields = {name: value(node[name]) for name in node}
            is_array = any("MATLAB_class" not in node[name].attrs for name in node)
            return {name: _listed(each) for name, each in fields.items()} if is_array else fields
        if node.nbytes > MAX_ARRAY_BYTES:
            return Unread(node.shape[::-1], node.nbytes)
        refuse_past(total := total + node.nbytes, MAX_ARRAY_BYTES, "bytes", file.filename)
        data = np.empty((0, 0)) if node.attrs.get("MATLAB_empty") else node[()].T
        if kind == "char":
            return np.array(["".join(map(chr, row)) for row in data], dtype=str)
        return _mapped(lambda at: value(file[at]), data) if data.dtype == object else data

    for name in sorted(name for name in file if not name.startswith("#")):
        yield from _opened(name, value(file[name]))


def _opened(key: str, value: Any) -> Iterator[tuple[str, Any]]:
    if isinstance(value := _simplified(value), dict):
        for name in sorted(value):
            yield from _opened(f"{key}.{name}", value[name])
    else:
        yield key, value


def _simplified(value: Any) -> Any:
    """A struct as a dict, a cell as one array if it can be, and an array without spare axes."""
    if isinstance(value, dict | Unread) or hasattr(value, "toarray"):
        return value
    if type(value) is not np.ndarray or value.dtype.kind == "c":  # SciPy's classes for objects
        return Unread()
    if value.dtype.names:
        return {
            name: value[name].item() if value.size == 1 else _listed(value[name])
            for name in value.dtype.names
        }
    if value.dtype != object:
        return value.squeeze()
    cells = _mapped(_simplified, value).squeeze()
    parts = list(cells.flat)
    if parts and all(isinstance(part, dict) for part in parts):
        return {
            name: _listed(_mapped(lambda part, at=name: part.get(at, np.empty(0)), cells))
            for name in parts[0]
        }
    if not all(isinstance(part, np.ndarray) and part.dtype.kind in "biufU" for part in parts):
        return Unread()
    if all(part.size <= 1 for part in parts):  # [] is a missing value
        empty = "" if any(part.dtype.kind == "U" for part in parts) else np.nan
        return np.reshape([part.item() if part.size else empty for part in parts], cells.shape)
    if len({part.shape for part in parts}) == 1:
        return np.stack(parts).reshape(cells.shape + parts[0].shape)
    if any(part.dtype.kind == "U" for part in parts):
        return Unread()
    return _mapped(lambda part: part if part.size > 1 else part.ravel(), cells)


def _listed(field: Any) -> Any:
    """One field of a struct array, in MATLAB's own order if each element has one value or shape."""
    if isinstance(field, Unread):
        return field
    listed = _simplified(field.ravel(order="F"))
    return field if getattr(listed, "dtype", None) == object else listed  # noqa: E721


def _mapped(function: Any, cells: Array) -> Array:
    return np.fromiter(map(function, cells.flat), object, cells.size).reshape(cells.shape)


def _unpacked_sizes(path: Path) -> list[int]:
    """Each variable's bytes, in the order of `whosmat`, without unpacking it."""
    with path.open("rb") as stream:
        order = {b"IM": "<II", b"MI": ">II"}.get(stream.read(128)[126:])
        found = []
        while order and (tag := stream.read(8)):  # version 4 has no header, and no compression
            kind, size = struct.unpack(order, tag)
            end = stream.tell() + size
            if kind == COMPRESSED:
                inner_tag = zlib.decompressobj().decompress(stream.read(1024), 8)
                size = struct.unpack(order, inner_tag)[1]
            found.append(size)
            stream.seek(end)
    return found
