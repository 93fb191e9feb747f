import copy
import re

import numpy as np
import pandas as pd
import pytest
import torch
from scipy.sparse import csr_array
from scipy.stats import ortho_group
from torch import nn
from torch.nn.utils.rnn import pack_padded_sequence
from torch.overrides import TorchFunctionMode
from torch.testing import assert_close
from torch.utils.data import DataLoader, TensorDataset

from neuropriors.errors import InputError
from neuropriors.nn import measure_layers
from neuropriors.nn.gem import encode
from neuropriors.nn.layer_scores import rotations

GRID = np.indices((8, 8)).reshape(2, -1).T
CONTINUOUS = np.random.default_rng(0).uniform(size=(300, 2))
FRAME = pd.DataFrame(CONTINUOUS)
SOURCES = torch.tensor(CONTINUOUS).float()


def linear(weights):
    layer = nn.Linear(*weights.shape, bias=False)
    layer.weight.data = torch.tensor(weights.T).float()
    return layer


def measured(activity, sources, **options):
    return measure_layers(nn.Identity(), activity, sources, **options).iloc[0]


def score_of(activity):
    """Of samples x neurons, which need no pooling."""
    return pytest.approx(measured(activity, CONTINUOUS).score, abs=1e-4)


class Calling(nn.Module):
    """A model whose forward pass is `function(layer, inputs)`."""

    def __init__(self, layer, function):
        super().__init__()
        self.layer, self.function = layer, function

    def forward(self, *inputs, **keywords):
        return self.function(self.layer, *inputs, **keywords)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("sources", "metric"),
    [
        (CONTINUOUS, None),
        (GRID, None),
        (GRID.repeat(3, 0), "tuning_modularity"),
        (CONTINUOUS, "linear_cinfom"),
        (GRID, "cinfom"),
    ],
)
def test_a_modular_layer_scores_high_and_once_rotated_scores_its_reference(sources, metric):
    modular = linear(np.tile(np.eye(2), 50))
    model = nn.Sequential(modular, linear(ortho_group.rvs(100, random_state=1)))
    before, after = measure_layers(
        model, sources.astype(float), sources, metric=metric
    ).itertuples()
    assert (before.layer, before.pooling) == ("0", "none")
    assert before.metric == (metric or "tuning_modularity")
    assert before.score > 0.9
    assert after.score == pytest.approx(before.rotated, abs=0.1)
    assert after.rotated == pytest.approx(before.rotated, abs=0.05)


@pytest.mark.parametrize(("metric", "expected"), [(None, 1 / 2), ("linear_cinfom", 2 / np.pi)])
def test_a_rotated_linear_code_of_two_sources_scores_its_closed_form(metric, expected):
    # A neuron at the angle a has the selectivity |cos 2a|, and the estimator takes its square.
    row = measured(np.tile(CONTINUOUS, 100), CONTINUOUS, metric=metric)
    assert row.rotated == pytest.approx(expected, abs=0.03)
    assert row.rotated_sd == pytest.approx(0.33 / 200**0.5, rel=0.6)


@pytest.mark.slow
def test_rotated_p_is_small_for_a_modular_layer_and_seldom_for_a_rotated_one():
    modular = np.tile(CONTINUOUS * [1, 0.3], 30)  # a weak source raises a rotation's score
    assert measured(modular, CONTINUOUS).rotated_p < 0.001
    turns = enumerate(ortho_group.rvs(60, size=40, random_state=0))
    turned = pd.DataFrame([measured(modular @ turn, CONTINUOUS, seed=i) for i, turn in turns])
    assert turned.score.mean() == pytest.approx(turned.rotated.mean(), abs=0.02)
    assert (turned.rotated_p < 0.05).sum() <= 5


def test_a_network_gets_no_score_against_sources_that_it_never_saw():
    model = nn.Sequential(nn.Linear(10, 64), nn.ReLU(), nn.Linear(64, 64), nn.ReLU())
    table = measure_layers(model, torch.randn(300, 10), CONTINUOUS)
    assert table.score.isna().all() and table.reason.str.contains("no tuning").all()


def test_neurons_of_noise_do_not_dilute_a_modular_layer():
    noise = np.random.default_rng(1).normal(size=(300, 90))
    row = measured(np.hstack([np.tile(CONTINUOUS, 5), noise]), CONTINUOUS)
    assert row.score > 0.95 and row.rotated < 0.6
    assert row.used == pytest.approx(10, abs=1)


@pytest.mark.parametrize("gains", [[20], [10_000], [20, 20]])
def test_loud_neurons_count_as_any_others(gains):
    mixed = np.tile(CONTINUOUS @ [[1, 1], [1, -1]], 50)
    row = measured(np.hstack([mixed, CONTINUOUS[:, : len(gains)] * gains]), CONTINUOUS)
    assert row.used == 100 + len(gains)
    assert row.score == pytest.approx(len(gains) / row.used, abs=0.01)


def test_silenced_neurons_do_not_count():
    silenced = np.tile(CONTINUOUS @ [[1, 1], [1, -1]], 10) / 1000
    row = measured(np.hstack([CONTINUOUS, silenced]), CONTINUOUS)
    assert (row.score, row.used, row.neurons) == (pytest.approx(1), 2, 22)


@pytest.mark.slow
def test_curved_tuning_and_numbered_classes_count():
    classes = np.arange(300) % 20
    code = np.random.default_rng(0).normal(size=(20, 5))[classes]
    sources = pd.DataFrame({"class": pd.Categorical(classes), "x": CONTINUOUS[:, 0]})
    curved = (CONTINUOUS[:, :1] - 0.5) ** 2 * 10
    assert measured(np.hstack([code, curved]), sources).score == pytest.approx(1, abs=0.01)
    assert measured(code + curved * code.std(0) / curved.std(), sources).score < 0.1


@pytest.mark.slow
def test_classes_that_are_plain_integers_are_not_taken_for_a_quantity():
    classes, x = np.arange(300) % 30, CONTINUOUS[:, :1]
    code = np.random.default_rng(0).normal(size=(30, 10))[classes]
    mixed = code + x * code.std(0) / x.std()
    assert measured(mixed, {"class": classes, "x": x[:, 0]}).score < 0.05


@pytest.mark.slow
def test_a_layer_whose_tuning_is_too_fine_gets_a_reason_and_the_others_a_score():
    layers = nn.ModuleList([nn.Identity(), nn.Identity()])
    model = Calling(layers, lambda parts, x: [parts[0](x), parts[1](x + (150 * x).sin())])
    sources = np.random.default_rng(0).uniform(size=(600, 2))
    smooth, fine = measure_layers(model, np.tile(sources, 3), sources).itertuples()
    assert smooth.score == pytest.approx(1)
    assert np.isnan(fine.score) and "finer" in fine.reason
    with pytest.raises(InputError, match="finer"):
        measure_layers(model, np.tile(sources, 3), sources, "layer.1")


@pytest.mark.slow
@pytest.mark.parametrize("way", ["wrapped", "in place"])
def test_a_compiled_model_that_has_run_is_measured(way):
    model = Calling(nn.Linear(2, 20), lambda layer, x: layer(x)).eval()
    expected = measure_layers(model, SOURCES, SOURCES).score[0]
    torch.compiler.reset()
    if way == "wrapped":
        model = torch.compile(model, backend="eager")
    else:
        model.compile(backend="eager")
    with torch.no_grad():
        model(SOURCES[:100])
    assert measure_layers(model, SOURCES.split(100), SOURCES).score[0] == pytest.approx(expected)


def test_no_tensor_changes_its_device_and_its_type_in_one_call():
    """From MPS, PyTorch 2.14 would leave the result unwritten."""
    calls = []

    class Recording(TorchFunctionMode):
        def __torch_function__(self, func, types, args=(), kwargs=None):
            if func is torch.Tensor.to:
                calls.append({type(each) for each in [*args, *(kwargs or {}).values()]})
            return func(*args, **kwargs or {})

    with Recording():
        measure_layers(nn.Conv1d(1, 3, 1), CONTINUOUS[:, None], CONTINUOUS)
    conversions = [types for types in calls if torch.dtype in types]
    assert conversions and not any({str, torch.device} & types for types in conversions)


@pytest.mark.parametrize("shape", [(30, 4), (4, 30)])
def test_a_rotation_keeps_the_geometry_and_favours_no_neuron(shape):
    activity = np.random.default_rng(0).normal(size=shape) * np.arange(shape[1])
    centred = activity - activity.mean(0)
    rotated = [each for seed in range(60) for each in rotations(activity, seed)]
    assert rotated[0] @ rotated[0].T == pytest.approx(centred @ centred.T)
    assert np.mean(np.square(rotated), axis=(0, 1)) == pytest.approx(np.mean(centred**2), rel=0.2)


@pytest.mark.parametrize("repeats", [1, 2])
def test_correlated_sources_do_not_make_a_modular_layer_look_mixed(repeats):
    sources = (CONTINUOUS @ [[1, 0.8], [0, 0.6]]).repeat(repeats, axis=0)
    assert measure_layers(nn.Identity(), sources, sources).score[0] == pytest.approx(1)


def test_sources_may_be_text():
    sources = pd.DataFrame({"side": np.where(CONTINUOUS[:, 0] > 0.5, "left", "right")})
    inputs = np.column_stack([sources.side == "left", CONTINUOUS[:, 1]])
    scores = measure_layers(nn.Identity(), inputs, sources.assign(size=CONTINUOUS[:, 1]))
    assert scores.score[0] == pytest.approx(1)
    shapes = {"shape": [*"abc"] * 100, "size": CONTINUOUS[:, 1]}
    inputs[:, 0] = np.arange(300) % 3 == 1
    assert measured(inputs, shapes).score == pytest.approx(1)


@pytest.mark.parametrize("metric", [None, "linear_cinfom"])
def test_a_layer_that_does_not_vary_has_no_score(metric):
    row = measured(np.zeros((300, 3)), SOURCES, metric=metric)
    assert np.isnan([row.score, row.rotated]).all() and row.used == 0


@pytest.mark.slow
def test_every_form_of_the_inputs_gives_the_same_table():
    model = nn.Sequential(nn.Linear(2, 20), nn.ReLU(inplace=True))
    pairs = TensorDataset(SOURCES, SOURCES)
    expected = measure_layers(model, SOURCES, SOURCES, "0")
    assert expected.score[0] == score_of(model[0](SOURCES))
    for inputs, sources in [
        (CONTINUOUS, FRAME),
        ({"input": SOURCES}, SOURCES.clone().requires_grad_()),
        (csr_array(CONTINUOUS), csr_array(CONTINUOUS)),
        (iter(SOURCES.split(70)), SOURCES),
        (DataLoader(pairs, 64), SOURCES),
        (DataLoader(pairs, 64, shuffle=True), None),
        (DataLoader([(row, tuple(row.tolist())) for row in SOURCES], 64), None),
        (pairs, None),
    ]:
        found = measure_layers(model, inputs, sources, "0")
        pd.testing.assert_frame_equal(found, expected, atol=1e-3)


@pytest.mark.parametrize("rank", [1, 2])
def test_after_a_convolution_the_channels_are_the_neurons(rank):
    model = nn.Sequential(getattr(nn, f"Conv{rank}d")(1, 4, 2), nn.ReLU())
    images = (SOURCES @ torch.randn(2, 5**rank)).view(-1, 1, *[5] * rank)
    row = measure_layers(model, images, SOURCES, "1").iloc[0]
    assert row.score == score_of(model(images).flatten(2).mean(2))
    assert row.pooling == ["mean over axis 2", "mean over axes 2, 3"][rank - 1]


@pytest.mark.parametrize(
    ("options", "pooled"),
    [
        ({}, lambda z: z.mean(1)),
        ({"pool": "first"}, lambda z: z[:, 0]),
        ({"pool": "last"}, lambda z: z[:, -1]),
        ({"pool": "flatten"}, lambda z: z.flatten(1)),
        ({"neuron_axis": 1}, lambda z: z.mean(2)),
    ],
)
def test_tokens_are_pooled_as_asked(options, pooled):
    layer, tokens = nn.Linear(3, 5), (SOURCES @ torch.randn(2, 15)).view(-1, 5, 3)
    scores = measure_layers(layer, tokens, SOURCES, **options)
    assert scores.score[0] == score_of(pooled(layer(tokens)))


def test_samples_are_found_on_the_second_axis_even_with_as_many_time_steps():
    model = Calling(nn.GRU(1, 6), lambda layer, x: layer(x.transpose(0, 1))[0])
    sequences = (SOURCES @ torch.randn(2, 30))[..., None]
    row = measure_layers(model, sequences.split(30), SOURCES).iloc[0]
    assert (row.score, row.pooling) == (score_of(model(sequences).mean(0)), "mean over axis 0")


def test_a_cell_is_pooled_over_its_calls():
    model = Calling(nn.RNNCell(1, 6), lambda cell, x: [cell(step) for step in x.unbind(1)])
    sequences = (SOURCES @ torch.randn(2, 4))[..., None]
    row = measure_layers(model, sequences, SOURCES, pool="last").iloc[0]
    assert (row.score, row.pooling) == (score_of(model(sequences)[-1]), "last over calls")


@pytest.mark.filterwarnings("ignore:.*nested tensors")
@pytest.mark.parametrize("way", ["masked", "packed", "nested"])
def test_padding_is_left_out(way):
    def masked(layer, x, attention_mask):
        return layer(x, src_key_padding_mask=~attention_mask) if way == "nested" else layer(x)

    def packed(layer, x, attention_mask):
        return layer(pack_padded_sequence(x, attention_mask.sum(1), True, enforce_sorted=False))

    block = nn.TransformerEncoderLayer(4, 2, 8, batch_first=True)
    layer = nn.TransformerEncoder(block, 1) if way == "nested" else nn.GRU(4, 6, batch_first=True)
    model = Calling(layer, packed if way == "packed" else masked).eval()
    tokens = (SOURCES @ torch.randn(2, 20)).view(-1, 5, 4)
    mask = torch.arange(5) < torch.randint(1, 6, (300, 1))
    states = masked(layer, tokens, mask) if way == "nested" else layer(tokens)[0]
    name = "layer.layers.0" if way == "nested" else "layer"
    row = measure_layers(model, {"x": tokens, "attention_mask": mask}, SOURCES, name).iloc[0]
    assert row.score == score_of((states * mask[..., None]).sum(1) / mask.sum(1, keepdim=True))
    assert row.pooling == "mean over tokens, without padding"


def test_by_default_every_layer_with_activity_is_measured():
    model = Calling(nn.ModuleDict({"encoded": encode(nn.Linear(2, 90), "gem", 1)}), None)
    model.layer.update({"unused": nn.ReLU(), "text": nn.Identity()})
    model.function = lambda layers, x: (layers.encoded(x), layers.text("a"))
    assert measure_layers(model, SOURCES, SOURCES).layer.tolist() == ["layer.encoded"]


def noisy_model():
    noise = Calling(nn.Identity(), lambda layer, x: layer(x + torch.randn_like(x)))
    return nn.Sequential(nn.Linear(2, 60), nn.BatchNorm1d(60), nn.Dropout().eval(), noise)


def assert_untouched(model, before):
    assert_close(model.state_dict(), before.state_dict(), atol=0, rtol=0)
    assert [m.training for m in model.modules()] == [m.training for m in before.modules()]
    assert not any(module._forward_hooks for module in model.modules())


def test_the_model_and_the_generator_are_left_alone_and_the_seed_decides():
    model = noisy_model()
    before, generator = copy.deepcopy(model), torch.get_rng_state()
    one, same, other = (measure_layers(model, SOURCES, SOURCES, "3", seed=s) for s in (0, 0, 1))
    assert one.equals(same) and not one.equals(other)
    assert torch.equal(torch.get_rng_state(), generator)
    assert_untouched(model, before)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"layers": "3.layr"}, "Did you mean '3.layer'?"),
        ({"sources": SOURCES[1:]}, "300 samples and the sources 299"),
        ({"inputs": SOURCES[1:].split(50)}, "inputs have 299 samples and the sources 300"),
        ({"inputs": SOURCES.split(50), "sources": SOURCES[1:]}, "300 samples and the sources 299"),
        ({"inputs": DataLoader(SOURCES, 50, shuffle=True)}, "The loader shuffles"),
        ({"inputs": []}, "no samples"),
        ({"inputs": "text"}, "must be a tensor"),
        ({"inputs": SOURCES * torch.nan}, "NaN or infinity"),
        ({"sources": None}, "a loader of (inputs, sources)"),
        ({"sources": SOURCES[:, 0]}, "at least two"),
        ({"sources": SOURCES.where(SOURCES > 0.1, torch.nan)}, "missing values"),
        ({"sources": SOURCES[..., None]}, "samples x sources"),
        ({"sources": np.ma.masked_less(CONTINUOUS, 0.1)}, "missing values"),
        ({"inputs": np.ma.masked_less(CONTINUOUS, 0.1)}, "NaN or infinity"),
        ({"inputs": FRAME, "sources": FRAME[::-1]}, "different orders"),
        ({"pool": "means"}, "Did you mean 'mean'?"),
        ({"metric": "CInfoM"}, "Did you mean 'cinfom'?"),
    ],
)
def test_a_refusal_leaves_the_model_alone(arguments, message):
    model = noisy_model()
    before = copy.deepcopy(model)
    with pytest.raises(InputError, match=re.escape(message)):
        measure_layers(model, **{"inputs": SOURCES, "sources": SOURCES} | arguments)
    assert_untouched(model, before)


@pytest.mark.parametrize(
    ("function", "message"),
    [
        (lambda layer, x: layer({"z": x}), "returns a dict, not a tensor"),
        (lambda layer, x: layer(x.mean(0)), "no row a sample"),
        (lambda layer, x: x, "does not call layer"),
        (lambda layer, x: (layer(x), layer(x.tile(2))), "in several places"),
    ],
)
def test_a_named_layer_without_activity_is_refused(function, message):
    model = Calling(nn.Identity(), function)
    with pytest.raises(InputError, match=message):
        measure_layers(model, SOURCES, SOURCES, "layer")
    assert not model.layer._forward_hooks
