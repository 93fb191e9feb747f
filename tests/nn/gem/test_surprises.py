"""What works on a dense model either works on an encoded one, or says that it doesn't."""

import copy
import pickle

import pytest
import torch
from torch import nn
from torch.testing import assert_close

from neuropriors.errors import InputError
from neuropriors.nn.gem import count_parameters, encode, to_dense

KINDS = ["gem", "sgem", "random_basis"]

pytestmark = pytest.mark.filterwarnings("error")


def mlp():
    return nn.Sequential(nn.Linear(36, 16), nn.Tanh(), nn.Linear(16, 16), nn.Linear(16, 3))


def train(model):
    optimiser = torch.optim.SGD(model.parameters(), lr=0.01)
    for _ in range(3):
        optimiser.zero_grad()
        model(torch.randn(8, 36)).square().mean().backward()
        optimiser.step()


@pytest.mark.parametrize("kind", KINDS)
def test_a_frozen_layer_keeps_its_weights(kind):
    model = mlp()
    before = copy.deepcopy(model[0].requires_grad_(False))
    train(encode(model, kind, 3))
    assert_close(model[0].state_dict(), before.state_dict(), atol=0, rtol=0)
    assert not to_dense(model)[0].weight.requires_grad


@pytest.mark.parametrize("kind", KINDS)
def test_a_frozen_bias_stays_where_it_is(kind):
    model = mlp()
    bias = model[0].bias.requires_grad_(False).clone()
    encode(model, kind, 3)
    other = model[2].bias.detach().clone()
    train(model)
    assert torch.equal(model[0].bias, bias)
    assert not torch.equal(model[2].bias, other)
    assert [layer.bias.requires_grad for layer in to_dense(model)[::2]] == [False, True]

    reloaded = encode(mlp(), kind, 3)
    reloaded.load_state_dict(model.state_dict())
    assert torch.equal(reloaded[0].bias, bias)


def test_what_is_generated_is_a_plain_tensor_that_can_be_neither_replaced_nor_frozen():
    layer = encode(mlp(), "random_basis", 3)[0]
    for name in "weight", "bias":
        assert type(getattr(layer, name)) is torch.Tensor
        with pytest.raises(InputError, match=f"Can't set {name}"):
            setattr(layer, name, nn.Parameter(torch.zeros(16)))
        with pytest.raises(RuntimeError, match="leaf"):
            getattr(layer, name).requires_grad_(False)


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("assign", [True, False])
def test_a_model_made_on_the_meta_device_keeps_one_genome(kind, assign):
    saved = encode(mlp(), kind, 3)
    with torch.device("meta"):
        model = encode(mlp(), kind, 3)
    model = model if assign else model.to_empty(device="cpu")
    model.load_state_dict(saved.state_dict(), assign=assign)
    assert count_parameters(model) == count_parameters(saved)
    assert torch.equal(model(torch.ones(36)), saved(torch.ones(36)))


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"grids": [(6, 6), (4, 4), (2, 8), None]}, r"grid \(2, 8\) where this model has \(4, 4\)"),
        ({"shared_rule": False}, "shares '0.0.rule' and '0.2.rule', but they differ"),
    ],
)
def test_a_state_of_another_encoding_is_refused_before_anything_loads(options, message):
    saved, model = (nn.Sequential(encode(mlp(), "sgem", 3, **each)) for each in (options, {}))
    before = copy.deepcopy(model.state_dict())
    with pytest.raises(InputError, match=message):
        model.load_state_dict(saved.state_dict())
    assert_close(model.state_dict(), before, atol=0, rtol=0)


def test_a_tie_is_broken_only_by_name_and_the_growth_is_refused_unless_allowed():
    model = nn.Sequential(nn.Embedding(50, 16), nn.Linear(16, 50))
    model[1].weight = model[0].weight
    with pytest.raises(InputError, match="tied to another"):
        encode(model, "gem", 3)
    with pytest.raises(InputError, match="allow_larger=True"):
        encode(model, "gem", 3, include="1")
    assert model[1].weight is model[0].weight
    encode(model, "gem", 3, include="1", allow_larger=True)
    assert count_parameters(model) == 50 * 16 + 3 * 3 + 3 * (16 + 50) + 50


@pytest.mark.parametrize("kind", KINDS)
def test_a_pickled_model_is_whole_and_a_dense_one_needs_only_pytorch(kind):
    model = encode(mlp(), kind, 3)
    unpickled = pickle.loads(pickle.dumps(model))
    unpickled.load_state_dict(model.state_dict(), assign=True)
    assert count_parameters(unpickled) == count_parameters(model)
    assert b"neuropriors" not in pickle.dumps(to_dense(model))
