"""Tables as Parquet files: written whole, with their provenance and a checksum on every page."""

from pathlib import Path

import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq

from neuropriors.replication.pipeline.stored import KEY, parse, reading, replacing


def write_parquet(path: Path, frame: pd.DataFrame, provenance: str) -> None:
    table = pa.Table.from_pandas(frame, preserve_index=False)
    table = table.replace_schema_metadata({**table.schema.metadata, KEY: provenance})
    with replacing(path) as file:
        pq.write_table(table, file, compression="zstd", write_page_checksum=True)


def read_parquet(path: Path) -> pd.DataFrame:
    with reading(path), pq.ParquetFile(path, page_checksum_verification=True) as file:
        parse((file.schema_arrow.metadata or {})[KEY.encode()], path)
        return file.read().to_pandas()
