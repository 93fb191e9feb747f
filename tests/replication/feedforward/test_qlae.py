from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import torch
from pydantic import ValidationError
from torch.nn.utils import parameters_to_vector

from neuropriors.errors import InputError
from neuropriors.replication.core.runs import Run, Shard
from neuropriors.replication.experiments.feedforward.qlae import claims, measure
from neuropriors.replication.experiments.feedforward.qlae.data import make
from neuropriors.replication.experiments.feedforward.qlae.model import quantise
from neuropriors.replication.experiments.feedforward.qlae.train import (
    initial_model,
    optimise,
    train,
)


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


def test_the_full_size_model_takes_a_step_on_the_cpu(settings_of):
    full = settings_of("qlae", "gpu")
    settings = full.train.model_copy(update={"steps": 1, "batch": 1})
    rng = np.random.default_rng(0)
    model = initial_model(settings, full.data.image_size, rng)
    images = torch.tensor(rng.random((1, 3, 128, 128), np.float32)) ** 4
    assert 18e6 < sum(tensor.numel() for tensor in model.parameters()) < 25e6
    with torch.no_grad():
        before, stem = model.loss(images), next(model.encoder.parameters()).clone()
    _, failed = optimise(model, settings, images, np.arange(1), rng)
    with torch.no_grad():
        assert not failed
        assert model.loss(images) < before
        # Adam's first step moves a weight by the learning rate, so the gradient got this far.
        moved = (next(model.encoder.parameters()) - stem).abs().median()
        assert moved == pytest.approx(settings.lr, rel=0.1)


def test_training_matches_pytorchs_adamw_with_clipped_values(smoke):
    update = {"steps": 3, "schedule": "constant", "clip_value": 1e-3, "weight_decay": 5.0}
    settings, points = smoke[0].train.model_copy(update=update), np.arange(384)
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


def test_a_run_is_the_same_whatever_else_its_shard_holds(smoke):
    settings, data = smoke[0].train.model_copy(update={"steps": 2}), smoke[1]
    _, second = train(settings, data, Shard("corner-1_3", range(2)))
    (alone,) = train(settings, data, Shard("corner-1_3", range(1, 2)))
    assert (alone.condition, alone.seed) == ("corner-1.3", 1)
    np.testing.assert_array_equal(alone.arrays["weights"], second.arrays["weights"])


def test_a_missing_gpu_is_an_error(smoke):
    with pytest.raises(InputError, match="finds no such GPU"):
        train(smoke[0].train, smoke[1], Shard("independent-0", range(1), "cuda:99"))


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


@pytest.mark.parametrize(
    ("slope", "stand_in", "verdict"),
    [(-5, False, "holds"), (0, False, "fails"), (-5, True, "untested")],
)
def test_only_isaac3d_decides_the_claim(slope, stand_in, verdict):
    series = [("independent", 0, 0), ("corner", 0.02, slope), ("correlated", 0.02, -1)]
    scores = pd.DataFrame(
        {"manipulation": name, "seed": seed, "multiinformation": x, "cinfom": 0.6 + change * x}
        for name, x, change in series
        for seed in range(3)
    ).assign(solved=True, stand_in=stand_in)
    finding = claims.qlae_corner({"scores": scores})
    assert finding.verdict == verdict
    assert ("-0.040" in finding.note) == stand_in
