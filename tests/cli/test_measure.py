import json
import pickle
import re
import shlex
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from neuropriors.cli.main import main
from neuropriors.metrics import tuning_modularity

RNG = np.random.default_rng(0)
LEVELS = RNG.permutation(np.tile(np.indices((3, 3)).reshape(2, -1).T, (12, 1)))
TRIALS = pd.DataFrame(
    {"shape": np.array(["ring", "bar", "dot"])[LEVELS[:, 0]], "size": LEVELS[:, 1]}
)
COUNTS = RNG.poisson(4 + LEVELS @ np.hstack([np.tile(9 * np.eye(2), 3), np.full((2, 6), 6)]))
NAMES, AREAS = [f"u{number:02}" for number in range(12)], ["V1"] * 6 + ["PFC"] * 6
WIDE = TRIALS.join(pd.DataFrame(COUNTS, columns=NAMES))
LONG = WIDE.melt(list(TRIALS), var_name="unit", value_name="count").assign(
    area=np.repeat(AREAS, len(WIDE))
)


@pytest.fixture
def run(tmp_path, monkeypatch, capsys):
    """Run the command on a table, in an empty folder: its JSON, its text or its refusal."""
    monkeypatch.chdir(tmp_path)

    def run(table, options="", variables=("shape", "size"), status=0):
        if isinstance(table, pd.DataFrame):
            table.to_csv("table.csv", index=False)
            table = "table.csv"
        assert main(["measure", str(table), "--vars", *variables, *shlex.split(options)]) == status
        out, err = capsys.readouterr()
        assert not (out if status else err)
        return err if status else json.loads(out) if "--json" in options else out

    return run


def test_every_layout_gives_the_score_of_the_arrays(run):
    np.save("a.npy", COUNTS.astype(np.uint8))
    layouts = (WIDE, ""), (TRIALS, "--activity a.npy"), (LONG, "--long unit count")
    for table, options in layouts:
        found = run(table, f"{options} --json")
        assert found["score"] == pytest.approx(tuning_modularity(COUNTS, TRIALS).score)
        assert (found["neurons_used"], found["prediction"]["verdict"]) == (12, "modular")


def test_the_answer_is_short_however_many_notes_there_are(run):
    gaps = {
        f"c{i}": np.where(WIDE.index == i, np.nan, RNG.random(len(WIDE)) > 0.5) for i in range(12)
    }
    table, options = WIDE.assign(**gaps), f"--covariates {' '.join(gaps)}"
    short, long = run(table, options), run(table, f"{options} --verbose")
    assert len(short.splitlines()) <= 12 and "--verbose shows" in short
    assert all(f"'{name}' is missing" in long for name in gaps)


def test_groups_come_in_a_table_with_their_difference(run):
    answer, table, pairs = run(LONG, "--long unit count --by area").split("\n\n")
    assert len(answer.splitlines()) < 12
    assert re.search(r"PFC +0\.0\d .* 6 of 6 +1\.00 +more mixed", table)
    assert "V1 less PFC" in pairs


def test_untuned_neurons_get_no_score_and_no_word_on_power(run):
    table = TRIALS.join(WIDE[NAMES].sample(frac=1, random_state=0, ignore_index=True))
    found = run(table, "--json")
    assert (found["score"], found["interval"], found["neurons_used"]) == (None, None, 0)
    assert run(table).startswith("No score") and "underpowered" not in json.dumps(found)


@pytest.mark.slow
@pytest.mark.parametrize("order", [["shape", "size"], ["shape"], []])
def test_every_analysis_at_once_is_printed_and_written(run, order):
    table = pd.concat([WIDE.sort_values(order, kind="stable").assign(task=task) for task in "AB"])
    table = table.assign(less=table["size"] - (table["shape"] == "bar"), big=table["size"] > 0)
    counts = np.random.default_rng(0).poisson(np.dstack([table[NAMES]] * 2))
    np.savez("a.npz", counts=counts, area=AREAS)
    options = "--activity a.npz:counts --axes trials neurons time --bin-width 1 --window 0 2 "
    options += "--step 1 --by area --task task --versus shape less --out out --verbose"
    table = table.drop(columns=NAMES)
    if len(order) == 2:
        assert "--interleaved" in run(table, options, status=2)
    else:
        assert "Task B" in run(table, options)
        assert len(pd.read_csv("out/windows.csv")) == 2 * 2 * 3
        assert len(pd.read_csv("out/neurons.csv")) == 2 * 12
        conditions = pd.read_csv("out/conditions.csv")
        assert conditions.groupby("task")["trials"].sum().to_dict() == {"A": 108, "B": 108}


@pytest.mark.slow
def test_names_stay_text_in_the_tables_and_the_figure(run):
    names = {"shape": r"$\frac{$", "u00": "=1+1"}
    table = WIDE.replace("ring", "@ring").assign(size=WIDE["size"] - 1).rename(columns=names)
    run(table, "--neurons 'u*' '=*' --out new/out", variables=(names["shape"], "size"))
    neurons, conditions = (pd.read_csv(f"new/out/{name}.csv") for name in ("neurons", "conditions"))
    assert set(neurons["neuron"]) == {"'=1+1", *NAMES[1:]}
    assert conditions.iloc[0].tolist() == ["'@ring", -1, 12]
    assert r">$\frac{$<" in Path("new/out/modularity.svg").read_text(encoding="utf-8")


def test_out_never_overwrites_an_input(run):
    WIDE.to_csv("neurons.csv", index=False)
    Path("alias").symlink_to(Path.cwd())
    assert "would overwrite the input" in run("neurons.csv", "--out alias", status=2)
    assert "a file stands in the way" in run("neurons.csv", "--out neurons.csv", status=2)
    assert pd.read_csv("neurons.csv").equals(WIDE)


class Touches:
    def __reduce__(self):
        return Path("unpickled").touch, ()


def test_nothing_is_unpickled(run):
    np.save("a.npy", np.full((108, 2), Touches()))
    np.savez("a.npz", counts=COUNTS, area=np.full(12, Touches()))
    Path("b.npy").write_bytes(pickle.dumps(Touches()))
    assert "holds objects" in run(TRIALS, "--activity a.npy", status=2)
    assert "area" in run(TRIALS, "--activity a.npz --by area", status=2)
    assert "b.npy" in run(TRIALS, "--activity b.npy", status=2)
    assert not Path("unpickled").exists()


def test_a_variable_that_the_others_determine_is_named(run):
    table = WIDE.assign(cube=LEVELS[:, 1] ** 3)
    assert "is determined" in run(table, variables=("cube", "shape", "size"), status=2)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("table", "variables", "truth"),
    [
        ("recordings/tables/lost_units.csv", "x y", None),
        ("recordings/tables/binned.csv", "x y", 1),
        ("files/drift_blocked_null.csv", "v0 v1", None),
        ("files/oddball_variance_only_null.csv", "v0 v1", None),
        ("files/mixed_unbalanced.csv", "v0 v1", 0),
        ("files/mixed_5_binary.csv", "v0 v1 v2 v3 v4", 0),
    ],
)
def test_simulated_tables_with_known_answers(run, shared, table, variables, truth):
    interval = run(shared / "cases" / table, "--json", variables.split())["interval"]
    assert interval is None if truth is None else interval[0] <= truth <= interval[1]


@pytest.mark.slow
def test_the_worked_example_prints_what_its_page_shows(tmp_path, capsys, monkeypatch):
    page = (Path(__file__).parents[2] / "docs/measure.md").read_text(encoding="utf-8")
    command, shown = re.search(r"```console\n\$ (.*?)\n(.*?)```", page, re.DOTALL).groups()
    monkeypatch.chdir(tmp_path)
    exec(re.search(r"```python\n(.*?)```", page, re.DOTALL)[1], {})
    assert main(shlex.split(command)[1:]) == 0
    printed, number = capsys.readouterr().out, r"-?\d+\.?\d*"
    assert re.sub(number, "", printed).split() == re.sub(number, "", shown).split()
    scores = [np.array(re.findall(r"-?\d\.\d\d\b", text), dtype=float) for text in (printed, shown)]
    assert scores[0] == pytest.approx(scores[1], abs=0.05)


def test_neurons_in_blocks_are_not_counted_as_untuned(run):
    answer = run(WIDE.sort_values("size", kind="stable"))
    assert "told from drift" in answer and "0 of 12" not in answer


@pytest.mark.parametrize("tasks", ["ab", "abc"])
def test_each_task_answers_versus(run, tasks):
    table = WIDE.assign(less=LEVELS @ [1, -1], plus=LEVELS @ [1, 1])
    table["task"] = np.resize(list(tasks), len(table))
    assert run(table, "--task task --versus less plus").count("The neurons align") == len(tasks)
