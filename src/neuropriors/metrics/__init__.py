"""Measures of modularity, subspaces and graphs."""

from neuropriors.metrics.cinfom import cinfom, infom
from neuropriors.metrics.difference_scheme import difference_scheme
from neuropriors.metrics.linear_cinfom import linear_cinfom, linear_cinfom_discrete
from neuropriors.metrics.multiinformation import multiinformation
from neuropriors.metrics.recorded import tuning_modularity
from neuropriors.metrics.subspaces import (
    half_neuron_spread,
    principal_angles,
    size_ratio,
    split_half_correlation,
    subspace_correlation,
)

__all__ = [
    "cinfom",
    "difference_scheme",
    "half_neuron_spread",
    "infom",
    "linear_cinfom",
    "linear_cinfom_discrete",
    "multiinformation",
    "principal_angles",
    "size_ratio",
    "split_half_correlation",
    "subspace_correlation",
    "tuning_modularity",
]
