"""Recordings modelled on public bug reports, whose scores are known from how they were made."""

import json

import numpy as np
import pandas as pd
import pytest

import neuropriors
from neuropriors.cli.main import main
from neuropriors.errors import InputError

pytestmark = pytest.mark.slow
ALIGNED = "trials.csv --vars a b --align onset --window 0 0.5"
NWB = "s.nwb --vars a b --align start_time --window 0 0.5"


@pytest.mark.parametrize(
    ("folder", "arguments", "neurons"),
    [
        ("alf_newer_revision", f"{ALIGNED} --spikes probe00", 8),
        ("nwb_duplicate_object_id", NWB, 8),
        ("nwb_roi_rejected_by_neuroconv", NWB, 8),
        ("nwb_units_in_processing", NWB, 8),
        ("phy_info_blank_ids", f"{ALIGNED} --spikes phy --quality good", 8),
        ("suite2p_docs_bin_width_drifts", f"{ALIGNED} --activity suite2p --frame-rate 30", 8),
        ("suite2p_fall_mat_iscell_ignored", f"{ALIGNED} --activity Fall.mat:F", 8),
        ("tables", "wide_behaviour.csv --vars angle contrast --neurons unit_*", 8),
        ("tables", "worm.csv --vars angle contrast --neurons *", 17),
        ("tables", "stacked_mouse.csv --vars angle contrast --session mouse", 40),
        ("tables", "sentinel_activity.csv --vars x y --missing -999", 20),
        (
            "tables",
            "grid.csv --vars angle contrast --activity trials_time_neurons.npz "
            "--axes trials time neurons",
            20,
        ),
    ],
)
def test_modular_neurons_score_as_modular(shared, monkeypatch, capsys, folder, arguments, neurons):
    monkeypatch.chdir(shared / "cases/recordings" / folder)
    assert main(["measure", *arguments.split(), "--json"]) == 0
    found = json.loads(capsys.readouterr().out)
    assert (found["neurons_total"], found["score"]) == (neurons, pytest.approx(1, abs=0.1))


def test_a_sorted_table_is_refused_and_scores_as_modular_once_it_is_put_back(shared):
    table = shared / "cases/recordings/tables/sorted_table.csv"
    activity = table.with_name("in_trial_order.npy")
    with pytest.raises(InputError, match="order is in doubt"):
        neuropriors.load(table, ["x", "y"], activity)
    found = neuropriors.measure(pd.read_csv(table).sort_values("trial"), ["x", "y"], activity)
    assert (found.neurons_total, found.score) == (20, pytest.approx(1, abs=0.1))


def test_pynapples_objects(shared):
    nap, cases = pytest.importorskip("pynapple"), shared / "cases/recordings"
    trains = np.load(cases / "pynapple_tsgroup/data.npz").values()
    stored = np.load(cases / "pynapple_tsdframe_clock_ignored/data.npz")
    for folder, activity in (
        ("pynapple_tsgroup", nap.TsGroup(dict(enumerate(map(nap.Ts, trains))))),
        ("pynapple_tsdframe_clock_ignored", nap.TsdFrame(stored["t"], stored["F"])),
    ):
        trials = pd.read_csv(cases / folder / "trials.csv")
        recording = neuropriors.load(trials, ["a", "b"], activity, align="onset", window=(0, 0.5))
        assert recording.measure().score == pytest.approx(1, abs=0.1)
