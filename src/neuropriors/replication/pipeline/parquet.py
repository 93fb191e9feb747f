"""Moved to `storage`."""

from neuropriors.replication.pipeline.storage import read_parquet, write_parquet

__all__ = ["read_parquet", "write_parquet"]
