"""This project's estimator of modularity in noisy neurons, on plain arrays.

`fit_tuning` fits each neuron, `summarise` scores any set of them, and `compare` and
`change_p_value` test differences between scores.

>>> import numpy as np
>>> rng = np.random.default_rng(0)
>>> speed, heading = rng.random(500), 360 * rng.random(500)
>>> rates = np.column_stack([2 + 6 * speed, 5 + 3 * np.cos(np.radians(heading))] * 15)
>>> variables = {"speed": speed, "heading": Variable(heading, period=360)}
>>> round(summarise(fit_tuning(Session(rng.poisson(rates), variables))).score, 1)
1.0
"""

from neuropriors.metrics.estimator.comparisons import Difference, change_p_value, compare
from neuropriors.metrics.estimator.fit import Session, fit_tuning
from neuropriors.metrics.estimator.model import Blocked, Unidentifiable
from neuropriors.metrics.estimator.population import Summary, squared_selectivity, summarise
from neuropriors.metrics.estimator.tuning import TUNED, UNTUNED, Tuning
from neuropriors.metrics.estimator.variables import FEW_LEVELS, Variable, level_weights

__all__ = [
    "FEW_LEVELS",
    "TUNED",
    "UNTUNED",
    "Blocked",
    "Difference",
    "Session",
    "Summary",
    "Tuning",
    "Unidentifiable",
    "Variable",
    "change_p_value",
    "compare",
    "fit_tuning",
    "level_weights",
    "squared_selectivity",
    "summarise",
]
