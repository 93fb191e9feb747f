"""Tuning modularity of groups of neurons, and of all of them together."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np
import pandas as pd

from neuropriors.arrays import Array
from neuropriors.metrics.detection import discoveries
from neuropriors.metrics.population import TUNED, UNTUNED, Population
from neuropriors.metrics.selectivities import Selectivities, find_selectivities
from neuropriors.metrics.tuning_modularity import TuningModularity, describe


def score_groups(
    untested: Population, members: Mapping[str, Array], seed: int, progress: bool
) -> tuple[TuningModularity, dict[str, TuningModularity]]:
    """The score of all the neurons, and that of each group, whose `members` are positions.

    Each group is tested and corrected on its own, so a strongly tuned group lets no noise through
    in another. All the neurons are then those that the groups use, with the same corrections, so
    that one table gives every score.
    """
    if not members:
        whole = untested.tested(seed, progress)
        return describe(whole, find_selectivities(whole, False, seed), seed), {}
    tested = {name: untested.take(own).tested(seed, progress) for name, own in members.items()}
    found = {name: find_selectivities(each, False, seed) for name, each in tested.items()}
    groups = {name: describe(tested[name], found[name], seed) for name in members}

    order = np.argsort(np.concatenate(list(members.values())))
    table = pd.concat([each.to_frame() for each in groups.values()]).iloc[order]
    status = np.concatenate([each.status for each in tested.values()])[order]
    p_values = table["p_value"].to_numpy()
    # Among many groups of untuned neurons, one would often have a score by chance. But a small
    # group stops shuffling before its p values could pass among all, so all are then tested anew.
    in_doubt = TUNED in status and not discoveries(p_values).any()
    if in_doubt and TUNED not in untested.tested(seed, progress).status:
        status = np.where(np.isnan(p_values), status, UNTUNED)
    whole = replace(untested, status=status, p_values=p_values)
    corrected = _with_bias(find_selectivities(whole, False, seed), table["noise_bias"].to_numpy())
    return describe(whole, corrected, seed, table["kind"].to_numpy()), groups


def _with_bias(found: Selectivities, noise_bias: Array) -> Selectivities:
    """The same neurons with other corrections. The interval grows to hold the new score."""
    if found.estimate is None:
        return found
    score = float(np.clip((found.selectivity - noise_bias)[found.used].mean(), 0, 1))
    low, high = found.estimate.interval
    estimate = replace(found.estimate, score=score, interval=(min(low, score), max(high, score)))
    return replace(found, noise_bias=noise_bias, estimate=estimate)
