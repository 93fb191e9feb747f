"""The variables of a MATLAB file of any version, with structs and cells opened out."""

import struct
import warnings
import zlib
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from neuropriors.io.faults import refuse_past

MAX_ARRAY_BYTES = 2 * 10**9  # unpacked
COMPRESSED = 15  # the type of a data element, in the MAT-file format's table 1-1


@dataclass(frozen=True)
class Unread:
    """A variable that is too large to load or, with no size, an object of a class."""

    shape: tuple[int, ...] = ()
    size: int = 0


def matlab_values(path: Path) -> Iterator[tuple[str, Any]]:
    """Each array, by a name such as `struct.field`. A cell of unequal vectors has dtype object."""
    from pymatreader import read_mat, whosmat

    sizes, names = _unpacked_sizes(path), None
    if sum(sizes) > MAX_ARRAY_BYTES:  # the smaller variables may be all that is needed
        names, total = [], 0
        for size, (name, shape, _) in sorted(zip(sizes, whosmat(path), strict=False)):
            if (total := total + size) <= MAX_ARRAY_BYTES:
                names.append(name)
            else:
                yield name, Unread(shape, total)
        refuse_past(0 if names else min(sizes), MAX_ARRAY_BYTES, "bytes when unpacked", path)
    with warnings.catch_warnings(action="ignore"):  # they concern objects, which become `Unread`
        variables = read_mat(path, names, ignore_fields=["#subsystem#"])
    objects = _objects(path)
    for name in sorted(variables):
        if not name.startswith("__"):
            # SciPy calls every object 'None'.
            for key, value in _opened("" if name == "None" else name, variables[name]):
                yield key, Unread() if key in objects else value


def _opened(key: str, value: Any) -> Iterator[tuple[str, Any]]:
    if isinstance(value, list) and value and all(isinstance(cell, dict) for cell in value):
        value = {field: [cell.get(field, []) for cell in value] for field in value[0]}
    if isinstance(value, dict) and not {"s0", "_TypeSystem"} & value.keys():  # SciPy's objects
        for field in sorted(value):
            yield from _opened(f"{key}.{field}", value[field])
    elif value is None or isinstance(value, dict):
        yield key, Unread()
    elif isinstance(value, list):
        yield key, _cell_array(value)
    else:
        yield key, value if hasattr(value, "toarray") else np.asarray(value)


def _cell_array(cells: list[Any]) -> Any:
    """An array of the cells' texts or numbers, where [] is missing; or of their vectors."""
    parts = [_cell_array(cell) if isinstance(cell, list) else np.asarray(cell) for cell in cells]
    if any(isinstance(part, Unread) or part.dtype.kind not in "biufU" for part in parts):
        return Unread()
    if all(part.size <= 1 for part in parts):
        empty = "" if any(part.dtype.kind == "U" for part in parts) else np.nan
        return np.array([part.item() if part.size else empty for part in parts])
    if len({part.shape for part in parts}) == 1:
        return np.stack(parts)
    if all(part.ndim <= 1 and part.dtype.kind != "U" for part in parts):
        return np.fromiter((part.ravel() for part in parts), object)
    return Unread()


def _unpacked_sizes(path: Path) -> list[int]:
    """Each variable's bytes, in the order of `whosmat`, without unpacking it."""
    import h5py

    if h5py.is_hdf5(path):
        with h5py.File(path) as file:
            sizes = {name: sum(data.nbytes for data in _datasets(file[name])) for name in file}
        in_cells = sizes.pop("#refs#", 0)
        refuse_past(in_cells, MAX_ARRAY_BYTES, "bytes in cells when unpacked", path)
        return [sizes[name] for name in sorted(sizes)]
    with path.open("rb") as stream:
        order = {b"IM": "<II", b"MI": ">II"}.get(stream.read(128)[126:])
        found = []
        while order and (tag := stream.read(8)):  # version 4 has no header, and no compression
            kind, size = struct.unpack(order, tag)
            end = stream.tell() + size
            if kind == COMPRESSED:
                size = struct.unpack(order, zlib.decompressobj().decompress(stream.read(1024), 8))[
                    1
                ]
            found.append(size)
            stream.seek(end)
    return found


def _objects(path: Path) -> set[str]:
    """Version 7.3 stores an object, such as a categorical, as numbers that only refer to it."""
    import h5py

    if not h5py.is_hdf5(path):
        return set()
    with h5py.File(path) as file:
        objects = (
            data for data in _datasets(file, skip="#") if "MATLAB_object_decode" in data.attrs
        )
        return {data.name[1:].replace("/", ".") for data in objects}


def _datasets(node: Any, skip: str | tuple[()] = ()) -> Iterator[Any]:
    if not hasattr(node, "keys"):
        yield node
        return
    for name in node:
        if not name.startswith(skip):
            yield from _datasets(node[name])
