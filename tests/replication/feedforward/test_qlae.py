from itertools import pairwise
from pathlib import Path

import numpy as np
import pytest
import torch
from pydantic import ValidationError
from sklearn.decomposition import PCA
from torch import nn
from torch.nn.utils import parameters_to_vector

from neuropriors.errors import InputError
from neuropriors.replication.core.runs import Run, Shard, generator
from neuropriors.replication.experiments.feedforward.qlae import measure
from neuropriors.replication.experiments.feedforward.qlae.data import make
from neuropriors.replication.experiments.feedforward.qlae.train import (
    Components,
    initial_model,
    optimise,
    train,
)
from neuropriors.replication.training.autoencoder import quantise
from neuropriors.replication.training.ensemble import minibatches

NARROW = {"widths": (8,), "blocks": 1, "style_width": 32}


@pytest.fixture(scope="module")
def smoke(settings_of):
    settings = settings_of("qlae", "smoke")
    return settings, make(settings.data, Path())


def test_latents_take_six_levels_and_pass_the_gradient_of_tanh():
    latents = torch.linspace(-3, 3, 100, requires_grad=True)
    levels = quantise(latents, 6)
    assert levels.unique().tolist() == pytest.approx([-1, -0.6, -0.2, 0.2, 0.6, 1])
    levels.sum().backward()
    torch.testing.assert_close(latents.grad, latents.detach().cosh() ** -2)


@pytest.mark.slow
def test_the_full_size_model_takes_a_step_on_the_cpu(settings_of):
    full = settings_of("qlae", "gpu")
    settings = full.train.model_copy(update={"steps": 1, "batch": 1})
    rng = np.random.default_rng(0)
    network = initial_model(settings, full.data.image_size, rng)
    images = torch.tensor(rng.random((1, 3, 128, 128), np.float32)) ** 4
    assert 18e6 < sum(tensor.numel() for tensor in network.parameters()) < 25e6
    with torch.no_grad():
        before, stem = network.loss(images), next(network.encoder.parameters()).clone()
    _, failed = optimise(network, settings, images, np.arange(1), rng)
    with torch.no_grad():
        assert not failed
        assert network.loss(images) < before
        # Adam's first step moves a weight by the learning rate, so the gradient got this far.
        moved = (next(network.encoder.parameters()) - stem).abs().median()
        assert moved == pytest.approx(settings.lr, rel=0.1)


@pytest.mark.slow
def test_training_matches_pytorchs_adamw_with_clipped_values(smoke):
    update = {"steps": 3, "schedule": "constant", "clip_value": 1e-3, "weight_decay": 5.0}
    settings, points = smoke[0].train.model_copy(update=NARROW | update), np.arange(384)
    images = torch.tensor(smoke[1]["images"]).permute(0, 3, 1, 2) / 255
    ours, plain = (initial_model(settings, 8, np.random.default_rng(0)) for _ in range(2))
    weights, _ = optimise(ours, settings, images, points, np.random.default_rng(1))

    rng = np.random.default_rng(1)
    optimiser = torch.optim.AdamW(plain.parameters(), settings.lr, weight_decay=5.0)
    for _ in range(3):
        optimiser.zero_grad()
        plain.loss(images[rng.choice(points, settings.batch)]).backward()
        torch.nn.utils.clip_grad_value_(plain.parameters(), 1e-3)
        optimiser.step()
    # A bias before a norm has a gradient of rounding error alone, which Adam amplifies.
    gaps = np.abs(weights - parameters_to_vector(plain.parameters()).detach().numpy())
    assert np.quantile(gaps, 0.98) < 1e-5


def test_the_components_are_scikit_learns(smoke):
    images = torch.tensor(smoke[1]["images"]) / 255
    components, theirs = Components(images, 5), PCA(5).fit(images.flatten(1))
    assert components.scores.var(dim=0, correction=0).sum() == pytest.approx(1, abs=1e-4)
    expected = theirs.inverse_transform(theirs.transform(images.flatten(1))).clip(0, 1)
    np.testing.assert_allclose(components.images(components.scores).flatten(1), expected, atol=1e-3)


@pytest.mark.slow
def test_a_stacked_perceptron_matches_a_loop_over_torchs_own_layers(smoke):
    settings, data = smoke[0].train.model_copy(update={"steps": 6, "weight_decay": 9.0}), smoke[1]
    run = train(settings, data, Shard("all", range(2)))[3]
    assert (run.condition, run.seed) == ("corner-1.3", 1)

    rng = generator(run.condition, run.seed)
    layers = [nn.Linear(*shape) for shape in pairwise([32, 64, 64, 8, 64, 64, 32])]
    for layer in layers:
        limit, shape = layer.in_features**-0.5, (layer.in_features, layer.out_features)
        layer.weight.data = torch.tensor(rng.uniform(-limit, limit, shape)).float().T
        layer.bias.data = torch.tensor(rng.uniform(-limit, limit, shape[1])).float()
    between = nn.Sequential(nn.LayerNorm(64, elementwise_affine=False), nn.ReLU())
    encoder, decoder = (
        nn.Sequential(a, between, b, between, c) for a, b, c in (layers[:3], layers[3:])
    )
    matrices = {"params": [layer.weight for layer in layers], "weight_decay": 9.0}
    biases = {"params": [layer.bias for layer in layers], "weight_decay": 0.0}
    optimiser = torch.optim.AdamW([matrices, biases], settings.lr / 3)
    decay = torch.optim.lr_scheduler.LambdaLR(optimiser, [3, 3, 3, 3, 2, 1, 0].__getitem__)
    images = torch.tensor(data["images"]).permute(0, 3, 1, 2).contiguous() / 255
    scores = Components(images, 32).scores
    picks = minibatches([rng], [np.flatnonzero(data["counts"][1])], 16)
    for _ in range(6):
        batch = scores[next(picks)[0]]
        optimiser.zero_grad()
        (decoder(quantise(encoder(3 * batch), 6)) - batch).square().sum(1).mean().backward()
        optimiser.step()
        decay.step()
    expected = torch.cat([part.ravel() for own in layers for part in (own.weight, own.bias)])
    np.testing.assert_allclose(run.arrays["weights"], expected.detach(), atol=1e-4)


@pytest.mark.slow
def test_a_convolutional_run_is_the_same_whatever_else_its_shard_holds(smoke):
    settings, data = smoke[0].train.model_copy(update=NARROW | {"steps": 2}), smoke[1]
    _, second = train(settings, data, Shard("corner-1_3", range(2)))
    (alone,) = train(settings, data, Shard("corner-1_3", range(1, 2)))
    assert (alone.condition, alone.seed) == ("corner-1.3", 1)
    np.testing.assert_array_equal(alone.arrays["weights"], second.arrays["weights"])


def test_a_missing_gpu_is_an_error(smoke):
    with pytest.raises(InputError, match="finds no such GPU"):
        train(smoke[0].train, smoke[1], Shard("all", range(1), "cuda:99"))


def test_missing_images_stop_the_gpu_preset_before_it_trains(settings_of, tmp_path):
    with pytest.raises(InputError, match="Isaac3D_down128"):
        make(settings_of("qlae", "gpu").data, tmp_path)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"image_size": 18}, "multiple of 4"),
        ({"image_size": 4}, "must be 8"),
        ({"images": "isaac3d"}, "set image_size to 128"),
    ],
)
def test_a_size_that_cannot_work_is_refused(smoke, change, message):
    given = smoke[0].model_dump()
    given["train"]["widths"] = (8, 16)
    with pytest.raises(ValidationError, match=message):
        type(smoke[0]).model_validate(given | {"data": given["data"] | change})


def test_a_code_that_lacks_a_factor_reads_it_at_chance(smoke):
    settings, data = smoke
    arrays = {
        "latents": data["sources"][:, :3],
        "error": np.zeros(384),
        "nearest": np.arange(384) // 4 * 4,  # every wall comes back in the first colour
        "reconstructions": data["images"][data["shown"][:, 2]],
    }
    tables = measure.scores(settings.measure, data, [Run("independent-0", 0, arrays)])
    assert tables["scores"].cinfom.tolist() == pytest.approx([1])
    assert tables["factors"].from_pixels.tolist() == [1, 1, 1, 0.25]
    assert (tables["factors"].from_latents[:3] > 0.95).all()
    assert tables["factors"].from_latents[3] < 0.3
