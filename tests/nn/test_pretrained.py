"""The priors on ResNet-18 and distilgpt2, which are downloaded from Hugging Face."""

from itertools import product

import pandas as pd
import pytest
import torch
from torch import nn
from torch.nn import functional

from neuropriors.nn import Constraints, measure_layers
from neuropriors.nn.gem import count_parameters, encode, summary

pytestmark = pytest.mark.slow

ANIMALS = ["cat", "dog", "horse", "bird", "mouse", "fox"]
PLACES = ["garden", "kitchen", "forest", "street", "river", "barn"]
SENTENCES = [f"The {animal} slept in the {place}." for animal, place in product(ANIMALS, PLACES)]


def as_colour(images):
    return functional.pad((images - 0.29) / 0.35, [2] * 4, value=-0.83).expand(-1, 3, -1, -1)


def test_resnet18_fine_tunes_as_well_under_the_default_costs(resnet18, images_of):
    images, labels = images_of("fashion-mnist", "train", 2560)
    held_out, answers = images_of("fashion-mnist", "t10k", 1000)

    def accuracy(is_constrained):
        torch.manual_seed(0)
        model = resnet18()
        constraints = Constraints(model, "layer*.1.bn2") if is_constrained else None
        model.fc = nn.Linear(512, 10)
        optimiser = torch.optim.Adam(model.parameters(), lr=0.002, fused=True)
        schedule = torch.optim.lr_scheduler.CosineAnnealingLR(optimiser, 40)
        for batch, targets in zip(as_colour(images).split(64), labels.split(64), strict=True):
            loss = functional.cross_entropy(model(batch), targets)
            optimiser.zero_grad()
            (loss + (constraints.penalty() if constraints else 0)).backward()
            optimiser.step()
            schedule.step()
        with torch.no_grad():
            guesses = model.eval()(as_colour(held_out)).argmax(1)
        return (guesses == answers).float().mean()

    free, constrained = accuracy(False), accuracy(True)
    assert free > 0.6
    assert constrained > free - 0.03


@pytest.mark.parametrize("layers", ["layer4", "*.conv?"])
def test_resnet18s_default_penalty_is_below_its_loss(resnet18, layers):
    model = resnet18()
    constraints = Constraints(model, layers)
    model(torch.randn(8, 3, 32, 32))
    assert 0.01 < constraints.penalty() < 0.5


def test_resnet18_is_scored_against_its_images_sources_and_not_against_random_ones(resnet18):
    model, sources = resnet18(), torch.rand(300, 2)
    images = torch.randn(300, 3, 32, 32) * sources[:, :1, None, None] + sources[:, 1:, None, None]
    assert measure_layers(model, images, sources, "layer1").score.notna().all()
    table = measure_layers(model, images, torch.rand(300, 2))
    assert len(table) > 40 and table.score.isna().all()


def test_distilgpt2s_layers_are_scored_on_most_of_their_neurons(distilgpt2):
    model, tokenise = distilgpt2
    sources = pd.DataFrame(product(ANIMALS, PLACES), columns=["animal", "place"])
    table = measure_layers(model, tokenise(SENTENCES), sources, ["*.h.?", "*.ln_f"])
    assert (table.neurons == 768).all() and (table.used > 500).all()


def test_distilgpt2s_default_penalty_is_below_its_loss(distilgpt2):
    model, tokenise = distilgpt2
    tokens = tokenise(SENTENCES[:4])
    for layers in "transformer.h.?.mlp", "transformer.h.5.mlp.act", "lm_head":
        with Constraints(model, layers) as constraints:
            loss = model(**tokens, labels=tokens["input_ids"]).loss
            assert 0.01 < constraints.penalty() < loss / 10


def test_an_encoded_distilgpt2_is_smaller_and_trains(distilgpt2):
    model, tokenise = distilgpt2
    before, tokens = count_parameters(model), tokenise(SENTENCES[::7])
    table = summary(encode(model, "gem", 32))
    assert table.encoded.sum() == 6 * 4
    assert count_parameters(model) < 0.55 * before
    left_alone = table.query("left_alone != ''").layer.tolist()
    assert left_alone == ["transformer.wte", "transformer.wpe", "lm_head"]

    model.lm_head.requires_grad_(False)  # and so the embedding: what is learned is the genome's
    optimiser, losses = torch.optim.Adam(model.parameters(), lr=0.003), []
    for _ in range(15):
        optimiser.zero_grad()
        loss = model(**tokens, labels=tokens["input_ids"]).loss
        loss.backward()
        optimiser.step()
        losses.append(loss.item())
    assert losses[-1] < losses[0] / 2
