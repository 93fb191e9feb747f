"""The released flags, JSON keys and output files of `predict` and `measure`."""

import json
import sys
from importlib.metadata import entry_points

import numpy as np
import pandas as pd
import pytest
from pytest import approx
from scipy.io import savemat

# Levels 1 to 4 of each, where a larger reward always means a longer wait.
OFFERS = pd.DataFrame(
    [("main", reward, 4 * wait) for reward in (1, 2, 3, 4) for wait in range(reward - 1, 4)]
    + [("main", 4, None), ("practice", 4, 0)],
    columns=["block", "reward", "delay"],
)
TRIALS = pd.DataFrame(
    np.tile(np.indices((4, 4)).reshape(2, -1).T, (15, 1)), columns=["angle", "contrast"]
).sample(frac=1, random_state=0, ignore_index=True)
AREAS = ["V1"] * 12 + ["PFC"] * 12
NAMES = [f"unit_{index}" for index in range(24)]
MEASURE = "measure {} --vars angle contrast --json"


@pytest.fixture
def command(tmp_path, monkeypatch, capsys):
    """`command(line)`: what the console script prints. It runs in this process, for speed."""
    (script,) = entry_points(group="console_scripts", name="neuropriors")
    monkeypatch.chdir(tmp_path)
    OFFERS.to_csv("offers.csv", index=False)

    def run(line):
        monkeypatch.setattr(sys, "argv", ["neuropriors", *line.split()])
        assert not script.load()(), capsys.readouterr().err
        printed = capsys.readouterr().out
        return json.loads(printed) if "--json" in line else printed

    return run


@pytest.fixture
def counts():
    """Trials x neurons: V1 is modular, with two untuned neurons, and PFC is evenly mixed."""
    angle, contrast = TRIALS.to_numpy().T
    rates = [2 + 4 * angle, 2 + 4 * contrast] * 5 + [np.full(len(TRIALS), 5)] * 2
    rates += [2 + 3 * (angle + contrast), 11 + 3 * (angle - contrast)] * 6
    return pd.DataFrame(np.random.default_rng(0).poisson(np.column_stack(rates)), columns=NAMES)


def holds(found, expected):
    """Whether `found` has all that `expected` has. Mappings may have gained keys."""
    if isinstance(expected, dict):
        return all(holds(found[key], value) for key, value in expected.items())
    assert found == expected
    return True


def test_predicts_keys(command):
    found = command("predict offers.csv --vars reward delay --where block=main --suggest --json")
    levels = {"kind": "numeric", "levels": 4}
    expected = {
        "verdict": "mixed",
        "ratio": approx(3),
        "ratio_bound": approx(3),
        "energy_saving": approx(0.0306337, abs=1e-6),
        "energy_saving_bound": approx(0.0306337, abs=1e-6),
        "negligible": False,
        "mixing_angle_deg": approx(11.4, abs=1),
        "mixed_variables": [["reward", "delay"]],
        "missing_corner": {"reward": 4, "delay": 0},
        "trials_used": 10,
        "trials_dropped": 1,
        "variables": {"reward": levels, "delay": levels},
        "suggestions": [{"reward": 4, "delay": 0}],
        "suggestions_exhaustive": True,
    }
    assert holds(found, expected)
    assert isinstance(found["summary"], str)
    assert {type(note) for note in found["notes"]} == {str}


@pytest.mark.parametrize("period", ["4", "2pi"])
def test_predicts_kinds_of_variable(command, period):
    TRIALS.to_csv("trials.csv", index=False)
    found = command(
        f"predict trials.csv --vars angle contrast --circular angle:{period} "
        "--categorical contrast --where contrast!=3 --json"
    )
    kinds = {"angle": {"kind": "circular"}, "contrast": {"kind": "categorical", "levels": 3}}
    assert holds(found, {"verdict": "modular", "missing_corner": None, "variables": kinds})


@pytest.mark.parametrize("name", ["a.tsv", "semicolons.csv", "a.parquet", "a.xlsx"])
def test_each_table_format(command, name):
    OFFERS.to_csv("a.tsv", sep="\t", index=False)
    OFFERS.to_csv("semicolons.csv", sep=";", decimal=",", index=False)
    OFFERS.to_parquet("a.parquet")
    OFFERS.to_excel("a.xlsx", index=False)
    found = command(f"predict {name} --vars reward delay --where block=main block=practice --json")
    assert holds(found, {"verdict": "modular", "trials_used": 11, "trials_dropped": 1})


@pytest.mark.parametrize(("suffix", "mark"), [("png", b"PNG"), ("pdf", b"%PDF"), ("svg", b"<svg")])
@pytest.mark.slow
def test_predicts_plot(command, tmp_path, suffix, mark):
    assert command(f"predict offers.csv --vars reward delay --plot plot.{suffix}")
    assert mark in (tmp_path / f"plot.{suffix}").read_bytes()[:500]


@pytest.mark.slow
def test_measures_keys_and_files(command, counts, tmp_path):
    long = TRIALS.join(counts).melt(["angle", "contrast"], var_name="unit", value_name="spikes")
    long["area"] = long["unit"].map(dict(zip(NAMES, AREAS, strict=True)))
    long.to_csv("long.csv", index=False)
    found = command(MEASURE.format("long.csv") + " --long unit spikes --by area --out out --cinfom")

    levels = {"kind": "numeric", "levels": 4}
    expected = {
        "neurons_total": 24,
        "neurons_used": 22,
        "neurons_left_out": {"no detectable tuning": 2},
        "groups": {"V1": {"neurons_used": 10}, "PFC": {"neurons_used": 12}},
        "prediction": {"verdict": "modular"},
        "rows_used": 24 * 240,
        "rows_dropped": 0,
        "conditions": 16,
        "trials_per_condition": [15, 15],
        "variables": {"angle": levels, "contrast": levels},
    }
    assert holds(found, expected)
    assert isinstance(found["prediction"]["summary"], str) and isinstance(found["notes"], list)
    assert found["groups"]["V1"]["score"] > 0.9 and found["groups"]["PFC"]["score"] < 0.15
    for each in found, *found["groups"].values():
        low, high = each["interval"]
        assert low <= each["score"] <= high
        assert each["reference"]["modular"] > 0.9 and each["reference"]["mixed"] < 0.2
        assert (
            each["neurons_used"] + sum(each["neurons_left_out"].values()) == each["neurons_total"]
        )
        assert 0 <= each["cinfom"] <= 1 and 0 <= each["cinfom_shuffled"] <= 1
        assert holds(each, {"trials_per_neuron": [240, 240], "drift": None})
        assert len(each["theory"]["expected"]) == len(each["additive_interval"]) == 2

    neurons = pd.read_csv("out/neurons.csv", index_col="neuron")
    first = {"group": "V1", "status": "used", "trials": 240, "preferred": "angle"}
    assert holds(neurons.loc["unit_0"], first)
    assert set(neurons) >= {"p_value", "signal", "variance_angle", "variance_contrast"}
    corrected = (neurons["selectivity"] - neurons["noise_bias"])[neurons["status"] == "used"]
    assert corrected.mean() == approx(found["score"], abs=0.1)
    assert set(found["comparisons"][0]) >= {"groups", "signal_ratio", "signal_could_explain"}
    conditions = pd.read_csv("out/conditions.csv", index_col=["angle", "contrast"])
    assert conditions["trials"].tolist() == [15] * 16
    assert (tmp_path / "out/modularity.png").read_bytes().startswith(b"\x89PNG")


@pytest.mark.parametrize(
    "layout",
    [
        "wide.csv --ignore pupil2",
        "wide.csv --neurons unit_*",
        "trials.csv --activity transposed.npy",
        "trials.csv --activity arrays.npz:counts --by area",
        "trials.csv --activity arrays.mat:counts",
    ],
)
def test_each_layout(command, counts, layout):
    counts = counts.iloc[:, :12]
    TRIALS.to_csv("trials.csv", index=False)
    TRIALS.join(counts).assign(pupil2=counts["unit_0"] / 7).to_csv("wide.csv", index=False)
    np.save("transposed.npy", counts.T)
    np.savez("arrays.npz", counts=counts, other=counts + 1, area=AREAS[:12])
    savemat("arrays.mat", {"counts": counts.to_numpy(), "other": counts.to_numpy() + 1})
    found = command(MEASURE.format(layout))
    assert holds(found, {"neurons_total": 12, "neurons_used": 10, "score": approx(1, abs=0.1)})
    assert list(found["groups"]) == ["V1"] * ("--by" in layout)


def test_measures_variable_options_and_an_untuned_population(command, counts):
    TRIALS.join(counts[["unit_10", "unit_11"]]).to_csv("wide.csv", index=False)
    options = " --circular angle:4 --categorical contrast --where contrast!=3"
    found = command(MEASURE.format("wide.csv") + options)
    kinds = {"angle": {"kind": "circular"}, "contrast": {"kind": "categorical", "levels": 3}}
    assert holds(found, {"score": None, "neurons_used": 0, "rows_used": 180, "variables": kinds})


@pytest.mark.parametrize("name", ["predict", "measure"])
@pytest.mark.slow
def test_bad_input_gives_a_message_on_stderr_and_status_2(neuropriors, tmp_path, name):
    OFFERS.to_csv(tmp_path / "offers.csv")
    done = neuropriors(tmp_path, name, "offers.csv", "--vars", "reward", "size", "--json", status=2)
    assert not done.stdout
    assert "size" in done.stderr and "Traceback" not in done.stderr
