"""Our trainer against JAX's best: `jit` of `scan`, under `vmap` or `lax.map`, on one thread."""

import os

os.environ["NPROC"] = "1"  # the size of XLA's pools of threads
os.environ["XLA_FLAGS"] = "--xla_cpu_multi_thread_eigen=false --xla_cpu_prefer_vector_width=512"

import jax
import jax.numpy as jnp
import numpy as np
import torch

from benchmarks.peak import peak_gflops
from benchmarks.timing import Timing, seconds
from neuropriors.replication.training.adam import BETA1, BETA2, EPSILON
from neuropriors.replication.training.ensemble import fit, stack

ROUNDS = 4
CHECKED_STEPS = 5  # later on, rounding alone can part two runs


def trainers(loss, rates, clip_norm):
    """Two compiled ways to train a stack with Adam. Each returns its weights and its losses.

    `loss(weights, data, given)` takes one run's `data`, and what it is `given` at one step.
    """

    def one_run(weights, data, givens):
        def step(state, now):
            (weights, mean, square), (count, rate, given) = state, now
            value, gradient = jax.value_and_grad(loss)(weights, data, given)
            if clip_norm:
                norm = jnp.sqrt(sum(jnp.vdot(g, g) for g in jax.tree.leaves(gradient)))
                factor = jnp.minimum(1, clip_norm / (norm + 1e-6))
                gradient = jax.tree.map(lambda g: factor * g, gradient)
            mean = jax.tree.map(lambda m, g: m + (1 - BETA1) * (g - m), mean, gradient)
            square = jax.tree.map(lambda v, g: v + (1 - BETA2) * (g * g - v), square, gradient)
            stride, unbias = rate / (1 - BETA1**count), (1 - BETA2**count) ** -0.5
            weights = jax.tree.map(
                lambda w, m, v: w - stride * m / (jnp.sqrt(v) * unbias + EPSILON),
                *(weights, mean, square),
            )
            return (weights, mean, square), value

        zeros, counts = jax.tree.map(jnp.zeros_like, weights), jnp.arange(1.0, len(rates) + 1)
        state, values = jax.lax.scan(step, (weights, zeros, zeros), (counts, rates, givens))
        return state[0], values

    return {
        "vmap": jax.jit(jax.vmap(one_run)),
        "lax.map": jax.jit(lambda *runs: jax.lax.map(lambda run: one_run(*run), runs)),
    }


def race(name, networks, gradient, loss, arguments, rates, flops, clip_norm=None, train=None):
    """The seconds that each side takes for a step of one network, which has `flops` of products.

    `gradient` is ours. `arguments` are the stacked weights, data and givens for JAX's `loss`.
    Where our whole loop is compiled, `train(parameters)` is timed; it must end where `fit` does.
    """
    losses = {}

    def recorded(parameters, step):
        losses[step], gradients = gradient(parameters, step)
        return losses[step], gradients

    def ours(parameters):
        fit(parameters, recorded, steps=len(rates), rate=rates.__getitem__, clip_norm=clip_norm)

    arguments = jax.device_put(arguments)
    peers = trainers(loss, jnp.array(rates), clip_norm)
    fitted, trained = stack(networks), stack(networks)
    ours(fitted)
    if train:
        ours = train
        train(trained)
        gaps = torch.cat([(trained[name] - fitted[name]).abs().ravel() for name in fitted])
        assert gaps.median() < 1e-4
    expected = np.stack([losses[step] for step in range(CHECKED_STEPS)], axis=1)
    for peer in peers.values():
        np.testing.assert_allclose(peer(*arguments)[1][:, :CHECKED_STEPS], expected, rtol=2e-3)

    # The sides take turns, so that a busy spell of the machine falls on all of them.
    times, peak = {side: [] for side in ["ours", *peers]}, 0
    for _ in range(ROUNDS):
        start = stack(networks)
        times["ours"].append(seconds(lambda start=start: ours(start), 1))
        for side, peer in peers.items():
            times[side].append(seconds(lambda f=peer: jax.block_until_ready(f(*arguments)), 1))
        peak = max(peak, peak_gflops())
    best = {side: min(each) / len(rates) / len(networks) for side, each in times.items()}
    winner, rate = min(peers, key=best.get), flops / best["ours"] / 1e9
    note = f"a step of one of {len(networks)} runs, against {winner}; "
    note += f"{rate:.0f} GFLOPS, {rate / peak:.0%} of the core's peak of {peak:.0f}"
    return Timing(f"{name}-jax", best["ours"], best[winner], note=note)


def stacked(networks):
    """Each run's tree of arrays, as one tree of stacks."""
    return jax.tree.map(lambda *arrays: np.stack(arrays, dtype=np.float32), *networks)
