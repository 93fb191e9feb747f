"""MNIST's and Fashion-MNIST's IDX files: found or downloaded, and checked before use.

Copies of these files are compressed in different ways, so the checksums are of their contents.
"""

import gzip
import hashlib
import zlib
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from pooch import HTTPDownloader, Pooch

from neuropriors.arrays import Array
from neuropriors.errors import InputError

LARGEST_FILE_BYTES = 47_040_016
RETRIES = 2  # at each mirror


@dataclass(frozen=True)
class Source:
    """The folders that serve a set's gzipped files, and the SHA-256 of each part unzipped."""

    mirrors: tuple[str, ...]
    sha256: Mapping[str, str]


FULL_SETS = {
    "mnist": Source(
        mirrors=(
            "https://ossci-datasets.s3.amazonaws.com/mnist/",
            "https://storage.googleapis.com/cvdf-datasets/mnist/",
        ),
        sha256={
            "t10k-images": "0fa7898d509279e482958e8ce81c8e77db3f2f8254e26661ceb7762c4d494ce7",
            "t10k-labels": "ff7bcfd416de33731a308c3f266cc351222c34898ecbeaf847f06e48f7ec33f2",
            "train-images": "ba891046e6505d7aadcbbe25680a0738ad16aec93bde7f9b65e87a2fc25776db",
            "train-labels": "65a50cbbf4e906d70832878ad85ccda5333a97f0f4c3dd2ef09a8a9eef7101c5",
        },
    ),
    "fashion-mnist": Source(
        mirrors=(
            "https://raw.githubusercontent.com/zalandoresearch/fashion-mnist/master/data/fashion/",
            "http://fashion-mnist.s3-website.eu-central-1.amazonaws.com/",
        ),
        sha256={
            "t10k-images": "5b4141f0afbad91edebe8549f8fcffe087ea10ca49f1dbef5c9a5cd8815ce37b",
            "t10k-labels": "0402a96d92fd2663957122ceb108a494c5af83dab82d92729df917d7dec38c34",
            "train-images": "c59f468a2f672dc815687fe0f83887768d799fd8a3f3276145d20f83aa44d888",
            "train-labels": "bad3541b69d912435c50bb6ba87bec294ff4f6a2e1246121d8633921760443d9",
        },
    ),
}


def read_idx(folder: Path, part: str, source: Source) -> Array:
    """The array in a part's file, gzipped or not, which is downloaded if it is not in `folder`."""
    name = f"{part}-idx{3 if part.endswith('images') else 1}-ubyte"
    plain, gzipped = folder / name, folder / f"{name}.gz"
    if not (plain.is_file() or gzipped.is_file()):
        download(plain, source.mirrors, source.sha256[part])
    path = plain if plain.is_file() else gzipped
    try:
        contents = unzipped(path) if path == gzipped else path.read_bytes()
        if hashlib.sha256(contents).hexdigest() != source.sha256[part]:
            raise ValueError("its checksum is wrong, so it is cut short or altered")
    except (OSError, ValueError) as error:
        raise InputError(
            f"{path} can't be used: {error}. Delete it and it will be downloaded again, "
            f"or replace it from {source.mirrors[0]}{name}.gz"
        ) from error
    dimensions = contents[3]
    shape = np.frombuffer(contents, ">u4", count=dimensions, offset=4)
    return np.frombuffer(contents, np.uint8, offset=4 + 4 * dimensions).reshape(shape).copy()


def unzipped(path: Path) -> bytes:
    try:
        with gzip.open(path) as stream:
            return stream.read(LARGEST_FILE_BYTES + 1)
    except (gzip.BadGzipFile, EOFError, zlib.error) as error:
        raise ValueError("it is cut short or is not a gzip file") from error


def download(path: Path, mirrors: tuple[str, ...], sha256: str) -> None:
    """Give `path` a whole, checked file from the first mirror that has one, or leave nothing."""

    def fetch_unzipped(url: str, partial: str, store: Pooch) -> None:
        HTTPDownloader(timeout=30)(f"{url}.gz", partial, store)
        contents = unzipped(Path(partial))
        Path(partial).unlink()  # pooch makes a file that only its owner can read
        Path(partial).write_bytes(contents)

    failures = []
    for mirror in mirrors:
        store = Pooch(path.parent, mirror, {path.name: sha256}, retry_if_failed=RETRIES)
        try:
            store.fetch(path.name, downloader=fetch_unzipped)
            return
        except (OSError, ValueError) as error:
            failures.append(f"\n  {mirror}{path.name}.gz: {error}")
    raise InputError(
        f"{path}.gz is missing, and could not be downloaded. Fetch it from one of these addresses "
        f"into {path.parent}, or set data_dir to a folder that holds {path.parent.name}/ or that "
        f"you can write to.{''.join(failures)}"
    )
