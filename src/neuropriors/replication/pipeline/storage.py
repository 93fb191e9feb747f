"""Arrays and runs as .npz files, never pickled, and tables as Parquet, with checksums."""

import json
from collections.abc import Collection, Iterable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from neuropriors.arrays import Arrays
from neuropriors.replication.core.runs import Run
from neuropriors.replication.pipeline.migration import upgraded
from neuropriors.replication.pipeline.stored import KEY, parse, reading, replacing

if TYPE_CHECKING:  # a training job loads neither pandas nor PyArrow
    from pandas import DataFrame


def write_arrays(path: Path, arrays: Arrays, provenance: str) -> None:
    contents: dict[str, Any] = {KEY: np.array(provenance), **arrays}
    with replacing(path) as file:
        np.savez(file, allow_pickle=False, **contents)


def read_arrays(path: Path, skips: Collection[str] = ()) -> Arrays:
    """The arrays of a file, less each run's arrays that are named in `skips`."""
    with reading(path), np.load(path) as archive:
        provenance = parse(archive[KEY].item(), path)
        names = [name for name in archive if name != KEY and name.partition("/")[2] not in skips]
        arrays = {name: archive[name] for name in names}
        return upgraded(arrays, provenance) if provenance["format"] == 1 else arrays


def write_runs(path: Path, runs: Sequence[Run], provenance: str) -> None:
    """`condition`, `seed`, `failed` and `labels` have an entry a run; arrays are `RUN/NAME`."""
    arrays = {
        "condition": np.array([run.condition for run in runs], dtype=str),
        "seed": np.array([run.seed for run in runs], dtype=int),
        "failed": np.array([run.failed for run in runs], dtype=bool),
        "labels": np.array([json.dumps(run.labels) for run in runs], dtype=str),
    }
    for index, run in enumerate(runs):
        arrays |= {f"{index}/{name}": array for name, array in run.arrays.items()}
    write_arrays(path, arrays, provenance)


def read_runs(paths: Iterable[Path], skips: Collection[str] = ()) -> list[Run]:
    """The runs of several shards, by condition and then seed, however they were sharded."""
    by_condition: dict[str, list[Run]] = {}
    for path in paths:
        arrays = read_arrays(path, skips)
        columns = [arrays.pop(name).tolist() for name in ("condition", "seed", "failed", "labels")]
        runs = [
            Run(name, seed, {}, failed, json.loads(labels))
            for name, seed, failed, labels in zip(*columns, strict=True)
        ]
        for key, array in arrays.items():
            index, _, name = key.partition("/")
            runs[int(index)].arrays[name] = array
        for run in runs:
            by_condition.setdefault(run.condition, []).append(run)
    return [run for runs in by_condition.values() for run in sorted(runs, key=lambda r: r.seed)]


def write_parquet(path: Path, frame: "DataFrame", provenance: str) -> None:
    import pyarrow as pa
    import pyarrow.parquet as pq

    table = pa.Table.from_pandas(frame, preserve_index=False)
    table = table.replace_schema_metadata({**table.schema.metadata, KEY: provenance})
    with replacing(path) as file:
        pq.write_table(table, file, compression="zstd", write_page_checksum=True)


def read_parquet(path: Path) -> "DataFrame":
    import pyarrow.parquet as pq

    with reading(path), pq.ParquetFile(path, page_checksum_verification=True) as file:
        parse((file.schema_arrow.metadata or {})[KEY.encode()], path)
        return file.read().to_pandas()
