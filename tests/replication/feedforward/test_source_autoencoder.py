import numpy as np
import pytest
from scipy.stats import entropy
from torch.nn.utils import parameters_to_vector

from benchmarks.source_autoencoder import plain_loop
from neuropriors.replication.core.runs import Run, Shard
from neuropriors.replication.experiments.feedforward.source_autoencoder import claims, measure
from neuropriors.replication.experiments.feedforward.source_autoencoder.data import make
from neuropriors.replication.experiments.feedforward.source_autoencoder.train import train
from neuropriors.replication.experiments.shared.lattice import add_correlated, lattice


@pytest.fixture(scope="module")
def smoke(settings_of):
    settings = settings_of("source-autoencoder", "smoke")
    return settings, make(settings.data)


@pytest.mark.slow
def test_both_series_span_the_authors_multiinformation(settings_of):
    data = make(settings_of("source-autoencoder", "paper").data)
    ours = dict(zip(data["condition"], data["multiinformation"], strict=True))
    for name, level, theirs, _ in measure.AUTHORS[:-2]:
        assert ours[f"{name}-{level:g}"] == pytest.approx(theirs, abs=1e-4)
    assert 0.03 < max(value for name, value in ours.items() if "correlated" in name) < 0.035


def test_the_authors_largest_share_looks_dependent_only_in_mixed_precision():
    _, share, quoted, _ = measure.AUTHORS[-1]
    points = lattice([21] * 3)
    added = points.repeat(add_correlated([21] * 3, share, 0.9, np.random.default_rng(0)) - 1, 0)

    def dependence(sources):
        entropies = [
            entropy(np.unique(part, axis=0, return_counts=True)[1])
            for part in [sources, *sources.T]
        ]
        return 1 - entropies[0] / sum(entropies[1:])

    assert dependence(np.vstack([points, added])) == pytest.approx(quoted, abs=3e-4)
    assert dependence(np.vstack([points, np.float32(added)])) == pytest.approx(0.035, abs=2e-3)


@pytest.mark.slow
def test_a_run_in_a_shard_matches_the_plain_loop(smoke):
    settings, data = smoke
    short = settings.train.model_copy(update={"steps": 60})
    for run in train(short, data, Shard("sweep", range(2)))[3::4]:
        plain = plain_loop(short, data, run.condition, run.seed)
        for name, network in zip(("encoder", "decoder"), plain, strict=True):
            expected = parameters_to_vector(network.parameters()).detach()
            np.testing.assert_allclose(run.arrays[name], expected, atol=1e-3)


@pytest.mark.slow
def test_the_control_pays_for_its_error_alone(smoke):
    settings, data = smoke
    (run,) = train(settings.groups()["unconstrained"], data, Shard("unconstrained", range(1)))
    assert run.arrays["loss"] == pytest.approx(10 * run.arrays["error"])


@pytest.mark.slow
def test_a_larger_start_trains_two_series_at_equal_dependence(settings_of):
    paper = settings_of("source-autoencoder", "paper")
    short = paper.groups()["start-1"].model_copy(update={"steps": 1})
    runs = train(short, make(paper.data), Shard("start-1", range(1)))
    assert [run.condition for run in runs] == ["independent-0", "corner-1.4", "correlated-0.42"]
    hidden_weights = np.array([run.arrays["encoder"][64:320] for run in runs])
    assert hidden_weights.std() == pytest.approx(1 / np.sqrt(16), rel=0.1)


def measured(smoke, code, failed=False):
    """The tables of two runs on independent sources whose latents are `code(sources)`."""
    settings, data = smoke
    arrays = {"latents": code(data["sources"]), "error": 0.0, "loss": 0.0}
    runs = [Run("independent-0", seed, arrays, failed) for seed in range(2)]
    none = measure.starts(settings.measure, data, [])
    return measure.sweep(settings.measure, data, runs) | none


def halves(sources):
    return np.maximum(np.hstack([sources - 0.5, 0.5 - sources]), 0)


def whole(sources):
    return np.hstack([sources, 1 - sources])


def mixed(sources):
    return sources @ np.array([[1.0, 0.9, -0.8], [0.83, -1, 0.91], [-0.94, 0.87, 1]])


def off_centre(sources):
    return np.maximum(np.hstack([sources - 5 / 6, 1 / 6 - sources]), 0)


@pytest.mark.parametrize(
    ("code", "verdict"),
    [(halves, "holds"), (whole, "fails"), (off_centre, "fails"), (mixed, "fails")],
)
def test_only_a_central_kink_makes_a_half(smoke, code, verdict):
    assert claims.autoencoder_halves.judge(measured(smoke, code)).verdict == verdict


@pytest.mark.parametrize(
    ("held", "free", "verdict"),
    [(whole, mixed, "holds"), (mixed, mixed, "fails"), (whole, whole, "fails")],
)
def test_the_constraints_claim_needs_both_parts(smoke, held, free, verdict):
    tables = measured(smoke, held) | {"unconstrained": measured(smoke, free)["scores"]}
    assert claims.autoencoder_constraints.judge(tables).verdict == verdict


def test_a_diverged_run_is_counted_and_never_measured(smoke):
    tables = measured(smoke, lambda sources: np.nan * whole(sources), failed=True)
    assert tables["scores"].cinfom.isna().sum() == 2
    assert tables["latents"].empty and tables["tuning"].empty
    assert claims.autoencoder_halves.judge(tables).verdict == "untested"
