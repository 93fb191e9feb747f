"""Generate a network's weights from a small genome: GEM, S-GEM or a random basis."""

from neuropriors.nn.gem.encoding import count_parameters, encode, summary, to_dense
from neuropriors.nn.gem.storage import load, save

__all__ = ["count_parameters", "encode", "load", "save", "summary", "to_dense"]
