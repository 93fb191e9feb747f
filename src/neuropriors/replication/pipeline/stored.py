"""What all stored outputs share: each is written whole, and records how it was made."""

import html
import json
import os
import re
import shlex
import subprocess
import sys
from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from functools import cache
from hashlib import file_digest, sha256
from importlib.metadata import distributions
from pathlib import Path
from platform import python_version
from shutil import which
from typing import Any, BinaryIO
from zipfile import BadZipFile

from neuropriors.errors import InputError

Spec = dict[str, Any]  # all that decides a job's outputs: stage, arguments, code and upstream
Provenance = dict[str, Any]

KEY = "neuropriors"
FORMAT_VERSION = 2
CHECKOUT = Path(__file__).resolve().parents[4]
ON_PYPI = {"PIL": "pillow", "sklearn": "scikit-learn", "yaml": "pyyaml"}
ENDINGS = {".png": b"IEND", ".pdf": b"%%EOF", ".html": b"</html>"}


def fingerprint(texts: Iterable[str]) -> str:
    """A short hash of some texts, in order."""
    return sha256("\0".join(texts).encode()).hexdigest()[:16]


def upstream(specs: Iterable[Spec], files: Iterable[Path]) -> str:
    """A digest of the specs of a job's inputs, and of the user's `files` among them.

    So a table gives away a changed training setting even where the models are not at hand.
    """
    parts = {json.dumps(spec, sort_keys=True) for spec in specs}
    for path in files:
        with path.open("rb") as file:
            parts.add(path.name + file_digest(file, "sha256").hexdigest())
    return fingerprint(sorted(parts))


def record(spec: Spec, sources: Iterable[Provenance] = ()) -> str:
    """The provenance of a job's outputs, as JSON. `sources` are those of its inputs."""
    own = {"spec": spec, "libraries": loaded_libraries(), "commit": commit(CHECKOUT)}
    versions = defaultdict(set)
    for source in (own, *sources):
        used = source["libraries"] | ({KEY: source["commit"]} if source["commit"] else {})
        for name, some in source.get("versions", {n: [v] for n, v in used.items()}).items():
            versions[name].update(some)
    every = {name: sorted(versions[name]) for name in sorted(versions)}
    return json.dumps({"format": FORMAT_VERSION, **own, "versions": every})


def loaded_libraries() -> dict[str, str]:
    """The version of each installed library that this process has imported so far."""
    modules = {name.partition(".")[0] for name in list(sys.modules)} - sys.stdlib_module_names
    names = sorted(ON_PYPI.get(module, module) for module in modules)
    return {"python": python_version()} | {name: v for name in names if (v := installed(name))}


@cache
def installed(name: str) -> str | None:
    return next((found.version for found in distributions(name=name)), None)


@cache
def commit(checkout: Path) -> str | None:
    """The commit that is running, marked `-dirty` after an edit. An installed package has none."""
    if not ((checkout / ".git").exists() and which("git")):
        return None
    describe = ["git", "-C", str(checkout), "describe", "--always", "--dirty", "--exclude=*"]
    return subprocess.run(describe, capture_output=True, text=True).stdout.strip() or None


def provenance(path: Path) -> Provenance:
    """An output's provenance. Raises InputError for a damaged file or a newer format."""
    with reading(path):
        if path.suffix == ".npz":
            import numpy as np  # each library loads only in a job that reads its format

            with np.load(path) as archive:
                return parse(archive[KEY].item(), path)
        if path.suffix == ".parquet":
            import pyarrow.parquet as pq

            with pq.ParquetFile(path, page_checksum_verification=True) as file:
                return parse((file.read().schema.metadata or {})[KEY.encode()], path)
        # Those two keep their index at the end, so their readers notice a cut.
        content = path.read_bytes()
        if ENDINGS[path.suffix] not in content[-16:]:
            raise EOFError("it ends early")
        if path.suffix == ".html":
            tags = re.findall(r'<meta name="([^"]*)" content="([^"]*)">', content.decode())
            return parse(html.unescape(dict(tags)[KEY]), path)
        if path.suffix == ".pdf":  # made with its PNG, which speaks for both
            return {"spec": None}
        from PIL import Image

        with Image.open(path) as image:
            return parse(image.info[KEY], path)


def parse(text: str | bytes, path: Path) -> Provenance:
    """The provenance in `text`, provided that this release can read the file that it came from."""
    found = json.loads(text)
    if found["format"] > FORMAT_VERSION:
        raise InputError(
            f"{path} has format version {found['format']}, and this release reads up to "
            f"{FORMAT_VERSION}. The file is untouched; upgrade neuropriors to use it."
        )
    return found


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
