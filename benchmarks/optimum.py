"""The time to the optimal energy: `theory.optimum` against Adam on the penalised loss."""

from itertools import product
from time import process_time

import numpy as np
import torch

from benchmarks.timing import Timing, seconds
from neuropriors.replication.lattice import cut_corner, lattice
from neuropriors.replication.theory.linear_autoencoder.measure import feasible_energy
from neuropriors.theory import optimum

WEIGHT_COST = 0.1
WITHIN = 1e-4
PATIENCE = 200  # the baseline stops at this many times our time
NEURONS = 16
# The baseline gets the best of these for each design, and the tuning is not timed.
RATES, PENALTIES, DECAYS = (0.01, 0.03, 0.1), (10, 100, 1000), (False, True)

DESIGNS = (
    2 * lattice([5, 5])[cut_corner([5, 5], 0.75) > 0] - 1,
    2 * lattice([9, 9])[cut_corner([9, 9], 0.5) > 0] - 1,
    2 * lattice([3, 3, 3])[cut_corner([3, 3, 3], 1.0) > 0] - 1,
    np.array([[1.0, 1, 1], [1, -1, -1], [-1, 1, -1], [-1, -1, 1]]),
)


def run() -> list[Timing]:
    adam(DESIGNS[0], 1.0, 0.01, 0.01, 10, False)  # PyTorch's first step is slow
    ours, baselines, excesses = np.transpose([race(sources) for sources in DESIGNS])
    stopped = excesses > WITHIN
    note = f"{len(DESIGNS)} designs of 2 and 3 sources"
    if stopped.any():
        note += (
            f"; a lower bound: Adam was stopped on {stopped.sum()}, at best "
            f"{excesses[stopped].min():.0e} above the optimum"
        )
    return [Timing("optimum", ours.sum(), baselines.sum(), target=100, note=note)]


def race(sources: np.ndarray) -> tuple[float, float, float]:
    """Our time, the best baseline's, and how far above the optimum that baseline ended."""
    best = optimum(sources, weight_cost=WEIGHT_COST)
    assert best.gap < WITHIN * best.energy
    ours = seconds(lambda: optimum(sources, weight_cost=WEIGHT_COST), repeats=10)
    tunings = product(RATES, PENALTIES, DECAYS)
    return ours, *min(adam(sources, best.energy, PATIENCE * ours, *tuning) for tuning in tunings)


def adam(
    sources: np.ndarray, goal: float, limit: float, rate: float, penalty: float, decay: bool
) -> tuple[float, float]:
    """The time taken and the least excess energy, with the bias and readout made feasible."""
    torch.manual_seed(0)
    inputs = torch.tensor(sources, dtype=torch.float32)
    uniform = np.full(len(sources), 1 / len(sources))
    encode = torch.nn.Linear(inputs.shape[1], NEURONS)
    decode = torch.nn.Linear(NEURONS, inputs.shape[1])
    optimiser = torch.optim.Adam([*encode.parameters(), *decode.parameters()], rate)
    spent, excess = 0.0, np.inf
    while spent < limit and excess > WITHIN:
        optimiser.param_groups[0]["lr"] = rate * (1 - decay * spent / limit)
        started = process_time()
        for _ in range(5):
            activity = encode(inputs)
            broken = (decode(activity) - inputs).square().sum() + (-activity).relu().square().sum()
            weights = encode.weight.square().sum() + decode.weight.square().sum()
            loss = (activity.square().sum() + penalty * broken) / len(
                inputs
            ) + WEIGHT_COST * weights
            optimiser.zero_grad()
            loss.backward()
            optimiser.step()
        spent += process_time() - started
        encoder = encode.weight.detach().double().numpy()
        excess = min(excess, feasible_energy(encoder, sources, uniform, WEIGHT_COST) / goal - 1)
    return min(spent, limit), excess
