from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import torch
from torch.nn.utils import parameters_to_vector

from benchmarks.source_autoencoder import plain_loop
from neuropriors.replication.core.runs import Run, Shard
from neuropriors.replication.experiments.feedforward.source_autoencoder import (
    authors,
    claims,
    measure,
)
from neuropriors.replication.experiments.feedforward.source_autoencoder.data import make
from neuropriors.replication.experiments.feedforward.source_autoencoder.model import (
    Costs,
    Sizes,
    initialise,
)
from neuropriors.replication.experiments.feedforward.source_autoencoder.train import gradient, train
from neuropriors.replication.training.ensemble import stack


@pytest.fixture(scope="module")
def smoke(settings_of):
    settings = settings_of("source-autoencoder", "smoke")
    return settings, make(settings.data, Path())


def test_both_series_span_the_authors_multiinformation(settings_of):
    data = make(settings_of("source-autoencoder", "paper").data, Path())
    ours = dict(zip(data["condition"], data["multiinformation"], strict=True))
    for depth, theirs, _ in authors.CORNER:
        assert ours[f"corner-{depth:g}"] == pytest.approx(theirs, abs=1e-4)
    assert 0.03 < max(value for name, value in ours.items() if "correlated" in name) < 0.035


def test_a_run_in_a_shard_matches_the_plain_loop(smoke):
    settings, data = smoke
    short = settings.train.model_copy(update={"steps": 60})
    for run in train(short, data, Shard("sweep", range(2)))[3::4]:
        plain = plain_loop(short, data, run.condition, run.seed)
        for name, network in zip(("encoder", "decoder"), plain, strict=True):
            expected = parameters_to_vector(network.parameters()).detach()
            np.testing.assert_allclose(run.arrays[name], expected, atol=1e-3)


def test_the_path_for_other_devices_gives_the_same_gradient():
    rng, sizes = np.random.default_rng(0), Sizes(3, 16, 6)
    parameters = stack([initialise(sizes, 1.0, rng) for _ in range(2)])
    table, picks = rng.standard_normal((9, 3), np.float32), rng.integers(0, 9, (2, 5), np.uint32)
    compiled, plain = (
        gradient(sizes, Costs(1, 2, 3, 4), table, iter([picks]), device)(parameters, 0)
        for device in ("cpu", "cpu:0")
    )
    torch.testing.assert_close(compiled, plain, rtol=1e-4, atol=1e-4)


def test_the_control_pays_for_its_error_alone(smoke):
    settings, data = smoke
    (run,) = train(settings.groups()["unconstrained"], data, Shard("unconstrained", range(1)))
    assert run.arrays["loss"] == pytest.approx(10 * run.arrays["error"])


def measured(smoke, code, failed=False):
    """The tables of three runs on independent sources whose latents are `code(sources)`."""
    settings, data = smoke
    arrays = {"latents": code(data["sources"]), "error": 0.0, "loss": 0.0}
    runs = [Run("independent-0", seed, arrays, failed) for seed in range(3)]
    return measure.sweep(settings.measure, data, runs)


def halves(sources):
    return np.maximum(np.hstack([sources - 0.5, 0.5 - sources]), 0)


def whole(sources):
    return np.hstack([sources, 1 - sources])


def mixed(sources):
    return sources @ np.array([[1.0, 0.9, -0.8], [0.83, -1, 0.91], [-0.94, 0.87, 1]])


def off_centre(sources):
    return np.maximum(np.hstack([sources - 5 / 6, 1 / 6 - sources]), 0)


@pytest.mark.parametrize(
    ("code", "first", "revised"),
    [
        (halves, "holds", "holds"),
        (whole, "holds", "fails"),
        (off_centre, "holds", "fails"),
        (mixed, "fails", "fails"),
    ],
)
def test_only_the_revised_test_tells_a_line_from_a_half(smoke, code, first, revised):
    tables = measured(smoke, code)
    assert claims.autoencoder_halves.claim.first.function(tables).verdict == first
    assert claims.autoencoder_halves(tables).verdict == revised


@pytest.mark.parametrize("test", [claims.autoencoder_halves, claims.autoencoder_constraints])
def test_runs_without_the_constraints_are_a_control(smoke, test):
    free = measured(smoke, mixed)
    tables = measured(smoke, halves)
    tables |= {"unconstrained": free["scores"], "unconstrained_latents": free["latents"]}
    assert test(tables).verdict == "holds"
    assert test(test.claim.control.edit(tables)).verdict == "fails"


@pytest.mark.parametrize(
    ("held", "free", "verdict"),
    [(whole, mixed, "holds"), (mixed, mixed, "fails"), (whole, whole, "fails")],
)
def test_the_constraints_claim_needs_both_parts(smoke, held, free, verdict):
    tables = measured(smoke, held) | {"unconstrained": measured(smoke, free)["scores"]}
    assert claims.autoencoder_constraints(tables).verdict == verdict


def test_a_diverged_run_is_kept_and_leaves_the_claim_open(smoke):
    tables = measured(smoke, lambda sources: np.nan * whole(sources), failed=True)
    assert tables["scores"].cinfom.isna().sum() == 3
    assert claims.autoencoder_halves(tables).verdict == "inconclusive"


@pytest.mark.parametrize(("slope", "verdict"), [(-10, "holds"), (0, "fails")])
def test_the_corner_claim_follows_the_scores(slope, verdict):
    series = [("independent", 0, 0), ("corner", 0.03, slope), ("correlated", 0.02, -1)]
    scores = pd.DataFrame(
        {"manipulation": name, "seed": seed, "multiinformation": x, "cinfom": 1 + change * x}
        for name, x, change in series
        for seed in range(3)
    ).assign(error=0.0, solved=True)
    test, tables = claims.autoencoder_corner, {"scores": scores}
    assert test(tables).verdict == verdict
    assert test(test.claim.control.edit(tables)).verdict != verdict
