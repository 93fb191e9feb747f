"""Whether the outputs on disk are those that a job would make.

Snakemake keeps that knowledge in .snakemake/, which does not travel with results/. The outputs'
own provenance does.
"""

import json
from pathlib import Path

import numpy as np
import pyarrow.parquet as pq
from PIL import Image

from neuropriors.pipeline.job import Job
from neuropriors.pipeline.provenance import KEY, parse, reading


def npz_provenance(path: Path) -> str:
    with np.load(path) as archive:
        return archive[KEY].item()


def parquet_provenance(path: Path) -> str:
    return (pq.read_schema(path).metadata or {})[KEY.encode()].decode()


def png_provenance(path: Path) -> str:
    with Image.open(path) as image:
        return image.info[KEY]


# A PDF is made with its PNG, and the report after everything else.
READERS = {".npz": npz_provenance, ".parquet": parquet_provenance, ".png": png_provenance}


def is_stale(job: Job) -> bool:
    """Whether an output exists that other settings or other code made.

    Raises InputError for a damaged file or a newer format, before Snakemake can delete either.
    """
    stale = False
    for path in map(Path, job.outputs):
        if path.suffix in READERS and path.exists():
            with reading(path):
                stale |= parse(READERS[path.suffix](path), path)["spec"] != json.loads(job.spec)
    return stale
