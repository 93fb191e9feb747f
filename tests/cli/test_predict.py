import json
import re
import shlex
import subprocess
import sys
from dataclasses import replace
from itertools import permutations, product
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import neuropriors
from neuropriors.analysis import forecast
from neuropriors.cli.main import main

GRID = list(product(range(5), repeat=2))
THREE_CORNERS = [(0, 0), (0, 1), (1, 0)]


@pytest.fixture
def predict(tmp_path, capsys, monkeypatch):
    """Run the command on these rows; gives its JSON if it was asked for, and else its text."""
    monkeypatch.chdir(tmp_path)

    def run(rows, options="", names="abcd", status=0):
        names = list(names)[: len(rows[0])]
        pd.DataFrame(rows, columns=names).to_csv("trials.csv", index=False)
        assert main(["predict", "trials.csv", "--vars", *names, *options.split()]) == status
        out, err = capsys.readouterr()
        assert not (out if status else err)
        return err if status else json.loads(out) if "--json" in options else out

    return run


def test_a_full_factorial_is_modular(predict):
    result = predict([*GRID, (9, None)], "--json --suggest")
    expected = {"verdict": "modular", "ratio": 1, "energy_saving": 0, "mixing_angle_deg": 0}
    expected |= {"trials_used": 25, "trials_dropped": 1, "suggestions": []}
    assert expected.items() <= result.items()


def test_a_half_factorial_mixes_all_three_variables(predict):
    result = predict([(1, 1, 1), (1, 0, 0), (0, 1, 0), (0, 0, 1)], "--json")
    assert result["ratio"] == pytest.approx(3)
    assert result["mixed_variables"] == [["a", "b", "c"]]
    # Four neurons along the tetrahedron's normals each need a bias of 1 / sqrt(3).
    assert result["energy_saving"] == pytest.approx(1 - np.sqrt((1 + 1 / 3 + 0.1) / 2.1))
    assert result["mixing_angle_deg"] == pytest.approx(np.degrees(np.arccos(3**-0.5)))


def test_a_bystander_is_not_blamed(predict):
    result = predict([(a, c, b) for a, b in THREE_CORNERS for c in "xyz"], "--json")
    assert result["mixed_variables"] == [["a", "c"]]
    assert result["missing_corner"] == {"a": 1, "c": 1}


def test_two_pairs_that_mix_apart_are_named_apart(predict):
    text = predict([(*first, *second) for first, second in product(THREE_CORNERS, repeat=2)])
    assert "for a and b, and others for c and d." in text


@pytest.mark.parametrize(("items", "ratio"), [(3, 4), (4, 4 / 3), (6, 1)])
def test_two_angles_drawn_without_replacement(predict, items, ratio):
    rows = list(permutations(range(0, 360, 360 // items), 2))
    assert predict(rows, "--circular a:360 b:360 --json")["ratio"] == pytest.approx(ratio)


def test_the_answer_ignores_units_row_order_and_the_names_of_levels(predict):
    rows = [(a, b) for a, b in product(range(4), range(3)) if a + b > 1]
    first = predict(rows, "--categorical b --json")
    second = predict([(32 - 1800 * a, "zxy"[b]) for a, b in reversed(rows)], "--json")
    assert first["verdict"] == "mixed"
    for key in "ratio", "energy_saving", "mixing_angle_deg":
        assert second[key] == pytest.approx(first[key], rel=1e-4)


def test_the_saving_on_uniform_samples_is_called_negligible(predict):
    assert "negligible" in predict(np.random.default_rng(0).uniform(size=(1000, 2)))
    assert "negligible" not in predict(np.random.default_rng(0).normal(size=(1000, 2)))


def test_an_undecided_design_claims_neither_verdict(predict, monkeypatch):
    def gives_up(*design):
        found = mixing(*design)
        prediction = replace(found.prediction, verdict="undecided", ratio_bound=np.inf)
        return replace(found, prediction=prediction, saving_bound=0.25)

    mixing = forecast.mixing
    monkeypatch.setattr(forecast, "mixing", gives_up)
    assert re.match(r"Undecided.*\nMixing could save at most 25.0%", predict(GRID))
    assert predict(GRID, "--json")["ratio_bound"] is None


@pytest.mark.parametrize(
    ("rows", "options"),
    [
        ([cell for cell in GRID if sum(cell) > 2] * 3, ""),
        (list(permutations(["red", "green", "blue"], 2)), ""),
        (list(permutations([0, 90, 180, 270], 2)) * 5, "--circular a:360 b:360"),
    ],
)
def test_suggestions_written_back_into_the_table_make_it_modular(predict, rows, options):
    result = predict(rows, f"{options} --suggest --json")
    added = [(row["a"], row["b"]) for row in result["suggestions"]]
    assert result["verdict"] == "mixed"
    assert predict(rows + added, f"{options} --json")["verdict"] == "modular"


@pytest.mark.parametrize(
    ("rows", "options", "fewest"),
    [
        (list(product(range(4), repeat=2)), "", 3),
        (list(product("xyz", "uv")), "", 2),
        (list(product(range(0, 360, 90), [1, 2])), "--circular a:360", 2),
    ],
)
def test_removals_taken_out_of_the_table_make_it_mixed(predict, rows, options, fewest):
    result = predict(rows, f"{options} --json --suggest --towards mixed")
    gone = [(row["a"], row["b"]) for row in result["removals"]]
    assert (len(gone), result["removals_exhaustive"]) == (fewest, True)
    after = predict([row for row in rows if row not in gone], f"{options} --json")
    assert (after["verdict"], after["negligible"]) == ("mixed", False)
    assert after["energy_saving"] == pytest.approx(result["removals_energy_saving"], abs=1e-6)


def test_a_design_that_no_removal_can_mix_says_so(predict):
    rows, options = THREE_CORNERS + 200 * [(0, 0)], "--suggest --towards mixed"
    assert "No removal can make this design mixed" in predict(rows, options)
    assert predict(rows, f"{options} --json")["removals"] == []
    assert "No conditions need leaving out" in predict(THREE_CORNERS, options)
    assert "add --suggest" in predict(rows, "--towards mixed", status=2)


@pytest.mark.slow
def test_the_plot_shows_each_tasks_design_and_not_their_union():
    rows = [(a, b, "cut") for a, b in THREE_CORNERS] + [(a, b, "full") for a, b in GRID]
    table = pd.DataFrame(rows, columns=["a", "b", "task"])
    found = neuropriors.predict(table, ["a", "b"], task="task")
    titles = [axes.get_title() for axes in found.plot().axes]
    assert titles == ["Task cut\nMixed, ratio 4.000", "Task full\nModular, ratio 1.000"]
    assert found.to_frame()["verdict"].tolist() == ["mixed", "modular"]


@pytest.mark.slow
def test_names_stay_text_in_the_plot(predict):
    rows = [(a, b, c) for a, b in THREE_CORNERS for c in ["$1", r"$\oops$", "x_y"]]
    predict(rows, "--plot pairs.SVG", names=[r"$\gain$", "50%", "cue"])
    picture = Path("pairs.SVG").read_text(encoding="utf-8")
    for text in r"$\gain$", r"$\oops$", "critical line", "This pair alone: mixed":
        assert text in picture


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("--vars gain", "no column 'gain'"),
        ("--circular a", "COLUMN:PERIOD"),
        ("--circular a:0", "positive period"),
        ("--where a", "--where needs a column"),
        ("--task a --suggest", "choose a task with --where"),
        ("--where a=1 --json", "'a' is constant"),
        ("--where a!=0 a!=1 a!=2 a!=3", "'a' is constant"),
        ("--plot trials.csv", "ends in .png"),
        ("--plot nowhere/pairs.png", "no folder nowhere"),
    ],
)
def test_bad_arguments_get_one_message_and_status_2(predict, options, message):
    error = predict(GRID, options, status=2)
    assert message in error
    assert error.count("\n") == 1


@pytest.mark.parametrize(
    ("table", "variables", "trials"),
    [
        ("gambles", ["gain", "loss"], 86),
        ("faces", ["face_type", "rep_status"], 52),
        ("posner", ["Object_Cond", "Validity_Cond"], 112),
    ],
)
def test_real_designs_are_modular(shared, capsys, table, variables, trials):
    main(["predict", f"{shared}/data/trials/{table}_events.tsv", "--json", "--vars", *variables])
    result = json.loads(capsys.readouterr().out)
    assert (result["verdict"], result["trials_used"]) == ("modular", trials)


@pytest.mark.slow
def test_the_arguments_load_without_numpy():
    code = "import sys, neuropriors.cli.main; sys.exit('numpy' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0


def test_the_worked_example_prints_what_its_page_shows(tmp_path, capsys, monkeypatch):
    page = (Path(__file__).parents[2] / "docs/predict.md").read_text(encoding="utf-8")
    table = re.search(r"```csv\n(.*?)```", page, re.DOTALL)[1]
    command, shown = re.search(r"```console\n\$ (.*?)\n(.*?)```", page, re.DOTALL).groups()
    monkeypatch.chdir(tmp_path)
    Path("offers.csv").write_text(table, encoding="utf-8")
    assert main(shlex.split(command)[1:]) == 0
    assert capsys.readouterr().out == shown


def test_a_missing_pilot_is_refused_without_inventing_an_option(predict):
    refusal = predict(GRID, "--power --pilot nowhere", status=2)
    assert "--pilot" in refusal and "--measure" not in refusal
