"""Moved to `stored`."""

from neuropriors.replication.pipeline.stored import provenance

__all__ = ["provenance"]
