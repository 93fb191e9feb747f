"""What all stored outputs share: each is written whole, and records how it was made."""

import json
import os
import shlex
from collections.abc import Iterator
from contextlib import contextmanager
from importlib.metadata import version
from pathlib import Path
from platform import python_version
from typing import Any, BinaryIO
from zipfile import BadZipFile

from neuropriors.errors import InputError

KEY = "neuropriors"
FORMAT_VERSION = 2
LIBRARIES = "matplotlib", "numba", "numpy", "pandas", "pyarrow", "scipy", "torch"


def record(spec: dict[str, Any], commit: str | None = None) -> str:
    """The provenance of a job's outputs, as JSON."""
    libraries = {"python": python_version()} | {name: version(name) for name in LIBRARIES}
    made = {"spec": spec, "libraries": libraries, "commit": commit}
    return json.dumps({"format": FORMAT_VERSION, **made})


def parse(text: str | bytes, path: Path) -> dict[str, Any]:
    """The provenance in `text`, provided that this release can read the file that it came from."""
    provenance = json.loads(text)
    if provenance["format"] > FORMAT_VERSION:
        raise InputError(
            f"{path} has format version {provenance['format']}, and this release reads up to "
            f"{FORMAT_VERSION}. The file is untouched; upgrade neuropriors to use it."
        )
    return provenance


@contextmanager
def replacing(path: Path) -> Iterator[BinaryIO]:
    """A file that takes the name `path` only once it is complete and on disk."""
    # The name is fixed, so that the next attempt clears up after a job that was killed.
    partial = path.with_name(f".{path.name}.partial")
    try:
        with partial.open("wb") as file:
            yield file
            file.flush()
            os.fsync(file.fileno())
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)


@contextmanager
def reading(path: Path) -> Iterator[None]:
    """Turn any failure to read a stored output into a message that says how to rebuild it."""
    try:
        yield
    except InputError:
        raise
    except (BadZipFile, EOFError, KeyError, NotImplementedError, OSError, ValueError) as error:
        name = shlex.quote(str(path))
        raise InputError(
            f"{path} is damaged or was not written by this pipeline ({error}). "
            "To rebuild it, run this, with any --config or --configfile that you built it with: "
            f"rm {name} && neuropriors run {name} --cores 1"
        ) from error
