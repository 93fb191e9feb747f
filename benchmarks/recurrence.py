"""Whole training steps of the recurrent networks, against PyTorch on one network at a time.

Times are seconds for one step of one network, on the `paper` preset's data and stack of runs.
"""

from pathlib import Path

import numpy as np
import torch

from benchmarks.timing import Timing, paper_settings, seconds
from neuropriors.replication.recurrent.frequency import data as frequency_data
from neuropriors.replication.recurrent.frequency import train as frequency
from neuropriors.replication.recurrent.recurrence import gradient
from neuropriors.replication.recurrent.teacher_student import data as student_data
from neuropriors.replication.recurrent.teacher_student import train as student
from neuropriors.replication.training.ensemble import fit, flushed_denormals, stack
from neuropriors.replication.training.schedules import constant


class Loop(torch.nn.Module):
    """A lean loop over time: the inputs are projected once, and a step is two operations."""

    def __init__(self, network):
        super().__init__()
        for name, array in network.items():
            setattr(self, name, torch.nn.Parameter(torch.tensor(array).float().contiguous()))

    def forward(self, x):
        h, history = x.new_zeros(len(x), len(self.w_rec)), []
        for drive in (x @ self.w_in + self.b_rec).unbind(1):
            h = torch.addmm(drive, h, self.w_rec).relu()
            history.append(h)
        return torch.stack(history, dim=1)


class BuiltIn(Loop):
    """The same network as a `torch.nn.RNN`, which holds its weights transposed."""

    def __init__(self, network):
        super().__init__(network | {"w_in": network["w_in"].T, "w_rec": network["w_rec"].T})
        self.rnn = torch.nn.RNN(*network["w_in"].shape, nonlinearity="relu", batch_first=True)
        self.b_rec = torch.nn.Parameter(self.b_rec.detach()[0])
        self.rnn.weight_ih_l0, self.rnn.weight_hh_l0 = self.w_in, self.w_rec
        self.rnn.bias_ih_l0 = self.b_rec
        self.rnn.bias_hh_l0.requires_grad_(False).zero_()

    def forward(self, x):
        return self.rnn(x)[0]


def baseline(model, x, y, batch_size, objective, settings, steps):
    optimiser = torch.optim.Adam(model.parameters(), lr=settings.lr)

    def train():
        for _ in range(steps):
            batch = torch.randint(len(x), (batch_size,))
            h = model(x[batch])
            loss = objective.error * (h @ model.w_out.T + model.b_out - y[batch]).square().mean()
            loss = loss + objective.activity * h.square().mean()
            for name, cost in objective.synapses.items():
                loss = loss + cost * getattr(model, name).square().sum()
            optimiser.zero_grad()
            loss.backward()
            torch.nn.utils.clip_grad_norm_(model.parameters(), settings.clip_norm)
            optimiser.step()

    with flushed_denormals():
        return seconds(train) / steps


def ours(networks, x, y, batch_size, objective, settings, steps):
    rng, size = np.random.default_rng(0), (len(x), batch_size)
    slopes = gradient(x, y, lambda step: rng.integers(x.shape[1], size=size), True, objective)
    schedule = {"steps": steps, "rate": constant(settings.lr), "clip_norm": settings.clip_norm}
    return seconds(lambda: fit(stack(networks), slopes, **schedule)) / steps / len(networks)


def compare(networks, x, y, *task, steps):
    """Our time, the loop's and torch.nn.RNN's."""
    models = Loop(networks[0]), BuiltIn(networks[0])
    torch.testing.assert_close(*(model(x[0, :2]) for model in models), rtol=1e-3, atol=1e-4)
    return ours(networks, x, y, *task, steps), *(baseline(m, x[0], y[0], *task, 40) for m in models)


def frequency_timings():
    paper = paper_settings("frequency")
    data, settings = frequency_data.make(paper.data, Path()), paper.train.relu
    x, y = (torch.tensor(data[name][:, None]).float() for name in ("relu_inputs", "targets"))
    rng = np.random.default_rng(0)
    networks = [frequency.initial(settings.neurons, rng) for _ in x]
    fast, loop, built_in = compare(
        networks, x, y, 1, frequency.objective(settings), settings, steps=500
    )
    return [
        Timing("frequency-rnn", fast, loop, target=150, note=f"a stack of {len(x)} ReLU networks"),
        Timing("frequency-rnn-torch-rnn", fast, built_in),
    ]


def student_timings():
    paper = paper_settings("teacher-student")
    tables, settings = student_data.make(paper.data, Path())["probability"], paper.train
    lessons = stack([student.sequences(settings, tables[0], seed=0)[0]] * len(tables))
    rng = np.random.default_rng(0)
    networks = [student.initial(settings.neurons, rng) for _ in tables]
    task = settings.batch, student.objective(settings), settings
    fast, loop, built_in = compare(
        networks, lessons["inputs"], lessons["targets"], *task, steps=100
    )

    # Each weight is multiplied and added once forwards, and twice backwards but for the inputs'.
    sizes = {name: array.size for name, array in networks[0].items()}
    products = 3 * sizes["w_rec"] + 3 * sizes["w_out"] + 2 * sizes["w_in"]
    rate = 2 * products * settings.batch * settings.teachers.length / fast / 1e9
    peak = peak_gflops()
    note = f"{rate:.0f} GFLOPS, {rate / peak:.0%} of a large BLAS product's {peak:.0f}"
    return [
        Timing("student-rnn", fast, loop, target=3, note=note),
        Timing("student-rnn-torch-rnn", fast, built_in),
    ]


def peak_gflops(size=1024):
    """The faster of NumPy's and PyTorch's single-precision matrix products."""
    matrix = torch.rand(size, size)
    array = matrix.numpy()
    return 2 * size**3 / min(seconds(lambda: matrix @ matrix), seconds(lambda: array @ array)) / 1e9


def run():
    return frequency_timings() + student_timings()
