"""The record that every output carries of how it was made."""

import json
import shlex
from collections.abc import Iterator
from contextlib import contextmanager
from importlib.metadata import version
from pathlib import Path
from platform import python_version
from typing import Any
from zipfile import BadZipFile

from neuropriors.errors import InputError

KEY = "neuropriors"
FORMAT_VERSION = 2
LIBRARIES = "matplotlib", "numba", "numpy", "pandas", "pyarrow", "scipy", "torch"


def record(spec: str, commit: str | None = None) -> str:
    """The provenance of a job's outputs, as JSON."""
    libraries = {"python": python_version()} | {name: version(name) for name in LIBRARIES}
    made = {"spec": json.loads(spec), "libraries": libraries, "commit": commit}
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
def reading(path: Path) -> Iterator[None]:
    """Turn any failure to read a stored output into a message that says how to rebuild it."""
    try:
        yield
    except InputError:
        raise
    except (BadZipFile, EOFError, KeyError, OSError, ValueError) as error:
        name = shlex.quote(str(path))
        raise InputError(
            f"{path} is damaged or was not written by this pipeline ({error}). "
            "To rebuild it, run this, with any --config or --configfile that you built it with: "
            f"rm {name} && neuropriors run {name} --cores 1"
        ) from error
