from dataclasses import replace

import numpy as np
import pytest

from neuropriors.metrics import tuning_modularity
from neuropriors.metrics.population import DRIFTING, read_population
from neuropriors.replication.experiments.calibration.scenarios import (
    SCENARIOS,
    THREE_TO_ONE,
    simulate,
)


def recording(scenario):
    made = simulate(SCENARIOS.get(scenario, scenario), np.random.default_rng(0))
    return made.activity, made.sources


@pytest.mark.parametrize(
    ("scenario", "verdict"),
    [
        ("slow drift, one variable blocked", "confounded"),
        ("fast drift, all blocked", "confounded"),
        ("slow drift, all blocked", "confounded"),
        ("slow drift, conditions often repeated", "allowed for"),
        ("3 to 1, drift, sorted afterwards", "sorted"),
        ("slow drift, random order", None),
        (replace(THREE_TO_ONE, order="first blocked"), None),
        (replace(THREE_TO_ONE, order="all blocked"), None),
    ],
)
def test_the_verdict_on_drift(scenario, verdict):
    assert read_population(*recording(scenario)).drift.verdict == verdict


@pytest.mark.parametrize("order", ["first blocked", "all blocked"])
def test_a_steady_trend_is_not_taken_for_sorting(order):
    activity, sources = recording(replace(SCENARIOS["Poisson spikes"], order=order))
    trend = np.outer(np.linspace(-1, 1, 320), np.resize([-3, 3], 50))
    assert read_population(activity + trend, sources).drift.verdict == "confounded"


def test_confounded_drift_gets_no_score_and_a_reason():
    found = tuning_modularity(*recording("slow drift, one variable blocked"))
    assert found.score is None
    assert "blocks of 'source 0', and" in found.notes[0]


def test_a_sorted_table_scores_as_it_did_in_order():
    activity, sources = recording(replace(THREE_TO_ONE, drift=0.2))
    order, expected = np.lexsort(sources.T), tuning_modularity(activity, sources).interval
    assert tuning_modularity(activity[order], sources[order]).interval == pytest.approx(expected)


def test_a_score_from_no_more_neurons_than_drift_is_doubted():
    rng = np.random.default_rng(0)
    sources = np.column_stack([np.arange(320) // 80, rng.integers(4, size=320)])
    counts = rng.poisson(5, (320, 50))
    counts[120:, 0] = counts[200:, 1] = counts[161:, 2] = 0  # the last is lost as a block ends
    found = tuning_modularity(counts, sources)
    assert np.flatnonzero(found.used).tolist() == [2]
    assert "No more neurons seem tuned than drift" in found.notes[1]
    counts[:, 10:20] += 3 * sources[:, 1:]
    assert "No more neurons" not in " ".join(tuning_modularity(counts, sources).notes)


def test_one_drifting_neuron_is_left_out_alone():
    activity, sources = recording(replace(THREE_TO_ONE, order="first blocked"))
    activity[:, 7] += 2 * np.sin(np.arange(320) / 10)
    assert np.flatnonzero(read_population(activity, sources).status == DRIFTING).tolist() == [7]
    assert DRIFTING not in read_population(activity, sources, interleaved=True).status


def test_drift_across_repeated_conditions_does_not_pass_for_mixing():
    scenario = SCENARIOS["modular, drift, conditions often repeated"]
    found = tuning_modularity(*recording(replace(scenario, neurons=100)))
    assert found.drift == "allowed for"
    assert found.score == pytest.approx(1, abs=0.04)
