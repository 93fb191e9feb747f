"""`memory-solver`: the constrained solver against Adam on the penalised loss, on the cued task.

Each is timed until its network is within 1% of the best energy, with no output wrong and no
activity negative by more than 1e-3.
"""

from time import process_time

import numpy as np
import torch

from benchmarks.timing import Timing, paper_settings, seconds
from neuropriors.replication.experiments.memory.network import Network
from neuropriors.replication.experiments.memory.solver import judge, solutions
from neuropriors.replication.experiments.memory.tasks import cued_task
from neuropriors.replication.experiments.memory.terms import Exact

TRIALS = cued_task("correlated", biases=True)
PATIENCE = 50  # the baseline stops at this many times our time
CHECK_EVERY = 100  # steps

# Adam's rate, its first and last penalty, and its steps: the best that a search over them found.
# The penalty rises, as the solver's does; with a fixed one, Adam is several times slower.
RECIPE = 0.003, 0.03, 500.0, 2200


def run() -> list[Timing]:
    settings = paper_settings("cued-memory").train
    problem = settings, TRIALS, Exact()
    *_, best = solutions(*problem, np.random.default_rng(0))

    def is_good(solution):
        errors = solution.fit_error, -solution.network.activity(TRIALS).min()
        return solution.energy <= 1.01 * best.energy and max(errors) <= 1e-3

    ours = seconds(lambda: next(filter(is_good, solutions(*problem, np.random.default_rng(1)))))

    def baseline():
        networks = adam(settings.weight_cost, settings.neurons, *RECIPE)
        next(networks)  # PyTorch's lazy imports don't count
        started = process_time()
        for network in networks:
            if is_good(judge(network, TRIALS, Exact(), settings.weight_cost)):
                return {"baseline_s": process_time() - started}
            if process_time() - started > PATIENCE * ours:
                break
        return {"baseline_s": process_time() - started, "note": "lower bound: Adam fell short"}

    return [Timing("memory-solver", ours, **baseline())]


def adam(weight_cost, neurons, rate, first_penalty, last_penalty, steps):
    """Yield the network now and then. The rate decays, and the penalty on violations grows."""
    torch.manual_seed(0)
    pairs = len(TRIALS.inputs) // 2
    shares = torch.tensor(TRIALS.weights[:pairs, 1:], dtype=torch.float32)
    colours = torch.tensor(TRIALS.targets[:, 1], dtype=torch.float32).view(2, pairs, 2)
    targets = torch.cat([torch.zeros(1, pairs, 2), colours])
    shapes = (pairs, neurons), (2, neurons, neurons), (2, 1, neurons), (neurons, 2), (2,)
    weights = [(0.1 * torch.randn(shape)).requires_grad_() for shape in shapes]
    delay, cues, biases, readout, readout_bias = weights
    optimiser = torch.optim.Adam(weights, rate, fused=True)
    schedule = torch.optim.lr_scheduler.CosineAnnealingLR(optimiser, steps)
    for step in range(steps):
        penalty = first_penalty * (last_penalty / first_penalty) ** (step / steps)
        activity = torch.cat([delay[None], delay @ cues + biases])
        errors = activity @ readout + readout_bias - targets
        loss = (
            (shares * (activity.square() + penalty * (-activity).relu().square())).sum()
            + penalty * (shares * errors.square()).sum()
            + weight_cost * (cues.square().sum() + readout.square().sum())
        )
        optimiser.zero_grad()
        loss.backward()
        optimiser.step()
        schedule.step()
        if step % CHECK_EVERY == 0 or step == steps - 1:
            delay_, cues_, biases_, *output = (w.detach().double().numpy() for w in weights)
            yield Network(delay_, cues_, biases_[:, 0], *output)
