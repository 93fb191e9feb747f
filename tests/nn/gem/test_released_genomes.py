"""Genomes that a release stored give the outputs that they gave then.

Each folder in `released/` was written by that commit's own code, and is never regenerated. Its
models are `network()` with 2 genes, after five steps of training. In f988413's, the convolution is
encoded too, and the bias of layer 2 was frozen after `encode`.
"""

import json
from pathlib import Path

import pytest
import torch
from torch import nn
from torch.testing import assert_close

from neuropriors.nn.gem import encode, load, save, to_dense

RELEASED = Path(__file__).parent / "released"
KINDS = ["gem", "sgem", "random_basis"]


def network():
    return nn.Sequential(
        nn.Conv1d(2, 4, 2), nn.Flatten(), nn.Linear(16, 9), nn.Tanh(), nn.Linear(9, 3)
    )


def assert_outputs(model, release, kind):
    expected = json.loads((RELEASED / release / "outputs.json").read_text())[kind]
    for version in model, to_dense(model):
        assert_close(version(torch.linspace(-1, 1, 20).view(2, 2, 5)), torch.tensor(expected))


@pytest.mark.parametrize("name", [*KINDS, "gem.compiled", "gem.ddp"])
def test_a_file_loads_and_can_be_saved_anew(name, tmp_path):
    save(load(network(), RELEASED / f"f988413/{name}.safetensors"), tmp_path / name)
    model = load(network(), tmp_path / name)
    assert_outputs(model, "f988413", name.partition(".")[0])
    assert not model[2].bias.requires_grad


@pytest.mark.parametrize("kind", KINDS)
def test_a_state_dict_loads(kind):
    model = encode(network(), kind, 2, convolutions=True)
    model.load_state_dict(torch.load(RELEASED / f"f988413/{kind}.pt"))
    assert_outputs(model, "f988413", kind)


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("release", ["a5e0ecb", "f988413"])
def test_a_pickled_model_loads(release, kind):
    model = torch.load(RELEASED / release / f"{kind}.pickle", weights_only=False)
    model.load_state_dict(model.state_dict())
    assert_outputs(model, release, kind)
