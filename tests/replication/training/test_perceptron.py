import numpy as np
import pytest
import torch
from hypothesis import example, given, settings
from hypothesis import strategies as st

from neuropriors.replication.training import perceptron
from neuropriors.replication.training.ensemble import stack
from neuropriors.replication.training.perceptron import EMPTY, Batches, Problem
from neuropriors.replication.training.schedules import constant, cosine, geometric


@pytest.mark.slow
@settings(max_examples=25)
@given(
    seed=st.integers(0, 2**32 - 1),
    hidden=st.integers(25, 30),  # each number of whole vectors is compiled anew
    outputs=st.integers(1, 18),
    size=st.integers(1, 20),
    lit=st.integers(1, 3),
    relu=st.booleans(),
)
@example(seed=0, hidden=1, outputs=18, size=81, lit=1, relu=True)
def test_the_kernel_follows_the_definition(seed, hidden, outputs, size, lit, relu):
    rng, stimuli, pixels = np.random.default_rng(seed), 9, 12
    images = rng.permuted(np.tile(np.arange(pixels) < lit, (stimuli, 1)), axis=1)
    task = [torch.tensor(a).float() for a in (images, rng.normal(size=(stimuli, outputs)))]
    problem = Problem(*task, cosine(0.01, 12), geometric(2, 0.5, 2, 8), relu)
    # The two runs have different numbers of steps, and one has batches that it does not fill.
    drawn = [rng.integers(stimuli, size=(steps, size), dtype=np.int8) for steps in (12, 7)]
    drawn[0][::3, size // 2 + 1 :] = EMPTY
    batches = [Batches(own, rng.integers(1, 4, stimuli)) for own in drawn]
    start = [perceptron.initial(rng, pixels, hidden, outputs) for _ in batches]
    compiled, plain = stack(start), stack(start)
    assert not perceptron.compiled_fit(compiled, problem, batches).any()
    assert not perceptron.plain_fit(plain, problem, batches).any()
    torch.testing.assert_close(compiled, plain, rtol=0, atol=1e-4)


@pytest.mark.slow
def test_a_stimulus_counts_as_much_by_its_weight_as_by_its_repeats():
    rng = np.random.default_rng(0)
    problem = Problem(torch.eye(3), torch.tensor([[1.0], [-2], [3]]), constant(0.01), constant(0.1))
    start = [perceptron.initial(rng, 3, 25, 1)]
    weighted, repeated = stack(start), stack(start)
    once, twice = (np.tile(np.int8(own), (20, 1)) for own in ([0, 2], [0, 2, 2]))
    perceptron.compiled_fit(weighted, problem, [Batches(once, np.array([1, 5, 2]))])
    perceptron.compiled_fit(repeated, problem, [Batches(twice, np.ones(3))])
    torch.testing.assert_close(weighted, repeated)
