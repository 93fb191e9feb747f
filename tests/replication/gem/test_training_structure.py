from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import torch
from pydantic import ValidationError
from sklearn.preprocessing import scale

from neuropriors.replication.core.runs import Run, Shard
from neuropriors.replication.experiments.gem.architecture import build
from neuropriors.replication.experiments.gem.graph import louvain_q, wiring_graph
from neuropriors.replication.experiments.gem.images.sets import load_images
from neuropriors.replication.experiments.gem.training_structure import Train, claims
from neuropriors.replication.experiments.gem.training_structure.curves import trough_over_peak
from neuropriors.replication.experiments.gem.training_structure.distances import (
    class_distances,
    z_scored,
)
from neuropriors.replication.experiments.gem.training_structure.measure import (
    activity,
    snapshots,
    wiring,
)
from neuropriors.replication.experiments.gem.training_structure.train import train


@pytest.fixture(scope="module")
def digits():
    return load_images("digits", Path()).arrays()


def test_the_paper_preset_has_the_supplements_55_snapshots(settings_of):
    stated = [*range(1, 31), *range(40, 101, 10), *range(200, 1001, 100), *range(2000, 10001, 1000)]
    assert list(settings_of("training-structure", "paper").train.snapshots) == stated


@pytest.mark.parametrize("change", [{"genes": [10, 30]}, {"genes": []}, {"snapshots": [5, 10]}])
def test_settings_that_no_claim_could_use_are_refused(change, settings_of):
    with pytest.raises(ValidationError, match=next(iter(change))):
        Train(**dict(settings_of("training-structure", "smoke").train) | change)


@pytest.mark.parametrize("kind", ["direct", "gem", "sgem"])
def test_a_stored_genome_measures_as_the_plain_model_that_holds_it(kind, digits, settings_of):
    settings = settings_of("training-structure", "smoke")
    run = train(settings.train, digits, Shard(kind, range(1)))[-1]
    model = build(snapshots(run).architecture, seed=0).requires_grad_(False)
    for name, tensor in [*model.named_parameters(), *model.named_buffers()]:
        tensor.copy_(torch.tensor(run.arrays[name][-1]))
    images, labels = torch.tensor(digits["test_images"]) / 255, digits["test_labels"]
    shown = slice(settings.measure.distance_images)
    hidden = np.hstack([model[:depth](images[shown]).numpy() for depth in (2, 4)])

    last = activity(settings.measure, digits, [run])["representation"].iloc[-1]
    assert last.accuracy == pytest.approx(np.mean(model(images).argmax(1).numpy() == labels))
    assert last.within == pytest.approx(class_distances(hidden, labels[shown], 3).within, rel=1e-4)
    found = wiring(settings.measure, digits, [run])["modularity"].query("restart == 0").iloc[-1]
    graph = wiring_graph([layer.weight.numpy().T for layer in model[::2]])
    assert found.q == pytest.approx(louvain_q(graph, seed=0), abs=1e-3)


def test_a_diverged_run_keeps_its_rows_and_has_no_values(digits, settings_of):
    settings = settings_of("training-structure", "smoke")
    (run,) = train(settings.train, digits, Shard("direct", range(1)))
    arrays = run.arrays | {"0.weight": run.arrays["0.weight"] * np.nan}
    lost = Run("direct", 0, arrays, failed=True, labels=run.labels)
    assert wiring(settings.measure, digits, [lost])["modularity"].q.isna().tolist() == [True] * 6
    table = activity(settings.measure, digits, [lost])["representation"]
    assert table[["accuracy", "within", "between"]].isna().all(axis=None)


# Curves as the supplement describes them, at four snapshots.
AS_DESCRIBED = {
    "direct": {"q": [0.05, 0.08, 0.12, 0.08], "within": [1, 5, 4, 3]},
    "gem-3": {"q": [0.30, 0.30, 0.30, 0.30], "within": [5, 5, 5, 5]},
    "gem-10": {"q": [0.15, 0.22, 0.18, 0.16], "within": [2, 5, 4, 3]},
    "sgem-10": {"q": [0.40, 0.45, 0.40, 0.40], "between": [1, 9, 8, 6]},
}
OTHERWISE = {"accuracy": [0.1, 0.6, 0.9, 0.97], "within": [1, 4, 4, 4], "between": [1, 9, 9, 9]}
# For each claim, changes to those curves that contradict one part of it.
CONTRADICTIONS = [
    ("q_rises_falls", "direct", "q", [0.05, 0.08, 0.12, 0.13]),
    ("q_rises_falls", "direct", "q", [0.13, 0.10, 0.09, 0.08]),
    ("q_accuracy", "direct", "accuracy", [0.1, 0.6, 0.7, 0.97]),
    ("q_accuracy", "gem-10", "q", [0.15, 0.16, 0.18, 0.22]),
    ("gem_q", "gem-3", "q", [0.1, 0.3, 0.3, 0.3]),
    ("gem_q", "gem-10", "q", [0.04, 0.22, 0.18, 0.16]),
    ("gem_q_relaxes", "gem-10", "q", [0.15, 0.18, 0.20, 0.22]),
    ("gem_q_relaxes", "gem-3", "q", [0.3, 0.5, 0.3, 0.3]),
    ("sgem_q", "sgem-10", "q", [0.4, 0.45, 0.1, 0.4]),
    ("within_distance", "gem-10", "within", [2, 5, 5, 4.8]),
    ("within_distance", "sgem-10", "within", [1, 5, 4, 3]),
    ("between_distance", "sgem-10", "between", [1, 9, 9, 8.5]),
]
ABSOLUTE = "absolute weights"
CLAIMS = sorted({claim for claim, *_ in CONTRADICTIONS})


def tables(curves=AS_DESCRIBED, seeds=5, last=10_000, restart_noise=0.0):
    rng, frames = np.random.default_rng(0), []
    for condition, given in curves.items():
        kind, _, genes = condition.partition("-")
        for seed in range(seeds):
            columns = OTHERWISE | given
            noisy = pd.DataFrame(columns) * rng.normal(1, 0.003, (4, len(columns)))
            about = {"condition": condition, "kind": kind, "genes": int(genes or 0), "seed": seed}
            frames.append(noisy.assign(batches=[1, 10, 100, last], **about))
    table = pd.concat(frames).assign(images="mnist", failed=False, positive_q=lambda rows: rows.q)
    restarts = pd.concat([table.assign(q=table.q + sign * restart_noise) for sign in (-1, 1)])
    return {"representation": table, "modularity": restarts, "z_scored": table.copy()}


@pytest.mark.parametrize("claim", CLAIMS)
def test_a_claim_holds_on_the_curves_described_but_not_on_one_seed_or_a_failed_run(claim):
    judge = getattr(claims, claim).judge
    assert judge(tables()).verdict == "holds"
    assert judge(tables(seeds=1)).verdict == "inconclusive"
    spoilt = tables()
    for table in spoilt.values():
        lost = (table.seed == 0) & (table.batches > 1)
        table.loc[lost, ["q", "positive_q", "accuracy", "within", "between"]] = np.nan
        table["failed"] = table.seed == 0
    assert judge(spoilt).verdict == "inconclusive"


@pytest.mark.parametrize(("claim", "condition", "column", "curve"), CONTRADICTIONS)
def test_a_claim_fails_when_one_part_is_contradicted(claim, condition, column, curve):
    curves = AS_DESCRIBED | {condition: AS_DESCRIBED[condition] | {column: curve}}
    assert getattr(claims, claim).judge(tables(curves)).verdict == "fails"


def test_a_peak_within_the_spread_of_restarts_is_no_peak():
    assert claims.q_rises_falls(tables(restart_noise=0.05), graph=ABSOLUTE).verdict == "fails"


def test_a_dead_network_spoils_only_the_claims_about_its_kind():
    dead = tables(AS_DESCRIBED | {"sgem-10": AS_DESCRIBED["sgem-10"] | {"accuracy": [0.1] * 4}})
    assert claims.between_distance.judge(dead).verdict == "inconclusive"
    assert claims.q_rises_falls.judge(dead).verdict == "holds"


def test_short_training_decides_how_q_starts_but_not_how_it_ends():
    assert claims.gem_q.judge(tables(last=2000)).verdict == "holds"
    finding = claims.q_rises_falls(tables(last=2000), graph=ABSOLUTE)
    assert finding.verdict == "inconclusive" and "so far: holds" in finding.note


def test_an_early_overshoot_passes_the_present_test_and_not_the_first():
    regrown = tables(AS_DESCRIBED | {"direct": AS_DESCRIBED["direct"] | {"within": [1, 5, 3, 9]}})
    assert claims.within_distance.judge(regrown).verdict == "holds"
    assert claims.within_distance.claim.first.function(regrown).verdict == "fails"


def test_each_reading_reads_its_own_values():
    made = tables()
    made["modularity"]["q"] = made["modularity"].batches * 1e-6
    made["z_scored"]["between"] = 1.0
    assert claims.q_rises_falls.judge(made).depends_on == "graph"
    assert claims.between_distance.judge(made).depends_on == "activity"


@pytest.mark.parametrize("test", [claims.gem_q, claims.sgem_q], ids=lambda test: test.id)
def test_a_control_fails_on_the_curves_described(test):
    assert test.judge(test.claim.control.edit(tables())).verdict == "fails"


def test_noise_alone_seldom_makes_a_level_curve_fall():
    noisy = np.random.default_rng(0).uniform(0.5, 1.5, (40, 10, 55))
    found = [trough_over_peak(pd.DataFrame(curve)).below(0.9) for curve in noisy]
    assert found.count("holds") <= 3


def test_z_scoring_is_scikit_learns():
    activity = np.random.default_rng(0).normal(3, [1, 10, 0], (50, 3))
    np.testing.assert_allclose(z_scored(activity), scale(activity), atol=1e-12)
