import copy
import math
import os
import re
import subprocess
import sys
from itertools import pairwise

import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from torch import nn
from torch.testing import assert_close

from neuropriors.errors import InputError
from neuropriors.nn.gem import count_parameters, encode, to_dense

KINDS = ["gem", "sgem", "random_basis"]


def mlp(*sizes, bias=True):
    layers = [(nn.Linear(*pair, bias=bias), nn.Tanh()) for pair in pairwise(sizes)]
    return nn.Sequential(*[module for pair in layers for module in pair][:-1])


@given(
    st.sampled_from(KINDS),
    st.lists(st.integers(1, 12), min_size=2, max_size=4),
    st.integers(1, 6),
    st.booleans(),
)
def test_a_factored_layer_matches_its_dense_weights_in_output_and_gradient(
    kind, sizes, genes, bias
):
    torch.manual_seed(genes)
    options = {"grids": [(1, n) for n in sizes], "width": 1} if kind == "sgem" else {}
    model = encode(mlp(*sizes, bias=bias).double(), kind, genes, allow_larger=True, **options)
    inputs = torch.randn(2, 5, sizes[0], dtype=torch.float64)

    expected = inputs
    for module in model:
        is_tanh = isinstance(module, nn.Tanh)
        expected = (
            expected.tanh()
            if is_tanh
            else nn.functional.linear(expected, module.weight, module.bias)
        )

    def gradient(outputs):
        return torch.autograd.grad(outputs.square().sum(), list(model.parameters()))

    assert_close(model(inputs), expected)
    assert_close(gradient(model(inputs)), gradient(expected))
    assert_close(to_dense(model)(inputs), expected)


def test_weights_follow_the_wiring_rule_at_the_stated_scale():
    first, _, second = encode(mlp(9, 16, 5), "gem", 3)
    assert first.rule is second.rule
    assert first.post is second.pre
    rule = torch.einsum("ig,gh,jh->ji", second.pre.expression, second.rule, second.post.expression)
    assert_close(second.weight, rule / rule.std() * math.sqrt(2 / 16))


def test_a_spatial_gene_is_a_gaussian_over_the_grid():
    sheet = encode(nn.Linear(6, 2), "sgem", 1, grids=[(2, 3), None], width=2).pre
    sheet.centre.data = torch.tensor([[-0.5, 0.0]]).atanh()
    squared_distances = torch.tensor([1.25, 0.25, 1.25, 3.25, 2.25, 3.25])
    assert_close(sheet()[:, 0], torch.exp(-squared_distances / 4))


def test_a_random_basis_starts_with_the_spread_of_pytorchs_own_weights():
    dense = nn.Linear(200, 100)
    assert_close(
        encode(dense, "random_basis", 3).weight.std(), dense.weight.std(), rtol=0.02, atol=0
    )


@pytest.mark.parametrize(
    ("kind", "options", "expected"),
    [
        ("gem", {}, 25 + 5 * (36 + 16 + 10) + 26),
        ("gem", {"learn_readout": False}, 25 + 5 * (36 + 16) + 26),
        ("gem", {"shared_rule": False}, 2 * 25 + 5 * (36 + 16 + 10) + 26),
        ("sgem", {}, 25 + 2 * 3 * 5 + 5 * 10 + 26),
        ("sgem", {"learn_gaussians": False}, 25 + 5 * 10 + 26),
        ("sgem", {"grids": [(4, 9), None, (2, 5)]}, 25 + 2 * 3 * 5 + 5 * 16 + 26),
        ("random_basis", {}, 5),
    ],
)
def test_parameter_counts(kind, options, expected):
    model = encode(mlp(36, 16, 10), kind, 5, **options)
    assert count_parameters(model) == sum(p.numel() for p in model.parameters()) == expected


@pytest.mark.parametrize("kind", KINDS)
def test_a_saved_model_reloads_to_the_same_outputs(kind, tmp_path):
    saved, loaded = (
        encode(mlp(16, 9, 3), kind, 4, learn_readout=False, learn_gaussians=False) for _ in range(2)
    )
    inputs = torch.randn(5, 16)
    assert not torch.equal(loaded(inputs), saved(inputs))
    torch.save(saved.state_dict(), tmp_path / "genome.pt")
    loaded.load_state_dict(torch.load(tmp_path / "genome.pt"))
    assert torch.equal(loaded(inputs), saved(inputs))


@pytest.mark.parametrize("kind", KINDS)
def test_a_copy_shares_its_own_genome_and_a_dense_copy_shares_nothing(kind):
    model = encode(mlp(16, 9, 3), kind, 4)
    assert count_parameters(copy.deepcopy(model)) == count_parameters(model)

    inputs, dense = torch.randn(5, 16), to_dense(model)
    before = model(inputs)
    mlp(16, 9, 3).load_state_dict(dense.state_dict())
    for parameter in dense.parameters():
        parameter.data.zero_()
    assert torch.equal(model(inputs), before)


class Doubling(nn.Linear):
    def forward(self, inputs):
        return 2 * super().forward(inputs)


def test_nested_and_reused_layers_are_swapped_and_others_left_alone():
    reused, others = nn.Linear(4, 4), [nn.Conv1d(2, 2, 1), nn.LayerNorm(4), Doubling(4, 7)]
    model = nn.Sequential(others[0], nn.Sequential(reused, others[1]), reused, others[2]).eval()
    assert encode(model, "gem", 2) is model
    assert [model[0], model[1][1], model[3]] == others
    assert model[1][0] is model[2] is not reused
    assert not model[2].training
    assert model(torch.randn(3, 2, 4)).shape == (3, 2, 7)


def test_a_transformer_block_trains_and_evaluates():
    block = encode(nn.TransformerEncoderLayer(8, 2, 16, dropout=0, batch_first=True), "gem", 3)
    inputs = torch.randn(2, 5, 8)
    block(inputs).square().sum().backward()
    assert block.linear1.rule.grad.any()
    with torch.no_grad():
        assert_close(block.eval()(inputs), to_dense(block)(inputs))


@pytest.mark.parametrize(
    ("model", "arguments", "message"),
    [
        (mlp(4, 2), {"kind": "S-GEM"}, "Did you mean 'sgem'"),
        (mlp(4, 2), {"genes": 0}, "at least 1, not 0"),
        (mlp(4, 2), {"genes": 2.5}, "whole number"),
        (mlp(4, 2), {"genes": True}, "whole number"),
        (mlp(4, 2), {"width": 0}, "width must be a positive number"),
        (mlp(4, 2), {"width": 1e-4}, "the same weight"),
        (nn.Sequential(nn.Conv2d(1, 1, 1)), {}, "pass convolutions=True"),
        (nn.ReLU(), {}, "no linear layer"),
        (mlp(4, 2).requires_grad_(False), {}, "is frozen"),
        (mlp(4, 3), {"kind": "gem", "genes": 10}, "larger: 173 learned parameters for 15"),
        (nn.Sequential(nn.LazyLinear(3)), {}, "pass one batch"),
        (encode(mlp(4, 2), "gem", 1), {}, "already encoded"),
        (mlp(4, 2).requires_grad_(False), {"include": "0"}, "is frozen"),
        (mlp(4, 4, 2), {"include": "22"}, "no layer '22'. Did you mean '2'?"),
        (mlp(4, 4, 2), {"exclude": [0]}, "exclude takes names"),
        (mlp(4, 4, 2), {"include": "1"}, "among the layers chosen"),
        (mlp(4, 2), {"seed": 0.5}, "seed must be a whole number"),
        (mlp(4, 2), {"grids": "square"}, "grids='auto'"),
        (mlp(4, 12, 2), {}, "12 neurons, which fit no square grid"),
        (mlp(4, 12, 2), {}, "grids=[(2, 2), (3, 4), None]"),
        (mlp(4, 12, 2), {"grids": [(2, 2), (3, 5), None]}, "don't fit the grid (3, 5)"),
        (mlp(4, 12, 2), {"grids": [(2, 2), (3, 4)]}, "each of the 3 layers"),
        (mlp(4, 2), {"grids": (2, 2)}, "don't fit the grid 2"),
        (mlp(4, 2), {"kind": "gem", "grids": [(2, 2), None]}, "Only 'sgem'"),
        (mlp(99, 10), {"kind": "random_basis", "genes": 10**10}, "40,000.0 GB"),
        (mlp(4, 2), {"kind": "gem", "genes": 10**8}, "half of this machine's memory"),
    ],
)
def test_a_refusal_names_its_cause_and_leaves_the_model_alone(model, arguments, message):
    before = [*model.modules(), *model.parameters()]
    with pytest.raises(InputError, match=re.escape(message)):
        encode(model, **{"kind": "sgem", "genes": 3} | arguments)
    assert list(map(id, [*model.modules(), *model.parameters()])) == list(map(id, before))


@pytest.mark.parametrize("kind", KINDS)
def test_a_seed_decides_the_genome_and_leaves_pytorchs_generator_alone(kind):
    models, before = [mlp(16, 9, 3, bias=False) for _ in range(3)], torch.get_rng_state()
    one, same, other = (encode(m, kind, 3, seed=s) for m, s in zip(models, (1, 1, 2), strict=True))
    assert torch.equal(one[2].weight, same[2].weight)
    assert not torch.equal(one[2].weight, other[2].weight)
    assert torch.equal(torch.get_rng_state(), before)


def test_encoding_needs_no_sysconf_as_on_windows(monkeypatch):
    monkeypatch.delattr(os, "sysconf")
    assert count_parameters(encode(mlp(16, 9, 3), "random_basis", 3)) == 3


@pytest.mark.slow
def test_importing_loads_neither_pandas_nor_the_metrics():
    code = "import sys, neuropriors.nn.gem; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert not {"pandas", "neuropriors.metrics"} & set(loaded)
