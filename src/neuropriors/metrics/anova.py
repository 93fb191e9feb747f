"""Main effects and interactions as quadratic forms in the condition means."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from neuropriors.arrays import Array
from neuropriors.metrics.responses import ENOUGH_TRIALS, Responses, summing_matrix
from neuropriors.metrics.samples import joint_classes

RANK_TOLERANCE = 1e-9


@dataclass(frozen=True)
class Term:
    """A variance `m' A m` of the condition means `m`. `A` may be too large to store."""

    times: Callable[[Array], Array]  # m -> A m
    diagonal: Array

    def estimate(self, responses: Responses) -> tuple[Array, Array]:
        """Each neuron's variance less what noise adds to it, and its gradient in the means."""
        product = self.times(responses.means)
        return (responses.means * product).sum(axis=0) - self.from_noise(responses), 2 * product

    def from_noise(self, responses: Responses) -> Array:
        """What noise is expected to add to each neuron's variance."""
        noise = self.diagonal @ responses.mean_errors
        if (slopes := responses.slope_errors) is not None:
            noise += (slopes * self.times(slopes)).sum() * responses.noise
        return noise


def indicators(levels: Array) -> Array:
    """Conditions x the levels of all the variables: 1 where a condition has a level."""
    return np.hstack([np.eye(column.max() + 1)[column] for column in levels.T])


class Anova:
    """The analysis of variance of conditions with these `levels` (conditions x variables).

    Main effects come from a weighted least-squares fit of a sum of tuning curves, so a neuron gets
    no credit for a variable that is merely correlated with its own. What the fit leaves is
    interaction. In a balanced design these are the textbook's terms.
    """

    def __init__(self, levels: Array, trials: Array) -> None:
        self.levels = np.column_stack([np.unique(c, return_inverse=True)[1] for c in levels.T])
        self.trials = trials
        self._weights = np.minimum(trials, ENOUGH_TRIALS) / np.minimum(trials, ENOUGH_TRIALS).sum()
        sizes = self.levels.max(axis=0) + 1
        self._design = indicators(self.levels)
        weighted = self._design.T * self._weights
        values, vectors = np.linalg.eigh(weighted @ self._design)
        known = values > RANK_TOLERANCE
        self._fit = vectors[:, known] / values[known] @ (vectors[:, known].T @ weighted)

        self._own_rows = own_rows = np.split(np.arange(sizes.sum()), sizes.cumsum()[:-1])
        self.main_effects = [self._main_effect(rows, vectors[rows][:, ~known]) for rows in own_rows]
        # What changes with each variable while the others are fixed, beyond its main effect.
        self.interactions = [
            self._residual(joint_classes(np.delete(self.levels, variable, axis=1)))
            for variable in range(len(sizes))
        ]

        self._additive_basis = self.basis(np.arange(len(sizes)))

    @property
    def separates_variables(self) -> bool:
        """Whether conditions repeat, and each variable has an effect that can be estimated."""
        return self.trials.max() > 1 and all(term.diagonal.any() for term in self.main_effects)

    def curves(self, means: Array) -> list[Array]:
        """Each variable's fitted tuning curves, as levels x neurons."""
        return [self._fit[rows] @ means for rows in self._own_rows]

    def dimensions(self, additive: bool) -> int:
        """The degrees of freedom of tuning, or of its `additive` part."""
        return self._additive_basis.shape[1] if additive else len(self.trials) - 1

    def basis(self, variables: Array) -> Array:
        """Orthonormal columns for the main effects of `variables`, on the scale of `tuning`."""
        design = indicators(self.levels[:, variables])
        centred = np.sqrt(self.trials)[:, None] * (design - np.average(design, 0, self.trials))
        directions, lengths, _ = np.linalg.svd(centred, full_matrices=False)
        return directions[:, lengths > RANK_TOLERANCE]

    def tuning(self, scaled_means: Array, additive: bool) -> Array:
        """The tuning, or its `additive` part, in means that are times the root of their trials."""
        if additive:
            return self._additive_basis @ (self._additive_basis.T @ scaled_means)
        constant = np.sqrt(self.trials / self.trials.sum())
        return scaled_means - np.outer(constant, constant @ scaled_means)

    def _main_effect(self, rows: Array, unknown: Array) -> Term:
        """The variance over its levels of one fitted curve, in the directions that are known.

        A curve's mean is always `unknown`, and so is the step between levels that no chain of
        conditions links.
        """
        directions, lengths, _ = np.linalg.svd(unknown)
        contrasts = directions[:, (lengths > RANK_TOLERANCE**0.5).sum() :].T
        scale = (1 - 1 / len(rows)) / max(len(contrasts), 1)
        root = np.sqrt(scale) * contrasts @ self._fit[rows]
        return Term(lambda means: root.T @ (root @ means), (root**2).sum(axis=0))

    def _residual(self, groups: Array) -> Term:
        """The variance, within `groups` of conditions, of what the additive fit leaves."""
        design, fit, weights = self._design, self._fit, self._weights[:, None]
        sums = summing_matrix(groups)
        group_weights = (sums @ weights)[groups]

        def within(values: Array) -> Array:
            return weights * (values - (sums @ (weights * values))[groups] / group_weights)

        def times(means: Array) -> Array:
            deviations = within(means - design @ (fit @ means))
            return deviations - fit.T @ (design.T @ deviations)

        spread = within(design)
        own = (weights * (1 - weights / group_weights))[:, 0]
        diagonal = own + ((fit.T @ (design.T @ spread) - 2 * spread) * fit.T).sum(axis=1)
        return Term(times, np.maximum(diagonal, 0))
