"""Whether the outputs on disk are those that a job would make.

Snakemake keeps that knowledge in .snakemake/, which does not travel with results/. The outputs'
own provenance does.
"""

import html
import json
import os
import re
from pathlib import Path

import numpy as np
import pyarrow.parquet as pq
from PIL import Image

from neuropriors.replication.pipeline.job import Job
from neuropriors.replication.pipeline.provenance import KEY, parse, reading


def npz_provenance(path: Path) -> str:
    with np.load(path) as archive:
        return archive[KEY].item()


def parquet_provenance(path: Path) -> str:
    return (pq.read_schema(path).metadata or {})[KEY.encode()].decode()


def png_provenance(path: Path) -> str:
    with Image.open(path) as image:
        return image.info[KEY]


def html_provenance(path: Path) -> str:
    tags = re.findall(r'<meta name="([^"]*)" content="([^"]*)">', path.read_text("utf-8"))
    return html.unescape(dict(tags)[KEY])


# A PDF is made with its PNG.
READERS = {
    ".npz": npz_provenance,
    ".parquet": parquet_provenance,
    ".png": png_provenance,
    ".html": html_provenance,
}
# The other formats keep their index at the end, so their readers notice a cut.
ENDINGS = {".png": b"IEND", ".pdf": b"%%EOF", ".html": b"</html>"}


def require_ending(path: Path) -> None:
    with path.open("rb") as file:
        file.seek(max(file.seek(0, os.SEEK_END) - 16, 0))
        if ENDINGS.get(path.suffix, b"") not in file.read():
            raise EOFError("it ends early")


def is_stale(job: Job) -> bool:
    """Whether an output exists that other settings or other code made.

    Raises InputError for a damaged file or a newer format, before Snakemake can delete either.
    """
    stale = False
    for path in filter(Path.exists, map(Path, job.outputs)):
        with reading(path):
            require_ending(path)
            if path.suffix in READERS:
                stale |= parse(READERS[path.suffix](path), path)["spec"] != json.loads(job.spec)
    return stale
