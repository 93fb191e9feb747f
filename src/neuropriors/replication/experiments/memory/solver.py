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
from typing import Any

import numpy as np
from scipy.linalg.blas import daxpy, ddot

from neuropriors.arrays import Array
from neuropriors.replication.core.runs import Run, Shard, generator
from neuropriors.replication.experiments.memory import Solver, terms
from neuropriors.replication.experiments.memory.network import Network, States, negativity, reduce
from neuropriors.replication.experiments.memory.tasks import Trials
from neuropriors.replication.experiments.memory.terms import Problem, Readout, Term

# The mean squared activity has a weight of 1. Below about 30 the multipliers oscillate.
FIRST_PENALTY, SEARCH_PENALTY, LAST_PENALTY = 30.0, 500.0, 3e4
ITERATIONS = 100  # of L-BFGS, in a round
UNMERGED = 0.2  # the share of the search in which every neuron is kept
SETTLED = 1e-5  # polishing stops when the fit error, negativity and drift are all below this
DRIFT_ROUNDS = 3

MEMORY, FIRST_STEP, ARMIJO = 5, 0.01, 1e-4  # of L-BFGS
ROUNDING = 1e-13  # a relative gain below this is lost in the objective's rounding

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Solution:
    """A network, and what running it on the task shows."""

    network: Network
    energy: float
    fit_error: float
    negativity: float
    drift: float = np.inf  # the energy's relative range over the last DRIFT_ROUNDS rounds

    def run(self, condition: str, seed: int, **labels: Any) -> Run:
        """A run with the network's weights, how well it converged, and labels for the tables."""
        stored = vars(self.network) | vars(self) | labels
        arrays = {name: np.asarray(value) for name, value in stored.items() if name != "network"}
        return Run(condition, seed, arrays, not np.isfinite(self.energy), labels)


@dataclass(frozen=True)
class Lagrangian:
    """The objective of one round, as a function of the population (rows x neurons)."""

    problem: Problem
    readout: Readout
    multipliers: list[Array]  # for nonnegativity, the dynamics and the readout

    def terms(self, population: Array) -> tuple[Term, Term, Term]:
        code, (floor, dual, fit) = self.problem.code(population), self.multipliers
        return (
            terms.nonnegativity(self.problem, code, floor),
            terms.recurrence(self.problem, code, dual),
            self.readout.term(self.problem, population, fit),
        )

    def __call__(self, variables: Array) -> tuple[float, Array]:
        population = variables.reshape(-1, self.multipliers[0].shape[1])
        code, (floor, dynamics, fit) = self.problem.code(population), self.terms(population)
        fit.gradient[: len(code)] += 2 * code + floor.gradient + dynamics.gradient
        value = float(np.vdot(code, code)) + floor.value + dynamics.value + fit.value
        return value, fit.gradient.ravel()


def solved_runs(
    settings: Solver, trials: Trials, readout: Readout, condition: str, shard: Shard, **labels: Any
) -> Iterator[Run]:
    """Solve a task for each seed, from that condition's and seed's own random start."""
    for seed in shard.seeds:
        *_, solution = solutions(settings, trials, readout, generator(condition, seed))
        log.info("%s, seed %d: energy %.6g", condition, seed, solution.energy)
        yield solution.run(condition, seed, weight_cost=settings.weight_cost, **labels)


def solutions(
    settings: Solver, trials: Trials, readout: Readout, random: np.random.Generator
) -> Iterator[Solution]:
    """The solution after each round.

    It searches for `rounds` rounds, in which it merges the neurons that become copies and drops
    the silent ones. It then polishes for at most as many rounds again.
    """
    (states, dynamics), neurons, rounds = reduce(trials), settings.neurons, settings.rounds
    population = _random_population(states, readout, neurons, random) * settings.weight_cost**0.25
    multipliers = [np.zeros((len(rows), neurons)) for rows in (states.shares, dynamics.after)]
    multipliers.append(np.zeros(()))
    search = np.geomspace(FIRST_PENALTY, SEARCH_PENALTY, rounds)
    polish = np.geomspace(SEARCH_PENALTY, LAST_PENALTY, rounds)
    energies: deque[float] = deque(maxlen=DRIFT_ROUNDS + 1)
    for done, penalty in enumerate([*search, *polish]):
        if UNMERGED * rounds <= done <= rounds:
            merge = _merging(population)
            population = population @ merge
            multipliers[:2] = [each @ merge for each in multipliers[:2]]  # a column a neuron
        problem = Problem(states, dynamics, settings.weight_cost, penalty)
        lagrangian = Lagrangian(problem, readout, multipliers)
        population = minimise(lagrangian, population.ravel(), ITERATIONS).reshape(population.shape)
        floor, recurrence, fit = lagrangian.terms(population)
        multipliers = [floor.multiplier, recurrence.multiplier, fit.multiplier]

        network = problem.network(population, recurrence.multiplier, fit.weights)
        solution = judge(network, trials, readout, settings.weight_cost)
        energies.append(solution.energy)
        drift = np.ptp(energies) / solution.energy if done else np.inf
        yield replace(solution, drift=drift)
        if done >= rounds and max(solution.fit_error, solution.negativity, drift) < SETTLED:
            return


def _random_population(
    states: States, readout: Readout, neurons: int, random: np.random.Generator
) -> Array:
    """Neurons of total size about 1, each the code nearest to a sparse, positive activity."""
    activity = random.exponential(size=(len(states.shares), neurons)) ** 3
    code = (states.features.T * states.shares) @ activity
    own_rows = states.targets.shape[1] if isinstance(readout, terms.Softmax) else 0
    own = random.normal(size=(own_rows, neurons))
    return np.vstack([code / np.linalg.norm(code), own / np.sqrt(max(own.size, 1))])


def _merging(population: Array) -> Array:
    """Old x new neurons: copies become one neuron of their total squared size, at the same cost.

    Neurons are compared after whitening, since the early steps of a trial can hold a tiny share of
    the energy and still matter.
    """
    gram = population @ population.T
    overlap = population.T @ terms.ridge_solve(gram, 1e-6 * np.trace(gram), population)
    sizes = np.sqrt(np.diag(overlap))
    original = (overlap >= 0.999 * np.outer(sizes, sizes)).argmax(axis=0)
    members = sizes[:, None] * (original[:, None] == np.arange(len(sizes)))
    totals = np.linalg.norm(members, axis=0)
    return members[:, totals > 0.01] / totals[totals > 0.01]


def judge(network: Network, trials: Trials, readout: Readout, weight_cost: float) -> Solution:
    """Run a network on its task."""
    activity = network.activity(trials)
    energy = network.energy(trials, activity, weight_cost)
    error = readout.fit_error(network.outputs(activity), trials)
    return Solution(network, energy, error, negativity(activity))


def minimise(objective: Callable[[Array], tuple[float, Array]], x: Array, iterations: int) -> Array:
    """L-BFGS with backtracking (Nocedal and Wright, Algorithms 7.4 and 7.5), from the vector `x`.

    `objective` returns its value and gradient. SciPy's L-BFGS-B spends longer on its bounds than
    these objectives take to evaluate.
    """
    history: deque[tuple[Array, Array, float]] = deque(maxlen=MEMORY)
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


def _direction(gradient: Array, history: deque[tuple[Array, Array, float]]) -> Array:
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
