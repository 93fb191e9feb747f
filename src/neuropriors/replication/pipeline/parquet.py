"""Tables as Parquet files: written whole, with their provenance."""

from pathlib import Path

import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq

from neuropriors.replication.pipeline.atomic import replacing
from neuropriors.replication.pipeline.provenance import KEY, parse, reading


def write_table(path: Path, frame: pd.DataFrame, provenance: str) -> None:
    table = pa.Table.from_pandas(frame, preserve_index=False)
    table = table.replace_schema_metadata({**table.schema.metadata, KEY: provenance})
    with replacing(path) as file:
        pq.write_table(table, file, compression="zstd")


def read_table(path: Path) -> pd.DataFrame:
    with reading(path), pq.ParquetFile(path) as file:
        parse((file.schema_arrow.metadata or {})[KEY.encode()], path)
        return file.read().to_pandas()
