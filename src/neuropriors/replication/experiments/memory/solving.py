"""From a task to a stored run."""

import logging

import numpy as np

from neuropriors.replication.core.runs import Run, generator
from neuropriors.replication.experiments.memory.settings import Solver
from neuropriors.replication.experiments.memory.solver.readouts import Readout
from neuropriors.replication.experiments.memory.solver.solver import Solution, solve
from neuropriors.replication.experiments.memory.trials import Trials

log = logging.getLogger(__name__)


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
    outcome = {
        name: getattr(solution, name) for name in ("energy", "fit_error", "negativity", "drift")
    }
    arrays = vars(solution.network) | outcome | labels
    failed = not np.isfinite(solution.energy)
    return Run(condition, seed, {name: np.asarray(value) for name, value in arrays.items()}, failed)
