"""The optimal code for the design that an animal met, as some samples of it would show it."""

from dataclasses import dataclass
from functools import cached_property
from itertools import product
from typing import Self

import numpy as np

from neuropriors.arrays import Array
from neuropriors.data.design import Design, Variable
from neuropriors.errors import InputError
from neuropriors.metrics.estimator import FEW_LEVELS, level_weights, squared_selectivity

# A direction with less than this share of the strongest one's energy is given no neurons.
FAINT = 0.05
# A code that scores more than this, however its neurons are shared, is as good as modular.
NEARLY_MODULAR = 0.9
# A neuron's mirror image is predicted too if it needs at most this many times the bias.
NEAR_TIE = 1.1
PARALLEL = 0.9999  # the cosine between directions that count as one


@dataclass(frozen=True, eq=False)
class PredictedCode:
    """The directions of the optimal neurons. Every array has them on its first axis.

    The theory fixes each direction's energy, but not how many neurons carry it. Two natural ways
    of sharing them stand for the rest: equally, and in proportion to energy.
    """

    samples: Design
    energy: Array  # its share of the squared weights
    curves: Array  # x conditions of `samples`: the response of a neuron with unit weights
    variances: Array  # x variables: of each one's part in that response, as the estimator takes it
    weights: Array  # x ordered variables, per standard deviation over the samples
    is_reversible: Array  # the opposite weights cost about the same, as on a band

    @classmethod
    def of(cls, design: Design, encoder: Array, samples: Design) -> Self:
        """The optimal `encoder` of a design, on samples of the same variables."""
        energy = np.vecdot(encoder, encoder)
        directions = encoder / np.sqrt(energy[:, None])
        # Where a neuron and its mirror image tie, a solver may return one or both.
        first = (np.abs(directions @ directions.T) > PARALLEL).argmax(axis=1)
        energy = np.bincount(first, energy, len(energy))
        is_kept = energy >= FAINT * energy.max()
        directions, energy = directions[is_kept], energy[is_kept]
        drive = directions @ design.sources.T
        is_reversible = drive.max(axis=1) <= NEAR_TIE * -drive.min(axis=1)

        share, parts = samples.counts / samples.counts.sum(), []
        variances = np.empty((len(energy), len(design.groups)))
        for index, variable in enumerate(samples.variables):
            code = _code_at(design.variables[index], variable)
            own = directions[:, design.groups[index]]
            variances[:, index] = curve_variances(variable, code, own)
            part = own @ code[samples.cells[:, index]].T
            parts.append(part - (part @ share)[:, None])
        weights = np.zeros((len(energy), 0))
        for index, values in ordered_variables(samples).items():
            weights = np.column_stack([weights, parts[index] @ (share * values)])
        seen = variances.sum(axis=1) > 1e-9  # a filter can remove all that a direction responds to
        arrays = np.sum(parts, axis=0), variances, weights, is_reversible
        return cls(samples, energy[seen] / energy[seen].sum(), *(each[seen] for each in arrays))

    @property
    def sharings(self) -> Array:
        """2 x directions: the share of the neurons that carries each, equally and by energy."""
        return np.array([np.full(len(self.energy), 1 / len(self.energy)), self.energy])

    @cached_property
    def selectivities(self) -> Array:
        """What a noise-free neuron of each direction scores."""
        return squared_selectivity(self.variances).round(9)

    @property
    def noise_free_scores(self) -> Array:
        """For each way of sharing the neurons."""
        return self.sharings @ self.selectivities

    @property
    def is_modular(self) -> bool:
        """Or so nearly that no recording would tell."""
        return bool(self.noise_free_scores.min() > NEARLY_MODULAR)

    @property
    def alternative(self) -> str:
        """The code that a recording is most plainly told from, if it is as predicted."""
        return "randomly mixed" if self.is_modular else "modular"

    @property
    def variable_shares(self) -> Array:
        """Each variable's share of a neuron's tuning, averaged by energy."""
        return self.energy @ (self.variances / self.variances.sum(axis=1, keepdims=True))

    def expected(self, influence: Array) -> tuple[float, float]:
        """The least and greatest score of this code, if the tuned neurons have such weight.

        A strong neuron weighs more in the score, so it matters which directions are the strong
        ones. The mixed ones are if all neurons span one range of firing, and the pure ones are if
        neurons split their direction's energy. The range covers both.
        """
        scores, unit = list(self.noise_free_scores), self.variances.sum(axis=1)
        if not self.is_modular:
            # The lower quartile, as weak neurons pass for tuned when noise flatters them.
            typical = float(np.quantile(influence, 0.25)) if len(influence) else 0
            same_range = unit / np.maximum(np.ptp(self.curves, axis=1), 1e-6) ** 2
            # A mixed neuron and its mirror image may be carried by twice as many as one alone.
            doubled = self.sharings[0] * (1 + self.is_reversible * (1 - self.selectivities))
            for shares, gain in product(
                (self.sharings[0], doubled), (same_range, unit * self.energy)
            ):
                weights = shares * _influence(gain, shares, typical)
                scores.append(np.average(self.selectivities, weights=weights))
            scores.append(np.average(self.selectivities, weights=doubled))
        return round(float(min(scores)), 9), round(float(max(scores)), 9)


def curve_variances(variable: Variable, code: Array, weights: Array) -> Array:
    """Of each row of weights on a code (levels x dimensions): over few levels, or the samples."""
    is_discrete = variable.kind == "categorical" or len(variable.levels) <= FEW_LEVELS
    share = level_weights(variable.counts) if is_discrete else variable.counts
    return np.vecdot(weights @ np.atleast_2d(np.cov(code.T, aweights=share, ddof=0)), weights)


def ordered_variables(design: Design) -> dict[int, Array]:
    """The variables on which a weight has a sign, by position: z-scores in each condition."""
    return {
        index: code[design.cells[:, index], 0] * np.sign(code[-1, 0])
        for index, (variable, code) in enumerate(zip(design.variables, design.codes, strict=True))
        if code.shape[1] == variable.levels.ndim == 1 and variable.period is None
    }


def ordered_correlations(design: Design) -> Array:
    """Between the ordered variables, over the samples."""
    values = np.reshape(list(ordered_variables(design).values()), (-1, len(design.counts)))
    return (values * design.counts) @ values.T / design.counts.sum()


def _influence(gain: Array, shares: Array, typical: float) -> Array:
    """Weights that rise as the squared gain and level off at 1, with this weighted mean."""
    squares = np.outer(np.geomspace(1e-3, 1e3, 200), gain / gain.max()) ** 2
    weights = squares / (1 + squares)
    return weights[np.abs(weights**2 @ shares / (weights @ shares) - typical).argmin()]


def _code_at(variable: Variable, other: Variable) -> Array:
    """A variable's standardised code, at the levels that it has in `other`."""
    code = variable.code()
    if "categorical" in (variable.kind, other.kind):
        places = {variable.label(level): level for level in range(len(variable.levels))}
        labels = [other.label(level) for level in range(len(other.levels))]
        if absent := [label for label in labels if label not in places]:
            raise InputError(f"The design has no trial on which {other.name!r} is {absent[0]!r}.")
        return code[[places[label] for label in labels]]

    def features(levels: Array) -> Array:
        if variable.period is None:
            values = (levels - variable.levels.mean(axis=0)) / np.ptp(variable.levels, axis=0)
            return np.column_stack([np.ones(len(levels)), values])
        angle = 2 * np.pi * levels / variable.period
        return np.column_stack([np.ones(len(levels)), np.cos(angle), np.sin(angle)])

    return features(other.levels) @ np.linalg.lstsq(features(variable.levels), code)[0]
