import numpy as np
import pandas as pd
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st

from neuropriors.replication.core.runs import Shard
from neuropriors.replication.experiments.theory.designs import random_design
from neuropriors.replication.experiments.theory.linear_autoencoder import (
    claims,
    data,
    measure,
    panels,
    train,
)
from neuropriors.theory import optimum


@pytest.fixture(scope="module")
def networks(settings_of):
    settings = settings_of("linear-autoencoder", "smoke")
    designs = data.make(settings.data)
    longer = settings.train.model_copy(update={"steps": 700})
    runs = train.train(longer, designs, Shard("all", range(2)))
    return measure.networks(settings.measure, designs, runs)["networks"]


@pytest.mark.slow
def test_trained_networks_reach_the_certified_bound_and_never_beat_it(networks):
    assert (networks.energy >= networks.energy_floor).all()
    assert (networks.energy / networks.exact_energy).median() < 1.001


@pytest.mark.slow
def test_half_of_the_random_designs_are_modular(networks):
    clear = networks[networks.family == "random"]
    assert (clear.exact_verdict == "modular").mean() == 0.5
    assert not clear.ratio.between(1, 1.05, inclusive="neither").any()


@pytest.mark.slow
def test_networks_give_the_verdicts_of_fig_1_whether_rotated_or_not(networks):
    grids = networks[networks.family.str.endswith("grid")]
    assert (grids.verdict == "modular").tolist() == grids.condition.str.contains("but-one").tolist()


@pytest.mark.slow
@given(st.integers(2, 4), st.integers(0, 2**32))
def test_the_training_loss_is_eq_2_and_no_descent_beats_the_bound(size, seed):
    random = np.random.default_rng(seed)
    sources, probability = random_design(size, random)
    best = optimum(sources, probability)
    # Starting beside the optimum gives descent its best chance to disprove the bound.
    start = np.vstack([best.encoder, 1e-3 * random.standard_normal((8, size))])
    encoder = torch.tensor(start[None], requires_grad=True)
    design = torch.tensor(sources[None]), torch.tensor((sources.T * probability @ sources)[None])
    for _ in range(20):
        loss = train.energy(encoder, *design, 0.1).sum()
        plain = measure.feasible_energy(encoder[0].detach().numpy(), sources, probability, 0.1)
        assert loss.item() == pytest.approx(plain, rel=1e-12)
        assert plain >= best.energy - best.gap
        encoder = (encoder - 1e-3 * torch.autograd.grad(loss, encoder)[0]).detach().requires_grad_()


def made_up(designs=200, wrong=0, seeds=3):
    """Networks that find the exact verdict on the grids, and on all but `wrong` random designs."""
    rows = [(n, "random", ["mixed", "modular"][n % 2]) for n in range(designs)]
    for name, verdict in {"cut-6": "mixed", "cut-6-but-one": "modular", "cut-3": "mixed"}.items():
        rows += [(name, "grid", verdict), (f"{name}-rotated", "rotated grid", verdict)]
    table = pd.DataFrame(rows, columns=["condition", "family", "exact_verdict"]).astype(str)
    table["verdict"] = table.exact_verdict.mask(table.index < wrong, "neither")
    table = table.assign(solved=True, converged=True, energy=1, energy_floor=1, angle_deg=0)
    return {"networks": table.merge(pd.Series(range(seeds), name="seed"), how="cross")}


@pytest.mark.parametrize(
    ("designs", "wrong", "verdict"), [(200, 4, "holds"), (200, 5, "fails"), (50, 0, "inconclusive")]
)
def test_theorem_needs_98_percent_of_200_designs(designs, wrong, verdict):
    assert claims.theorem(made_up(designs, wrong)).verdict == verdict


def test_a_network_that_stopped_short_still_counts_against_the_theorem():
    networks = made_up(wrong=10)["networks"]
    networks["converged"] = networks.verdict == networks.exact_verdict
    assert claims.theorem({"networks": networks}).verdict == "fails"


@pytest.mark.parametrize("claim", [claims.theorem, claims.one_point], ids=lambda claim: claim.id)
def test_a_claim_survives_one_unsolved_run_in_a_hundred_and_fails_on_its_control(claim):
    tables = made_up(seeds=100)
    tables["networks"].loc[lambda runs: runs.seed == 0, ["solved", "verdict"]] = False, "failed"
    assert claim(tables).verdict == "holds"
    assert claim(claim.claim.control.edit(tables)).verdict == "fails"


def test_fig_1_shows_the_first_seed_that_diverged_on_no_grid():
    seeds = pd.array([None, None, 0, 1, 1, 2, 2], dtype="Int64")
    neurons = pd.DataFrame({"condition": list("abaabab"), "seed": seeds})
    shown = panels.shown(neurons.assign(weight_x=1.0, weight_y=0.0))
    assert shown.index.tolist() == [0, 1, 3, 4]


def test_a_rotation_that_changes_a_verdict_is_found():
    tables = made_up(designs=0)
    assert claims.orthogonal_inputs(tables).verdict == "holds"
    tables["networks"].loc[lambda runs: runs.condition == "cut-3-rotated", "verdict"] = "modular"
    assert claims.orthogonal_inputs(tables).verdict == "fails"
