import logging

import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st

from neuropriors.errors import InputError
from neuropriors.replication.training import adam, progress, schedules
from neuropriors.replication.training.ensemble import autograd, fit, minibatches, stack

TARGETS = torch.tensor([[1.0, -2, 3], [100, 50, -20], [0.1, 0.2, 0]])


def start():
    rng = np.random.default_rng(0)
    return stack([{"w": rng.normal(size=(3, 2)), "b": rng.normal(size=3)} for _ in TARGETS])


def loss(parameters, step, targets=TARGETS):
    return (parameters["w"].square().sum(-1) + parameters["b"] - targets).square().sum(-1)


@pytest.mark.slow
@pytest.mark.parametrize(("clip_norm", "decay"), [(None, 0), (2.0, 0), (2.0, 0.1)])
def test_each_run_ends_where_pytorchs_optimiser_takes_it_alone(clip_norm, decay):
    together, rates = start(), torch.tensor([0.01, 0.05, 0.002])
    options = {"clip_norm": clip_norm, "weight_decay": decay}
    fit(together, autograd(loss), steps=60, rate=lambda step: rates, **options)
    for run, rate in enumerate(rates):
        alone = {name: value[run].clone().requires_grad_() for name, value in start().items()}
        optimiser = torch.optim.AdamW(alone.values(), float(rate), weight_decay=decay)
        for step in range(60):
            optimiser.zero_grad()
            loss(alone, step, TARGETS[run]).backward()
            torch.nn.utils.clip_grad_norm_(alone.values(), clip_norm or torch.inf)
            optimiser.step()
        for name, value in alone.items():
            torch.testing.assert_close(together[name][run], value.detach(), atol=1e-4, rtol=1e-4)


@pytest.mark.parametrize("clip_norm", [None, 2.0])
@pytest.mark.parametrize("poison", [torch.nan, torch.inf])
def test_a_diverged_run_is_marked_and_spoils_no_other(clip_norm, poison):
    def poisoned(parameters, step):
        return loss(parameters, step) * torch.tensor([1, poison if step == 5 else 1, 1])

    clean, mixed = start(), start()
    options = {"steps": 20, "rate": schedules.constant(0.01), "clip_norm": clip_norm}
    assert not fit(clean, autograd(loss), **options).any()
    assert fit(mixed, autograd(poisoned), **options).tolist() == [False, True, False]
    assert torch.equal(mixed["w"][::2], clean["w"][::2])


@pytest.mark.slow
@given(st.integers(0, 2**32 - 1), st.sampled_from([np.float32, np.float64]))
def test_the_compiled_step_is_the_plain_one(seed, dtype):
    rng = np.random.default_rng(seed)
    arrays = [*rng.uniform(0.1, 1, (4, 3, 37)), rng.uniform(0, 0.1, 3), np.array([1, 0, 0.3])]
    arrays.append(rng.uniform(0, 0.2, 37))  # each entry's weight decay
    arrays = [array.astype(dtype) for array in arrays]
    tensors = [torch.tensor(array) for array in arrays]
    for step, own in (adam.compiled_step, arrays), (adam.plain_step, tensors):
        rows, gradient, mean, square, rate, scale, decay = own
        step((rows, mean, square), gradient, rate, scale, (0.3, 0.02), decay)
    np.testing.assert_allclose(arrays[0], tensors[0], atol=1e-6)


@pytest.mark.slow
def test_nothing_in_a_step_assumes_the_cpu():
    # The meta device has no memory to read, so a stray CPU tensor or a .numpy() would raise.
    parameters = {name: value.to("meta") for name, value in start().items()}
    steps = []
    gradient = autograd(lambda parameters, step: loss(parameters, step, TARGETS.to("meta")))
    with pytest.raises(NotImplementedError, match="copy out of meta"):
        options = {"rate": schedules.constant(0.1), "clip_norm": 1.0}
        fit(parameters, gradient, steps=2, observe=lambda _, done: steps.append(done), **options)
    assert steps == [1, 2]


def test_a_missing_gpu_is_an_error():
    with pytest.raises(InputError, match="no such GPU"):
        stack([{"w": np.ones(1)}], "cuda:99")


def test_long_training_logs_the_time_left(monkeypatch, caplog):
    now = [0]
    monkeypatch.setattr(progress, "monotonic", lambda: now[0])
    with caplog.at_level(logging.INFO):
        for _ in progress.with_progress(range(5, 10), runs=3):
            now[0] += 20
    assert caplog.messages[0] == "step 7 of 10 for 3 runs, 0:01:00 left"


def test_schedules_pass_through_their_landmarks():
    cosine, geometric = schedules.cosine(2, 110, warm_up=10), schedules.geometric(1, 0.01, 10, 20)
    assert [cosine(step) for step in (4, 10, 60, 110)] == pytest.approx([1, 2, 1, 0])
    assert [geometric(step) for step in (0, 15, 99)] == pytest.approx([1, 0.1, 0.01])
    plateau = schedules.plateau(2, 100)
    assert [plateau(step) for step in (0, 50, 75, 100)] == pytest.approx([2, 2, 1, 0])


def test_each_run_draws_evenly_from_its_own_samples():
    rngs, samples = [np.random.default_rng(seed) for seed in (0, 1)], [[7, 9], [1, 1, 1, 2]]
    draws = minibatches(rngs, [np.array(own) for own in samples], batch=50)
    drawn = np.hstack([next(draws) for _ in range(120)])
    assert [set(row) for row in drawn] == [{7, 9}, {1, 2}]
    assert drawn.mean(axis=1) == pytest.approx([8, 1.25], abs=0.05)
