"""Find the linear RNN of least energy that fits a task and stays nonnegative.

The variables are the code alone (see network.py); the weights follow in closed form. Each round
runs L-BFGS on an augmented Lagrangian, updates the multipliers and raises the penalty. The
problem is not convex, since a recurrent matrix costs a ratio of two variances. Spare neurons and
soft early penalties keep the search out of poor minima, and seeds show whether they have.
"""

import logging
from collections import deque
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from typing import Self

import numpy as np
from scipy.linalg.blas import daxpy, ddot

from neuropriors.arrays import Array
from neuropriors.replication.core.runs import Run, generator
from neuropriors.replication.experiments.memory import Solver
from neuropriors.replication.experiments.memory.network import (
    Dynamics,
    Network,
    States,
    negativity,
    reduce,
)
from neuropriors.replication.experiments.memory.tasks import Trials
from neuropriors.replication.experiments.memory.terms import (
    Outputs,
    Readout,
    Term,
    least_weights,
    nonnegativity,
    recurrence,
    ridge_solve,
)

# The mean squared activity has a weight of 1. Below about 30 the multipliers oscillate.
FIRST_PENALTY, SEARCH_PENALTY, LAST_PENALTY = 30.0, 500.0, 3e4
ITERATIONS = 200  # of L-BFGS, in a round
SETTLED = 1e-5  # polishing stops when the fit error, negativity and drift are all below this
DRIFT_ROUNDS = 3

MEMORY, FIRST_STEP, ARMIJO = 10, 0.01, 1e-4  # of L-BFGS
ROUNDING = 1e-13  # a relative gain below this is lost in the objective's rounding

# (step, change in gradient, their dot product)
History = deque[tuple[Array, Array, float]]

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Solution:
    """A network, and what running it on the task shows."""

    network: Network
    activity: Array  # trials x steps x neurons
    energy: float
    fit_error: float
    negativity: float
    drift: float  # the energy's range over the last DRIFT_ROUNDS rounds, relative to the energy


@dataclass(frozen=True)
class Lagrangian:
    """The objective of one round, as a function of the population (rows x neurons)."""

    dynamics: Dynamics
    outputs: Outputs
    readout: Readout
    multipliers: tuple[Array, ...]  # for nonnegativity, the dynamics and the readout
    penalty: float

    def terms(self, population: Array) -> tuple[Term, Term, Term]:
        code, (floor, dual, fit) = self.code(population), self.multipliers
        return (
            nonnegativity(self.outputs.states, code, floor, self.penalty),
            recurrence(self.dynamics, code, dual, self.penalty, self.outputs.weight_cost),
            self.readout.term(self.outputs, population, fit, self.penalty),
        )

    def __call__(self, variables: Array) -> tuple[float, Array]:
        population = variables.reshape(-1, self.multipliers[0].shape[1])
        code, (floor, dynamics, fit) = self.code(population), self.terms(population)
        fit.gradient[: len(code)] += 2 * code + floor.gradient + dynamics.gradient
        value = float(np.vdot(code, code)) + floor.value + dynamics.value + fit.value
        return value, fit.gradient.ravel()

    def code(self, population: Array) -> Array:
        return population[: self.dynamics.after.shape[1]]

    def updated(self, population: Array) -> Self:
        """With the multipliers that this population's violations call for."""
        return replace(self, multipliers=tuple(term.multiplier for term in self.terms(population)))

    def network(self, population: Array) -> Network:
        """The weights of a population for which the multipliers were just updated."""
        states, code, (_, dual, fit) = self.outputs.states, self.code(population), self.multipliers
        readout = self.readout.weights(self.outputs, population, fit)
        bias = states.shares @ (states.targets - states.features @ (code @ readout))
        return Network(*least_weights(self.dynamics, code, dual), readout, bias)


def solve(
    trials: Trials,
    readout: Readout,
    weight_cost: float,
    neurons: int,
    rounds: int,
    random: np.random.Generator,
) -> Solution:
    """The last of `solutions`."""
    return deque(solutions(trials, readout, weight_cost, neurons, rounds, random), maxlen=1)[0]


def solutions(
    trials: Trials,
    readout: Readout,
    weight_cost: float,
    neurons: int,
    rounds: int,
    random: np.random.Generator,
) -> Iterator[Solution]:
    """The solution after each round.

    It searches for `rounds` rounds with all the neurons, merges those that have become copies,
    drops the silent ones, and polishes for at most as many rounds again.
    """
    states, dynamics = reduce(trials)
    population = _random_population(states, readout, neurons, random) * weight_cost**0.25
    zeros = [np.zeros((len(rows), neurons)) for rows in (states.shares, dynamics.after)]
    outputs = Outputs(states, weight_cost)
    lagrangian = Lagrangian(dynamics, outputs, readout, (*zeros, np.zeros(())), FIRST_PENALTY)
    search = np.geomspace(FIRST_PENALTY, SEARCH_PENALTY, rounds)
    polish = np.geomspace(SEARCH_PENALTY, LAST_PENALTY, rounds)
    energies: list[float] = []
    for done, penalty in enumerate([*search, *polish]):
        if done == rounds:
            population, lagrangian = _merged(population, lagrangian)
        lagrangian = replace(lagrangian, penalty=penalty)
        population = minimise(lagrangian, population.ravel(), ITERATIONS).reshape(population.shape)
        lagrangian = lagrangian.updated(population)
        solution = judge(lagrangian.network(population), trials, readout, weight_cost, energies)
        energies.append(solution.energy)
        yield solution
        errors = solution.fit_error, solution.negativity, solution.drift
        if done >= rounds and max(errors) < SETTLED:
            return


def _random_population(
    states: States, readout: Readout, neurons: int, random: np.random.Generator
) -> Array:
    """Neurons of total size about 1, each the code nearest to a sparse, positive activity."""
    activity = random.exponential(size=(len(states.shares), neurons)) ** 3
    code = (states.features.T * states.shares) @ activity
    own = random.normal(size=(readout.own_rows(states.targets.shape[1]), neurons))
    return np.vstack([code / np.linalg.norm(code), own / np.sqrt(max(own.size, 1))])


def _merged(population: Array, lagrangian: Lagrangian) -> tuple[Array, Lagrangian]:
    """Replace copies of a neuron by one of their total squared size, which changes no cost.

    Neurons are compared after whitening, since the early steps of a trial can hold a tiny share of
    the energy and still matter.
    """
    gram = population @ population.T
    overlap = population.T @ ridge_solve(gram, 1e-6 * np.trace(gram), population)
    sizes = np.sqrt(np.diag(overlap))
    original = (overlap >= 0.999 * np.outer(sizes, sizes)).argmax(axis=0)
    members = sizes[:, None] * (original[:, None] == np.arange(len(sizes)))
    totals = np.linalg.norm(members, axis=0)
    merge = members[:, totals > 0.01] / totals[totals > 0.01]
    floor, dual, fit = lagrangian.multipliers
    return population @ merge, replace(lagrangian, multipliers=(floor @ merge, dual @ merge, fit))


def judge(
    network: Network, trials: Trials, readout: Readout, weight_cost: float, earlier: list[float]
) -> Solution:
    """Run a network on its task. `earlier` holds the energies of the rounds before."""
    activity = network.activity(trials)
    energy = network.energy(trials, activity, weight_cost)
    shares = trials.weights.ravel()
    outputs, targets = (
        array.reshape(len(shares), -1) for array in (network.outputs(activity), trials.targets)
    )
    drift = np.ptp([*earlier[-DRIFT_ROUNDS:], energy]) / energy if earlier else np.inf
    error = readout.fit_error(outputs, targets, shares)
    return Solution(network, activity, energy, error, negativity(activity), float(drift))


def solved_run(
    settings: Solver, trials: Trials, readout: Readout, condition: str, seed: int, **labels: object
) -> Run:
    """Solve a task from this condition's and seed's own random start."""
    size = settings.weight_cost, settings.neurons, settings.rounds
    solution = solve(trials, readout, *size, generator(condition, seed))
    log.info("%s, seed %d: energy %.6g", condition, seed, solution.energy)
    return stored(solution, condition, seed, weight_cost=settings.weight_cost, **labels)


def stored(solution: Solution, condition: str, seed: int, **labels: object) -> Run:
    """A run with the network's weights, how well it converged, and labels for the tables."""
    scalars = "energy", "fit_error", "negativity", "drift"
    outcome = {name: getattr(solution, name) for name in scalars}
    arrays = {k: np.asarray(v) for k, v in (vars(solution.network) | outcome | labels).items()}
    return Run(condition, seed, arrays, not np.isfinite(solution.energy), labels)


def minimise(objective: Callable[[Array], tuple[float, Array]], x: Array, iterations: int) -> Array:
    """L-BFGS with backtracking (Nocedal and Wright, Algorithms 7.4 and 7.5), from the vector `x`.

    `objective` returns its value and gradient. SciPy's L-BFGS-B spends longer on its bounds than
    these objectives take to evaluate.
    """
    history: History = deque(maxlen=MEMORY)
    value, gradient = objective(x)
    for _ in range(iterations):
        step = _direction(gradient, history)
        while True:
            promised = -ddot(gradient, step)
            if not promised > ROUNDING * abs(value):
                return x
            new_value, new_gradient = objective(x + step)
            if value - new_value >= ARMIJO * promised:
                break
            step *= 0.3
        change = new_gradient - gradient
        if (curvature := ddot(step, change)) > 0:
            history.append((step, change, curvature))
        x, value, gradient = x + step, new_value, new_gradient
    return x


def _direction(gradient: Array, history: History) -> Array:
    """The two-loop recursion. `daxpy` adds to its second argument in place."""
    if not history:
        return -FIRST_STEP * gradient
    direction, alphas = -gradient, []
    for step, change, curvature in reversed(history):
        alphas.append(ddot(step, direction) / curvature)
        daxpy(change, direction, a=-alphas[-1])
    _, change, curvature = history[-1]
    direction *= curvature / ddot(change, change)
    for step, change, curvature in history:
        daxpy(step, direction, a=alphas.pop() - ddot(change, direction) / curvature)
    return direction
