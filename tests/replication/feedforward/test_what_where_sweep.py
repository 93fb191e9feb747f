import numpy as np
import pytest

from benchmarks.what_where import plain_loop
from neuropriors.replication.core.runs import Shard
from neuropriors.replication.experiments.feedforward.what_where import measure
from neuropriors.replication.experiments.feedforward.what_where.data import make
from neuropriors.replication.experiments.feedforward.what_where.train import train
from neuropriors.replication.experiments.shared import what_where_task as task


@pytest.fixture(scope="module")
def paper(settings_of):
    settings = settings_of("what-where", "paper")
    return settings, make(settings.data)


def test_where_picks_the_block_and_what_the_pixel():
    image = task.images()[9 * 5 + 7].reshape(9, 9)
    assert np.argwhere(image).tolist() == [[6 + 1, 3 + 2]]
    assert task.sources()[9 * 5 + 7].tolist() == [1, 3]


def test_every_distribution_has_the_authors_multiinformation(paper):
    tables = measure.distributions(paper[1])
    both = tables["authors"].merge(tables["distributions"], on=["manipulation", "level"])
    assert both.condition.nunique() == 22
    np.testing.assert_allclose(both.multiinformation_x, both.multiinformation_y, atol=6e-5)


@pytest.mark.slow
def test_a_run_in_a_shard_matches_the_plain_loop(paper):
    settings, data = paper
    short = settings.groups()["sweep"].model_copy(update={"steps": 40})
    runs = {(run.condition, run.seed): run for run in train(short, data, Shard("sweep", range(2)))}
    for name in [("corner-4", 1), ("correlated-5", 0)]:
        for layer, key in zip(plain_loop(short, data, *name), ("w_in", "w_out"), strict=True):
            np.testing.assert_allclose(runs[name].arrays[key], layer.weight.detach(), atol=2e-4)


@pytest.mark.slow
def test_the_full_grid_converges_below_the_authors_energy(paper):
    settings, data = paper
    full = data | {name: data[name][:1] for name in ("condition", "counts")}
    runs = train(settings.groups()["sweep"], full, Shard("sweep", range(2)))
    scores = measure.scores(settings.measure, full, runs)["scores"]
    assert scores.solved.all()
    assert (scores.energy < 0.532).all()
