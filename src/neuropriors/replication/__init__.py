"""A replication of two papers, built on the toolkit: experiments by family, and their pipeline."""
