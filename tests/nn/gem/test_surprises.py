"""What works on a dense model either works on an encoded one, or says that it doesn't."""

import copy
import io
import pickle
import warnings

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


def test_grids_may_describe_a_frozen_layer_too():
    model = mlp()
    model[0].requires_grad_(False)
    encode(model, "sgem", 3, grids=[(4, 9), (2, 8), (1, 16), None])
    assert [model[2].pre.grid, model[3].pre.grid] == [(2, 8), (1, 16)]


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("when", ["before", "after", "by attribute"])
def test_a_fixed_bias_stays_where_it_is(kind, when):
    model = mlp()
    if when == "before":
        model[0].bias.requires_grad_(False)
    else:
        encode(model, kind, 3)
    bias = model[0].bias.detach().clone()
    if when == "before":
        encode(model, kind, 3)
    elif when == "after":
        model[0].bias.requires_grad_(False)
    else:
        model[0].bias.requires_grad = False
    other = model[2].bias.detach().clone()
    train(model)
    assert torch.equal(model[0].bias, bias)
    assert not torch.equal(model[2].bias, other)
    assert [layer.bias.requires_grad for layer in to_dense(model)[::2]] == [False, True]

    reloaded = encode(mlp(), kind, 3)
    reloaded.load_state_dict(model.state_dict())
    assert torch.equal(reloaded[0].bias, bias)


def set_data(weight):
    weight.data = torch.zeros(weight.shape)


def subtract(weight):
    weight -= 1


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize(
    "write",
    [
        nn.init.zeros_,
        nn.init.normal_,
        nn.init.xavier_uniform_,
        nn.init.kaiming_uniform_,
        nn.init.orthogonal_,
        nn.init.trunc_normal_,
        nn.init.eye_,
        lambda weight: weight.data.normal_(),
        lambda weight: weight.detach().clamp_(min=0),
        lambda weight: weight[0].zero_(),
        lambda weight: weight.__setitem__(0, 1.0),
        lambda weight: torch.abs(weight, out=weight),
        set_data,
        subtract,
    ],
)
def test_writing_to_a_generated_weight_warns(kind, write):
    layer = encode(mlp(), kind, 3)[0]
    with torch.no_grad(), pytest.warns(UserWarning, match="does not change the layer"):
        write(layer.weight)


def test_a_parameter_made_from_a_generated_weight_is_an_ordinary_one():
    layer, dense = encode(mlp(), "gem", 3)[0], nn.Linear(36, 16)
    for values in layer.weight, layer.weight.detach(), layer.weight.data:
        dense.weight = nn.Parameter(values)
        train(dense)
        assert type(copy.deepcopy(dense).weight) is nn.Parameter
        assert not torch.equal(dense.weight, layer.weight)


def test_a_generated_bias_warns_too_and_neither_can_be_replaced():
    layer = encode(mlp(), "random_basis", 3)[0]
    with pytest.warns(UserWarning, match="does not change the layer"):
        nn.init.zeros_(layer.bias)
    for name in "weight", "bias":
        with pytest.raises(InputError, match=f"Can't set {name}"):
            setattr(layer, name, nn.Parameter(torch.zeros(16)))


@pytest.mark.parametrize("kind", KINDS)
def test_reading_a_generated_weight_is_as_reading_any_tensor(kind):
    layer, file = encode(mlp(), kind, 3)[0], io.BytesIO()
    weight = layer.weight.detach()
    weight.clone().zero_(), (2 * weight).zero_(), torch.zeros(16, 36).copy_(weight)
    assert_close(layer.weight, to_dense(layer).weight)
    assert repr(weight) == repr(weight.clone())
    assert f"{weight[0, 0]:.3f}" == f"{weight.numpy()[0, 0]:.3f}"
    torch.save(weight, file)
    file.seek(0)
    assert torch.equal(torch.load(file, weights_only=True), copy.deepcopy(weight))
    with torch.inference_mode():
        assert torch.equal(layer.weight.T[0], weight[:, 0])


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


def test_a_genome_larger_than_its_layers_warns():
    with pytest.warns(
        UserWarning, match=f"larger: {100 + 10 * (4 + 3) + 3} learned parameters replace 15"
    ):
        encode(nn.Linear(4, 3), "gem", 10)


def test_untying_a_weight_warns():
    model = nn.Sequential(nn.Embedding(50, 16), nn.Linear(16, 50))
    model[1].weight = model[0].weight
    with pytest.warns(UserWarning, match="unties the weights of '1' from those of '0'"):
        encode(model, "gem", 3)


def test_a_warning_that_is_an_error_leaves_the_model_alone():
    model = mlp()
    with warnings.catch_warnings(action="error"), pytest.raises(UserWarning):
        encode(model, "gem", 50)
    assert type(model[0]) is nn.Linear


@pytest.mark.parametrize("kind", KINDS)
def test_a_pickled_model_is_whole_and_a_dense_one_needs_only_pytorch(kind):
    model = encode(mlp(), kind, 3)
    unpickled = pickle.loads(pickle.dumps(model))
    unpickled.load_state_dict(model.state_dict(), assign=True)
    assert count_parameters(unpickled) == count_parameters(model)
    assert b"neuropriors" not in pickle.dumps(to_dense(model))


@pytest.mark.parametrize("kind", ["gem", "sgem", "random_basis"])
def test_a_model_frozen_for_inference_is_encoded_frozen_and_loads_a_state(kind):
    def network():
        return nn.Sequential(nn.Linear(64, 16), nn.ReLU(), nn.Linear(16, 4))

    trained = encode(network(), kind, 2, seed=0)
    frozen = encode(network().requires_grad_(False), kind, 2, seed=1)
    frozen.load_state_dict(trained.state_dict())
    inputs = torch.randn(3, 64)
    assert torch.equal(frozen(inputs), trained(inputs))
    assert not any(parameter.requires_grad for parameter in frozen.parameters())
