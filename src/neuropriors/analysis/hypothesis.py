"""The theory's code for a design, as a hypothesis about recorded neurons."""

from dataclasses import dataclass
from functools import cached_property
from typing import Literal

import numpy as np
from scipy.special import erf

from neuropriors.arrays import Array
from neuropriors.data.design import Design
from neuropriors.metrics.modularity import selectivity

Sharing = Literal["equally", "by energy"]
Alternative = Literal["modular", "randomly mixed"]

SHARINGS: tuple[Sharing, ...] = ("equally", "by energy")
# A direction with less than this share of the strongest one's energy is given no neurons.
FAINT = 0.05
# A code that scores more than this, however its neurons are shared, is as good as modular.
NEARLY_MODULAR = 0.9
# A neuron's mirror image is predicted too if it needs at most this many times the bias.
NEAR_TIE = 1.1


@dataclass(frozen=True, eq=False)
class Hypothesis:
    """The directions of the optimal neurons, and their energy.

    The theory leaves open how many neurons carry each direction. Two natural ways of sharing them
    stand for the rest: equally, and in proportion to energy.
    """

    design: Design
    directions: Array  # unit weights on the design's standardised codes, directions x dimensions
    energy: Array  # each direction's share of the squared weights

    @classmethod
    def of(cls, design: Design, encoder: Array) -> "Hypothesis":
        """The hypothesis of a design's optimal `encoder`."""
        energy = np.vecdot(encoder, encoder)
        directions = encoder / np.sqrt(energy)[:, None]
        kept = energy >= FAINT * energy.max()
        return cls(design, directions[kept], energy[kept] / energy[kept].sum())

    def shares(self, sharing: Sharing) -> Array:
        """The share of the neurons that carries each direction."""
        equal = np.full(len(self.energy), 1 / len(self.energy))
        return equal if sharing == "equally" else self.energy

    @cached_property
    def tuning(self) -> Array:
        """Each direction's response about its mean over the trials (conditions x directions)."""
        return self.design.sources @ self.directions.T

    @cached_property
    def selectivities(self) -> Array:
        """What a noise-free neuron of each direction scores."""
        return selectivity(_variances(self.design, self.directions).T)

    @property
    def variable_shares(self) -> Array:
        """Each variable's share of a neuron's tuning, averaged by energy."""
        variances = _variances(self.design, self.directions)
        return self.energy @ (variances / variances.sum(axis=1, keepdims=True))

    @property
    def exact_scores(self) -> list[float]:
        """What noise-free neurons score, for each way of sharing them."""
        return [float(self.shares(sharing) @ self.selectivities) for sharing in SHARINGS]

    @property
    def alternative(self) -> Alternative:
        """What a recording must be told from, if it is to support the theory."""
        return "randomly mixed" if min(self.exact_scores) > NEARLY_MODULAR else "modular"

    @property
    def alternative_score(self) -> float:
        """1, or the score of neurons that weight the variables by independent normal numbers."""
        return 1.0 if self.alternative == "modular" else _random_score(len(self.design.variables))

    @cached_property
    def unmixed(self) -> Array:
        """The directions, each with the weights of its strongest variable alone."""
        groups = self.design.groups
        variable_of = np.arange(len(groups)).repeat([len(group) for group in groups])
        strongest = _variances(self.design, self.directions).round(9).argmax(axis=1)
        return self.directions * (variable_of == strongest[:, None])

    @cached_property
    def with_mirror_images(self) -> Array:
        """The directions, and the opposite of each if that costs about the same, as in a band."""
        is_tie = self.tuning.max(axis=0) <= NEAR_TIE * -self.tuning.min(axis=0)
        return np.vstack([self.directions, -self.directions[is_tie]])


def _random_score(variables: int) -> float:
    """The mean selectivity of independent normal weights, which is 2 / pi for two variables.

    Their length is independent of their direction, so the largest square's mean share is a ratio of
    means, and the mean of a maximum is the integral of its survival function.
    """
    heights = np.linspace(0, 8, 4001)
    largest = np.trapezoid(2 * heights * (1 - erf(heights / np.sqrt(2)) ** variables), heights)
    return float((largest - 1) / (variables - 1))


def _variances(design: Design, weights: Array) -> Array:
    """The variance over each variable's levels of neurons with these weights (x variables)."""
    parts = zip(design.codes, design.groups, strict=True)
    return np.column_stack([(code @ weights[:, group].T).var(axis=0) for code, group in parts])
