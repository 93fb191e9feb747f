"""MNIST's and Fashion-MNIST's IDX files: found or downloaded, and checked before use.

Copies of these files are compressed in different ways, so the checksums are of their contents.
"""

import gzip
import hashlib
import io
import zlib
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from pooch import HTTPDownloader

from neuropriors.arrays import Array
from neuropriors.errors import InputError

LARGEST_FILE_BYTES = 47_040_016


@dataclass(frozen=True)
class Source:
    """The folders that serve a set's gzipped files, and the SHA-256 of each file's contents."""

    mirrors: tuple[str, ...]
    sha256: Mapping[str, str]


FULL_SETS = {
    "mnist": Source(
        mirrors=(
            "https://ossci-datasets.s3.amazonaws.com/mnist/",
            "https://storage.googleapis.com/cvdf-datasets/mnist/",
        ),
        sha256={
            "t10k-images-idx3-ubyte": (
                "0fa7898d509279e482958e8ce81c8e77db3f2f8254e26661ceb7762c4d494ce7"
            ),
            "t10k-labels-idx1-ubyte": (
                "ff7bcfd416de33731a308c3f266cc351222c34898ecbeaf847f06e48f7ec33f2"
            ),
            "train-images-idx3-ubyte": (
                "ba891046e6505d7aadcbbe25680a0738ad16aec93bde7f9b65e87a2fc25776db"
            ),
            "train-labels-idx1-ubyte": (
                "65a50cbbf4e906d70832878ad85ccda5333a97f0f4c3dd2ef09a8a9eef7101c5"
            ),
        },
    ),
    "fashion-mnist": Source(
        mirrors=(
            "https://raw.githubusercontent.com/zalandoresearch/fashion-mnist/master/data/fashion/",
            "http://fashion-mnist.s3-website.eu-central-1.amazonaws.com/",
        ),
        sha256={
            "t10k-images-idx3-ubyte": (
                "5b4141f0afbad91edebe8549f8fcffe087ea10ca49f1dbef5c9a5cd8815ce37b"
            ),
            "t10k-labels-idx1-ubyte": (
                "0402a96d92fd2663957122ceb108a494c5af83dab82d92729df917d7dec38c34"
            ),
            "train-images-idx3-ubyte": (
                "c59f468a2f672dc815687fe0f83887768d799fd8a3f3276145d20f83aa44d888"
            ),
            "train-labels-idx1-ubyte": (
                "bad3541b69d912435c50bb6ba87bec294ff4f6a2e1246121d8633921760443d9"
            ),
        },
    ),
}


def read_idx(folder: Path, name: str, source: Source) -> Array:
    """The array in `folder/name` or `folder/name.gz`, which is downloaded if neither is there."""
    plain, gzipped = folder / name, folder / f"{name}.gz"
    path = plain if plain.is_file() else gzipped
    if not path.is_file():
        _download(gzipped, source)
    try:
        contents = _verified(path.read_bytes(), path == gzipped, source.sha256[name])
    except (OSError, ValueError) as error:
        raise InputError(
            f"{path} can't be used: {error}. Delete it and it will be downloaded again, "
            f"or replace it from {source.mirrors[0]}{name}.gz"
        ) from error
    dimensions = contents[3]
    shape = np.frombuffer(contents, ">u4", count=dimensions, offset=4)
    return np.frombuffer(contents, np.uint8, offset=4 + 4 * dimensions).reshape(shape).copy()


def _verified(stored: bytes, is_gzipped: bool, sha256: str) -> bytes:
    """The contents of a stored file, or a ValueError that says what is wrong with them."""
    contents = stored
    if is_gzipped:
        try:
            with gzip.open(io.BytesIO(stored)) as stream:
                contents = stream.read(LARGEST_FILE_BYTES + 1)
        except (gzip.BadGzipFile, EOFError, zlib.error) as error:
            raise ValueError("it is cut short or is not a gzip file") from error
    if hashlib.sha256(contents).hexdigest() != sha256:
        raise ValueError("its checksum is wrong, so it is cut short or altered")
    return contents


def _download(path: Path, source: Source) -> None:
    """Give `path` a whole, checked file from the first mirror that has one, or leave nothing."""
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        with TemporaryDirectory(dir=path.parent, prefix=".download-") as scratch:
            partial = Path(scratch) / path.name
            partial.write_bytes(_fetch(path, source))
            partial.replace(path)
    except OSError as error:
        raise InputError(
            f"{path} is missing, and can't be written there ({error.strerror}). Set data_dir to a "
            f"folder that you can write to, or fetch the file from {source.mirrors[0]}{path.name}"
        ) from error


def _fetch(path: Path, source: Source) -> bytes:
    failures = []
    for mirror in source.mirrors:
        url, received = mirror + path.name, io.BytesIO()
        try:
            HTTPDownloader(timeout=30)(url, received, None)
            _verified(received.getvalue(), True, source.sha256[path.stem])
        except (OSError, ValueError) as error:
            failures.append(f"\n  {url}: {error}")
        else:
            return received.getvalue()
    raise InputError(
        f"{path} is missing, and no mirror gave a good copy. Download it from one of these "
        f"addresses into {path.parent}, or set data_dir to the folder that holds "
        f"{path.parent.name}/.{''.join(failures)}"
    )
