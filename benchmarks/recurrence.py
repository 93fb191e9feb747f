"""Whole training steps of the recurrent networks, against JAX and against plain PyTorch.

Times are seconds for one step of one network, on the `paper` preset's data and stack of runs.
"""

import numpy as np
import torch

from benchmarks.jax_peer import jax, race, stacked
from benchmarks.timing import Timing, paper_settings, seconds
from neuropriors.replication.experiments.recurrent.frequency import data as frequency_data
from neuropriors.replication.experiments.recurrent.frequency import train as frequency
from neuropriors.replication.experiments.recurrent.teacher_student import data as student_data
from neuropriors.replication.experiments.recurrent.teacher_student import train as student
from neuropriors.replication.training import recurrence
from neuropriors.replication.training.ensemble import fit, flushed_denormals, stack, unstack
from neuropriors.replication.training.schedules import constant

WARM_UP = 1000  # steps, by when the neurons that fall silent have done so


def jax_loss(costs):
    def loss(w, sequences, batch):
        def step(h, drive):
            h = jax.nn.relu(h @ w["w_rec"] + drive)
            return h, h

        x, y = (part[batch].swapaxes(0, 1) for part in sequences)
        drives = x @ w["w_in"] + w["b_rec"]
        _, h = jax.lax.scan(step, jax.numpy.zeros_like(drives[0]), drives)
        return (
            costs.error * ((h @ w["w_out"].T + w["b_out"] - y) ** 2).mean()
            + costs.activity * (h**2).mean()
            + sum(cost * (w[name] ** 2).sum() for name, cost in costs.synapses.items())
        )

    return loss


def pytorch_seconds(network, x, y, batches, costs, settings):
    """A lean loop over time: the inputs are projected once, and a step is two operations."""
    w = {name: torch.tensor(array).float().requires_grad_() for name, array in network.items()}
    optimiser = torch.optim.Adam(w.values(), lr=settings.lr)

    def train():
        for batch in batches:
            history = [x.new_zeros(len(batch), settings.neurons)]
            for drive in (x[batch] @ w["w_in"] + w["b_rec"]).unbind(1):
                history.append(torch.addmm(drive, history[-1], w["w_rec"]).relu())
            h = torch.stack(history[1:], dim=1)
            loss = costs.error * (h @ w["w_out"].T + w["b_out"] - y[batch]).square().mean()
            loss = loss + costs.activity * h.square().mean()
            for name, cost in costs.synapses.items():
                loss = loss + cost * w[name].square().sum()
            optimiser.zero_grad()
            loss.backward()
            torch.nn.utils.clip_grad_norm_(w.values(), settings.clip_norm)
            optimiser.step()

    with flushed_denormals():
        return seconds(train) / len(batches)


def compare(name, networks, x, y, batches, costs, settings, neurons):
    """`batches` are steps x runs x sequences, and `neurons` is how many of a network's fire."""
    # Each weight is multiplied and added once forwards, and twice backwards but for the inputs'.
    products = neurons * (3 * neurons + 3 * y.shape[3] + 2 * x.shape[3])
    flops = 2 * products * batches.shape[2] * x.shape[2]
    ours = recurrence.gradient(x, y, batches.__getitem__, True, costs)
    arguments = stacked(networks), (x.numpy(), y.numpy()), batches.swapaxes(0, 1)
    rates, loss = [settings.lr] * len(batches), jax_loss(costs)
    peer = race(name, networks, ours, loss, arguments, rates, flops, settings.clip_norm)
    plain = pytorch_seconds(networks[0], x[0], y[0], batches[:10, 0], costs, settings)
    return [peer, Timing(name, peer.ours_s, plain, note=f"{neurons} neurons are computed")]


def frequency_timings():
    paper, rng = paper_settings("frequency"), np.random.default_rng(0)
    data, settings = frequency_data.make(paper.data), paper.train.relu
    x, y = (torch.tensor(data[name][:, None]).float() for name in ("relu_inputs", "targets"))
    networks = [frequency.initial(settings.neurons, rng) for _ in x]
    task = x, y, np.zeros((100, len(x), 1), int), frequency.costs(settings)
    return compare("frequency-rnn", networks, *task, settings, settings.neurons)


def student_timings():
    """The race starts from a student that has begun to learn, as nearly all of a run's steps do."""
    paper, rng = paper_settings("teacher-student"), np.random.default_rng(0)
    tables, settings = student_data.make(paper.data)["probability"], paper.train
    x, y = stack([student.sequences(settings, tables[0], seed=0)[0]] * len(tables)).values()
    batches = rng.integers(x.shape[1], size=(WARM_UP, len(tables), settings.batch))
    costs, first = student.costs(settings), stack([student.initial(settings.neurons, rng)])
    gradient = recurrence.gradient(x[:1], y[:1], lambda step: batches[step, :1], True, costs)
    fit(first, gradient, steps=WARM_UP, rate=constant(settings.lr), clip_norm=settings.clip_norm)
    firing = int(recurrence.states(first, x[:1, :1000], True).any(dim=(0, 1, 2)).sum())
    task = x, y, batches[:12], costs
    networks = unstack(first) * len(tables)
    return compare("student-rnn", networks, *task, settings, firing)


def run():
    return frequency_timings() + student_timings()
