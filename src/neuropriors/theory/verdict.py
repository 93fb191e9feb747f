"""Whether the best code is modular (Theorem 2.1, corrected), and if not, how mixed it is."""

from dataclasses import dataclass
from math import prod
from typing import Literal

import numpy as np
from numpy.typing import ArrayLike
from scipy.linalg import block_diag

from neuropriors.arrays import Array
from neuropriors.theory.energy import (
    Optimum,
    axis_code,
    code_energy,
    first_code,
    marginal_value,
    solve,
)
from neuropriors.theory.search import CALL_WORK, TOLERANCE, NeuronSearch
from neuropriors.theory.sources import Groups, Sources, check_weight_cost, distinct_rows, prepare

Verdict = Literal["modular", "mixed", "undecided"]

NEGLIGIBLE_SAVING = 0.01


@dataclass(frozen=True)
class Prediction:
    """Whether the best code is modular, and the evidence.

    Attributes
    ----------
    verdict : {"modular", "mixed", "undecided"}
        The last if the search met its limits with neither a proof nor a witness.
    ratio : float
        The largest w'Fw / h(w)^2 found: 1 for a modular design and more for a mixed one.
    ratio_bound : float
        The true ratio is at most this. It exceeds `ratio` only if the search met its limits.
    witness : ndarray of shape (columns,) or None
        If mixed, the unit input weights of a neuron that saves energy.
    on_boundary : bool
        Whether the design is modular although a mixed neuron was found whose ratio is also 1.
    form : ndarray of shape (columns, columns)
        The matrix F.

    Examples
    --------
    >>> predict([[0, 0], [0, 1], [1, 0]]).witness.round(3)
    array([-0.707, -0.707])
    """

    verdict: Verdict
    ratio: float
    ratio_bound: float
    witness: Array | None
    on_boundary: bool
    form: Array


@dataclass(frozen=True)
class Mixing:
    """How mixed the best code is.

    Attributes
    ----------
    prediction : Prediction
        What `predict` returns.
    energy_saving : float
        The share of the best modular code's energy that `code` saves.
    saving_bound : float
        No code saves more. It exceeds `energy_saving` only if the search met its limits.
    angle_deg : float
        The angle from a neuron to its nearest source, averaged over `code` by squared length.
        Where several codes tie in energy, as in some symmetric designs, their angles can differ.
    modular_energy : float
        The energy of the best modular code.
    code : Optimum
        The best code found.

    Examples
    --------
    >>> found = mixing([[0, 0], [0, 1], [1, 0]])
    >>> found.code.energy < found.modular_energy
    True
    """

    prediction: Prediction
    energy_saving: float
    saving_bound: float
    angle_deg: float
    modular_energy: float
    code: Optimum


def predict(
    sources: ArrayLike,
    weights: ArrayLike | None = None,
    groups: Groups | None = None,
    weight_cost: float = 0.1,
) -> Prediction:
    """Whether the least costly nonnegative linear code gives each source its own neurons.

    Parameters
    ----------
    sources : array-like of shape (samples, columns)
        The task's variables, in the units in which the code sees them.
    weights : array-like of shape (samples,), optional
        How often each sample occurs.
    groups : sequence of sequence of int, optional
        The columns of each source, such as an angle's cosine and sine or a one-hot code. By
        default each column is a source.
    weight_cost : float, default 0.1
        Lambda in Eq. 2. It matters only with groups.

    Returns
    -------
    Prediction
        "modular" only with a proof, "mixed" only with a witness, and else "undecided".

    Examples
    --------
    >>> predict([[0, 0], [0, 1], [1, 0], [1, 1]]).verdict
    'modular'
    >>> half_factorial = predict([[1, 1, 1], [1, -1, -1], [-1, 1, -1], [-1, -1, 1]])
    >>> half_factorial.verdict, round(half_factorial.ratio, 6)
    ('mixed', 3.0)
    """
    return Problem(prepare(sources, weights, groups), weight_cost).prediction


def mixing(
    sources: ArrayLike,
    weights: ArrayLike | None = None,
    groups: Groups | None = None,
    weight_cost: float = 0.1,
) -> Mixing:
    """What `predict` says, with the best code, the energy that it saves and its mixing angle.

    Parameters
    ----------
    sources : array-like of shape (samples, columns)
        The task's variables, in the units in which the code sees them.
    weights : array-like of shape (samples,), optional
        How often each sample occurs.
    groups : sequence of sequence of int, optional
        The columns of each source, as in `predict`.
    weight_cost : float, default 0.1
        Lambda in Eq. 2.

    Returns
    -------
    Mixing
        Unlike the verdict, the saving and the angle depend on the sources' units and on
        `weight_cost`.

    Examples
    --------
    >>> three_corners = mixing([[0, 0], [0, 1], [1, 0]])
    >>> round(three_corners.energy_saving, 4), round(three_corners.angle_deg, 4)
    (0.0194, 9.0)
    """
    return Problem(prepare(sources, weights, groups), weight_cost).mixing()


class Problem:
    """One set of sources: the verdict, the best code on request, and the work that they took.

    It starts from the best modular code, for which each source is solved alone. F has the marginal
    values of those codes as its diagonal blocks, and -C elsewhere.
    """

    def __init__(self, prepared: Sources, weight_cost: float = 0.1) -> None:
        self._sources, self._weight_cost = prepared, check_weight_cost(weight_cost)
        self._search = NeuronSearch(prepared)
        self._gap, self._is_solved = 0.0, True  # of the modular code
        self._work = CALL_WORK + prepared.points.size * (150 + prepared.points.shape[1])
        axes, edges = axis_code(prepared, self._weight_cost), prepared.nearest_edge
        encoders, form = [], -prepared.covariance
        for group in prepared.groups:
            block = np.ix_(group, group)
            if len(group) == 1:
                encoder, form[block] = axes[block], edges[group] ** 2
            else:
                encoder, form[block] = self._solve_alone(prepared.alone(group))
            encoders.append(encoder)
        self._modular = block_diag(*encoders)
        self.prediction = self._decide(form)

    @property
    def work(self) -> int:
        """In the units of `NeuronSearch`, for callers that solve many problems on one budget."""
        return self._work + self._search.work

    def mixing(self) -> Mixing:
        sources, start, prediction = self._sources, self._modular, self.prediction
        bias = sources.bias(start)
        energy = code_energy(start, bias, sources.covariance, self._weight_cost)
        if prediction.verdict == "modular":
            best = Optimum(energy, self._gap, start, bias)
            saving = saving_bound = angle = 0.0
        else:
            if prediction.witness is not None:
                # The witness joins faintly, so that it counts even if no later search finds it.
                witness = sources.basis @ prediction.witness
                start = np.vstack([start, 1e-6 * witness / sources.bias(witness[None])])
            best = solve(sources, self._weight_cost, start, self._search)
            saving = max(1 - best.energy / (energy - self._gap), 0.0)
            saving_bound = max(1 - (best.energy - best.gap) / energy, saving)
            angle = mixing_angle(best.encoder, [group.tolist() for group in sources.groups])
        code = Optimum(best.energy, best.gap, best.encoder @ sources.basis, best.bias)
        return Mixing(prediction, saving, saving_bound, angle, energy, code)

    def _solve_alone(self, source: Sources) -> tuple[Array, Array]:
        """The best encoder of one source of several dimensions, and its marginal value."""
        search = NeuronSearch(source)
        own = solve(source, self._weight_cost, first_code(source, self._weight_cost), search)
        value = marginal_value(own.encoder, source.covariance, self._weight_cost)
        # At the optimum, each neuron in use has a ratio of 1 and no other has more.
        in_use = np.vecdot(own.encoder @ value, own.encoder) / own.bias**2
        excess = search.above_one(value, own.encoder).bound - in_use.min()
        self._is_solved &= excess <= 10 * TOLERANCE
        self._gap += own.gap
        self._work += search.work
        return own.encoder, value

    def _decide(self, form: Array) -> Prediction:
        sources, modular = self._sources, self._modular
        in_columns = sources.basis.T @ form @ sources.basis
        if _has_every_corner(sources):
            return Prediction("modular", 1.0, 1.0, None, False, in_columns)
        if not self._is_solved:
            return Prediction("undecided", 1.0, np.inf, None, False, in_columns)

        found = self._search.above_one(form, modular)
        # A source's own optimum is found only to a tolerance, which its block of F inherits.
        one = 1 + (TOLERANCE if len(sources.groups) == len(form) else 100 * TOLERANCE)
        if found.ratio > one:
            witness = found.neurons[0] @ sources.basis
            witness /= np.linalg.norm(witness)
            return Prediction("mixed", found.ratio, found.bound, witness, False, in_columns)
        if found.bound > one:
            return Prediction("undecided", 1.0, found.bound, None, False, in_columns)
        tight = np.vstack([found.neurons, modular / sources.bias(modular)[:, None]])
        return Prediction("modular", 1.0, 1.0, None, _mixed_tie(sources, form, tight), in_columns)


def mixing_angle(encoder: Array, groups: Groups | None = None) -> float:
    """Degrees from a neuron to its nearest source's subspace, averaged by squared length.

    >>> mixing_angle(np.array([[1.0, 1.0], [1.0, -1.0]]))
    45.0
    """
    power = encoder**2
    if groups is not None:
        power = np.column_stack([power[:, list(group)].sum(axis=1) for group in groups])
    power = np.sort(power, axis=1)
    angles = np.arctan2(np.sqrt(power[:, :-1].sum(axis=1)), np.sqrt(power[:, -1]))
    return float(np.degrees(np.average(angles, weights=power.sum(axis=1))))


def _mixed_tie(sources: Sources, form: Array, tight: Array) -> bool:
    """Whether one of these neurons, of ratio and bias 1, or a mean of two, is mixed and ties."""
    tuning = np.abs(tight) * np.sqrt(np.diag(sources.covariance))
    tuned = np.column_stack([tuning[:, group].max(axis=1) for group in sources.groups])
    tuned = tuned > 1e-3 * tuned.max(axis=1, keepdims=True)
    first, second = np.nonzero(tight @ form @ tight.T >= 1 - 100 * TOLERANCE)
    return bool(((tuned[first] | tuned[second]).sum(axis=1) > 1).any())


def _has_every_corner(sources: Sources) -> bool:
    """Whether the sources' extreme values occur in every combination, which proves modularity."""
    points = sources.points
    extreme, levels = np.ones(len(points), dtype=bool), []
    for group in sources.groups:
        if len(group) == 1:
            values = points[:, group[0]]
            extreme &= (values == values.min()) | (values == values.max())
        levels.append(2 if len(group) == 1 else len(distinct_rows(points[:, group])))
    corners = len(distinct_rows(points[extreme])) if extreme.any() else 0
    return corners == prod(levels)
