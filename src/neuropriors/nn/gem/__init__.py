"""Generate a network's weights from a small genome: GEM, S-GEM or a random basis."""

from neuropriors.nn.gem.encoding import count_parameters, encode, to_dense

__all__ = ["count_parameters", "encode", "to_dense"]
