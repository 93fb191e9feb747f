"""Genomes that a release stored give the outputs that they gave then.

Each folder in `released/` was written by that commit's own code, and is never regenerated. Its
models are `network()` with 2 genes, after five steps of training. In f988413's, the convolution is
encoded too, and the bias of layer 2 was frozen after `encode`. Its `LANGUAGE_MODELS` were made by
`encode(model, "gem", 8)`, which then broke ties and skipped `Conv1D`.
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


def tied():
    model = nn.Sequential(nn.Embedding(12, 4), nn.Linear(4, 4), nn.Tanh(), nn.Linear(4, 12))
    model[3].weight = model[0].weight
    return model


def gpt2(head):
    transformers = pytest.importorskip("transformers")
    config = transformers.GPT2Config(vocab_size=12, n_positions=4, n_embd=4, n_layer=1, n_head=1)
    return getattr(transformers, head)(config).eval()


# Each with what the changelog's upgrade step would have `include` name.
LANGUAGE_MODELS = [
    ("tied", tied, ["1", "3"]),
    pytest.param("gpt2", lambda: gpt2("GPT2LMHeadModel"), "lm_head", marks=pytest.mark.slow),
    pytest.param(
        "gpt2-classifier",
        lambda: gpt2("GPT2ForTokenClassification"),
        "classifier",
        marks=pytest.mark.slow,
    ),
]


@pytest.mark.parametrize(("name", "dense", "include"), LANGUAGE_MODELS)
def test_a_model_with_ties_or_conv1d_loads_by_the_upgrade_step(name, dense, include):
    state = torch.load(RELEASED / f"f988413/{name}.pt")
    with pytest.raises(RuntimeError, match="Missing key"):
        encode(dense(), "gem", 8, allow_larger=True).load_state_dict(state)

    upgraded = encode(dense(), "gem", 8, include=include, allow_larger=True)
    upgraded.load_state_dict(state)
    from_file = load(dense(), RELEASED / f"f988413/{name}.safetensors")
    expected = json.loads((RELEASED / "f988413/logits.json").read_text())[name]
    for model in upgraded, from_file, to_dense(upgraded):
        outputs = model(torch.tensor([[3, 1, 11]]))
        assert_close(getattr(outputs, "logits", outputs), torch.tensor(expected))
