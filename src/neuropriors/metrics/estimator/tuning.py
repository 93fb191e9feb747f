"""Each neuron's fitted tuning, with all that a population's score needs to know of it."""

from dataclasses import dataclass, fields, replace
from typing import Self

import numpy as np
from numpy.typing import ArrayLike

from neuropriors.arrays import Array
from neuropriors.metrics.estimator.model import Terms
from neuropriors.metrics.estimator.variables import FEW_LEVELS

FOLDS = 32  # stretches of a session, whose errors show how far the neurons' noise is shared
FALSE_DISCOVERY_RATE = 0.01
TUNED, UNTUNED = "used", "no detectable tuning"


@dataclass(frozen=True, eq=False)
class Tuning:
    """What `fit_tuning` found. Every array has the neurons on its first axis.

    Variances are relative to the neuron's own, once drift and covariates are taken out. A discrete
    variable's is over its levels. They are unbiased, so noise can make one negative. A neuron that
    was left out has NaN.

    Attributes
    ----------
    neurons, sessions, animals : ndarray
        Labels. Two fits are paired by `neurons`.
    left_out : ndarray
        Why a neuron was not fitted, or "".
    samples, artefacts : ndarray
        How many it was fitted on, and how many of those were clipped to its usual range.
    p_values : ndarray
        Of no tuning at all, under noise with the neuron's own autocorrelation.
    variances, variance_errors : ndarray of shape (neurons, variables + 1)
        What each variable's curve explains, and last all the interactions; with standard errors.
    weights, weight_errors : ndarray of shape (neurons, variables)
        The slope of each curve, in standard deviations of the neuron per standard deviation of the
        variable. NaN if that is circular, or has several columns or over two categories.
    inflation : ndarray
        How many times more noise passes for tuning than would without autocorrelation.
    """

    terms: Terms
    neurons: Array
    sessions: Array
    animals: Array
    left_out: Array
    samples: Array
    artefacts: Array
    p_values: Array
    variances: Array
    variance_errors: Array
    weights: Array
    weight_errors: Array
    inflation: Array
    noise: Array  # its variance, which is 0 if the model explains all
    coefficients: Array  # x coefficients
    errors: Array  # x folds x coefficients: what each stretch of samples adds to their error
    unfitted: Array  # x folds, whose sum is the variance of interactions that the model lacks
    products: Array  # x 2 x variables x variables: with the interactions, and on main effects
    weighting: Array  # x 2 x 2: for those two, the weight function and its slope
    means: Array
    curves: Array  # x the main effects' coefficients, on the shared bases and in activity's units

    @property
    def variables(self) -> tuple[str, ...]:
        return tuple(basis.name for basis in self.terms.bases)

    @property
    def too_fine(self) -> list[str]:
        """The numeric variables of many levels that have a value for each, as labels would."""
        free = [b for b in self.terms.bases if b.is_complete and not b.variable.categorical]
        return [basis.name for basis in free if basis.detail > 1 and basis.size >= FEW_LEVELS]

    @property
    def is_fitted(self) -> Array:
        return self.left_out == ""

    @property
    def is_tuned(self) -> Array:
        """At a false discovery rate of 1% among these neurons (Benjamini and Hochberg)."""
        ascending = np.sort(self.p_values[self.is_fitted])
        limits = FALSE_DISCOVERY_RATE * np.arange(1, len(ascending) + 1) / max(len(ascending), 1)
        return self.p_values <= ascending[ascending <= limits].max(initial=-1)

    @property
    def status(self) -> Array:
        """`TUNED`, `UNTUNED`, or why the neuron was left out."""
        return np.where(self.is_fitted, np.where(self.is_tuned, TUNED, UNTUNED), self.left_out)

    def take(self, neurons: ArrayLike) -> Self:
        """Some of the neurons, by position or by a mask."""
        chosen = np.asarray(neurons)
        arrays = [field.name for field in fields(self) if field.name != "terms"]
        return replace(self, **{name: getattr(self, name)[chosen] for name in arrays})

    def tuning_curves(self, variable: str) -> tuple[Array, Array]:
        """Points x columns of the variable; and neurons x points of activity, in its own units.

        The other variables are at their average. A continuous variable has 40 points, and one of
        two columns a lattice of 40 x 40 in C order, with NaN where no sample came near.
        """
        index = self.variables.index(variable)
        basis, own = self.terms.bases[index], np.flatnonzero(self.terms.of_coefficient == index)
        return basis.grid, self.means[:, index, None] + self.curves[:, own] @ basis.on_grid.T
