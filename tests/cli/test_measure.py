import json
import pickle
import re
import shlex
import struct
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy.io import savemat
from scipy.sparse import csc_array

from neuropriors.cli.main import main
from neuropriors.metrics import tuning_modularity
from neuropriors.replication.experiments.calibration.poisson import balanced_trials, spike_counts

LEVELS = balanced_trials(3, 8)
TRIALS = pd.DataFrame(
    {"shape": np.array(["ring", "bar", "dot"])[LEVELS[:, 0]], "size": LEVELS[:, 1]}
)
COUNTS = np.hstack(
    [
        spike_counts(kind, LEVELS, 6, 4, 20, np.random.default_rng(0))
        for kind in ("modular", "mixed")
    ]
)
NAMES, AREAS = [f"u{number:02}" for number in range(12)], ["V1"] * 6 + ["PFC"] * 6
WIDE = TRIALS.join(pd.DataFrame(COUNTS, columns=NAMES))
LONG = WIDE.melt(list(TRIALS), var_name="unit", value_name="count").assign(
    area=np.repeat(AREAS, 72)
)
SCORE = pytest.approx(tuning_modularity(COUNTS, LEVELS).score)


@pytest.fixture
def run(tmp_path, monkeypatch, capsys):
    """Run the command on a table, in an empty folder: its exit status and what it printed."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("neuropriors.metrics.recorded_cinfom.SHUFFLED_NEURONS", 24)

    def run(table, *options, variables=("shape", "size")):
        if isinstance(table, pd.DataFrame):
            table.to_csv("table.csv", index=False)
            table = "table.csv"
        return main(["measure", str(table), "--vars", *variables, *options]), capsys.readouterr()

    return run


@pytest.fixture
def result(run):
    def result(table, *options, **variables):
        status, printed = run(table, *options, "--json", **variables)
        assert status == 0, printed.err
        return json.loads(printed.out)

    return result


@pytest.fixture
def refusal(run):
    def refusal(*arguments, **variables):
        status, printed = run(*arguments, **variables)
        assert (status, printed.out) == (2, "")
        return printed.err

    return refusal


def test_every_layout_gives_the_same_result(result):
    np.save("a.npy", COUNTS.astype(np.uint8))
    np.savez("a.npz", rates=COUNTS.T / 0.25, unit=NAMES, window=[0, 0.25])
    savemat("a.mat", {"counts": csc_array(COUNTS.astype(float)), "other": COUNTS[::-1]})
    wide = result(WIDE)
    assert wide["score"] == SCORE
    assert (wide["neurons_used"], wide["neurons_total"]) == (12, 12)
    assert wide["prediction"]["verdict"] == "modular"
    others = [result(TRIALS, "--activity", name) for name in ("a.npy", "a.npz", "a.mat:counts")]
    for other in [*others, result(LONG.sample(frac=1, random_state=0), "--long", "unit", "count")]:
        for key in "score", "interval", "reference", "cinfom", "cinfom_shuffled":
            assert other[key] == pytest.approx(wide[key])


def test_by_scores_each_area(result):
    np.savez("a.npz", counts=COUNTS, area=np.array(AREAS)[:, None])
    savemat("a.mat", {"counts": COUNTS, "area": np.array(AREAS, dtype=object)})
    savemat("b.mat", {"counts": COUNTS, "area": AREAS})
    layouts = [(TRIALS, "--activity", name) for name in ("a.npz", "a.mat", "b.mat")]
    for layout in [*layouts, (LONG, "--long", "unit", "count")]:
        groups = result(*layout, "--by", "area")["groups"]
        assert groups["V1"]["score"] > 0.9
        assert groups["PFC"]["score"] < 0.2
        assert groups["PFC"]["neurons_total"] == 6


@pytest.mark.parametrize(
    ("name", "values"),
    [
        ("Trial number", np.arange(72) % 9),
        ("licks", np.arange(72) % 7),
        ("t0", np.arange(72) * 1.5),
        ("t0", np.arange(72) // 20),
        ("t0", np.random.default_rng(0).permutation(72)),
        ("k2", np.arange(72) % 8),
        ("code9", LEVELS @ [7, -2]),
        ("note1", ["fine"] * 72),
    ],
)
def test_a_column_that_is_no_neuron_is_left_out_and_named(result, name, values):
    found = result(WIDE.assign(**{name: values}))
    assert (found["score"], found["neurons_total"]) == (SCORE, 12)
    assert f"Not scored as neurons: {name!r}" in found["notes"][0]


def test_the_user_can_choose_the_columns(result):
    table = WIDE.assign(rep=np.arange(72) % 8)
    assert result(table, "--ignore", "REP", "u00")["neurons_total"] == 11
    assert result(table, "--neurons", "u0*")["neurons_total"] == 10
    assert "perhaps not neurons: 'rep'" in result(table, "--neurons", "*")["notes"][0]


def test_exact_activations_are_neurons(result):
    assert result(TRIALS.assign(h1=LEVELS[:, 0] / 3, h2=LEVELS[:, 1] ** 2))["score"] == 1


def test_untuned_neurons_get_no_score(result, run):
    table = TRIALS.join(WIDE[NAMES].sample(frac=1, random_state=0, ignore_index=True))
    found = result(table)
    assert (found["score"], found["interval"], found["neurons_used"]) == (None, None, 0)
    assert run(table, "--out", "out")[1].out.startswith("No score")


def test_rows_without_a_variable_are_dropped_from_the_array_too(result):
    table = pd.concat([TRIALS.iloc[:1].assign(size="n/a"), TRIALS])
    np.save("all.npy", np.vstack([np.full(12, 999), COUNTS]))
    np.save("used.npy", COUNTS)
    for name in "all.npy", "used.npy":
        found = result(table, "--activity", name)
        assert (found["score"], found["rows_dropped"]) == (SCORE, 1)


def test_unequal_trials_and_empty_cells_are_shown(run):
    table = WIDE.iloc[11:].assign(u00=lambda rows: rows["u00"].where(rows.index < 60))
    text = " ".join(run(table)[1].out.split())
    assert "with 49 to 61 trials each" in text
    assert "5 to 8 trials each, and 1 empty" in text
    assert "ring 0 5 8" in text


def test_single_trials_need_bins(result, refusal):
    table = WIDE.assign(size=TRIALS["size"] + np.arange(72) / 1000)
    assert "needs repeats. Group numeric variables with --bins" in refusal(table)
    assert result(table, "--bins", "3")["score"] == SCORE


def test_a_square_array_is_read_by_rows_with_a_warning(result):
    np.save("a.npy", np.tile(COUNTS, 6))
    found = result(TRIALS, "--activity", "a.npy")
    assert found["score"] == pytest.approx(SCORE.expected, abs=0.02)
    assert "(72, 72) and table.csv (72, 2), so either axis" in found["notes"][0]


def test_names_stay_text_in_the_tables_and_the_figure(result):
    names = {"shape": r"$\frac{$", "u00": "=1+1"}
    table = WIDE.replace("ring", "@ring").assign(size=WIDE["size"] - 1).rename(columns=names)
    result(table, "--out", "new/out", variables=(names["shape"], "size"))
    neurons, conditions = (pd.read_csv(f"new/out/{name}.csv") for name in ("neurons", "conditions"))
    assert neurons["neuron"].tolist() == ["'=1+1", *NAMES[1:]]
    assert (neurons["selectivity"] - neurons["noise_bias"]).mean() == SCORE
    assert conditions.iloc[0].tolist() == ["'@ring", -1, 8]
    assert Path("new/out/modularity.png").read_bytes().startswith(b"\x89PNG")


def test_out_never_overwrites_an_input(refusal):
    WIDE.to_csv("neurons.csv", index=False)
    Path("alias").symlink_to(Path.cwd())
    assert "would overwrite the input" in refusal("neurons.csv", "--out", "alias")
    assert "a file stands in the way" in refusal("neurons.csv", "--out", "neurons.csv")
    assert pd.read_csv("neurons.csv").equals(WIDE)


@pytest.mark.parametrize(
    ("table", "options", "message"),
    [
        (WIDE.assign(size=1), [], "'size' is constant"),
        (WIDE.assign(size=LEVELS[:, 0] ** 2), [], "'size' is a linear function"),
        (WIDE.assign(u03=["lost", *COUNTS[1:, 3]]), [], "row 2 of table.csv, column 'u03'"),
        (WIDE.assign(u03=np.inf), [], "infinite"),
        (WIDE, ["--neurons", "cell*"], "matches --neurons 'cell*'"),
        (WIDE, ["--ignore", "u3"], "Did you mean 'u03'"),
        (WIDE, ["--by", "area"], "--by needs a label"),
        (WIDE, ["--bins", "1"], "--bins needs 2 or more"),
        (TRIALS, [], "no column of activity"),
        (TRIALS, ["--activity", "absent.npy"], "Can't read absent.npy"),
        (TRIALS, ["--activity", "a.pkl"], "needs a .npy, .npz, .mat"),
        (LONG, [], "add --long unit VALUE"),
        (LONG, ["--long", "unit", "size"], "not in --vars"),
        (LONG, ["--long", "count", "unit"], "not a plain number"),
        (LONG, ["--long", "unit", "count", "--by", "shape"], "one label a neuron"),
        (LONG.replace("u03", ""), ["--long", "unit", "count"], "belongs to no neuron"),
    ],
)
def test_a_bad_table_or_option_gets_one_message(refusal, table, options, message):
    assert message in refusal(table, *options)


def test_a_variable_that_the_others_determine_is_named(refusal):
    table = WIDE.assign(parity=LEVELS.sum(axis=1) % 2)[LEVELS.sum(axis=1) > 0]
    assert "'parity' is determined" in refusal(table, variables=("parity", "shape", "size"))


@pytest.mark.parametrize(
    ("arrays", "key", "message"),
    [
        ({"x": COUNTS[1:]}, "", "(71, 12) and table.csv (72, 2)"),
        ({"x": COUNTS, "y": COUNTS}, "", "x (72, 12), y (72, 12). Name one"),
        ({"counts": COUNTS}, ":count", "Did you mean 'counts'"),
        ({"x": COUNTS.reshape(72, 3, 2, 2)}, "", "must be trials x neurons"),
        ({"x": COUNTS.astype(str)}, "", "does not hold numbers"),
        ({"x": COUNTS[:, :0]}, "", "at least one neuron"),
        ({"x": COUNTS + np.inf}, "", "infinite value"),
    ],
)
def test_a_bad_array_gets_one_message(refusal, arrays, key, message):
    np.savez("a.npz", **arrays)
    assert message in refusal(TRIALS, "--activity", f"a.npz{key}")


@pytest.mark.parametrize("suffix", [".npy", ".npz", ".mat"])
def test_a_damaged_file_gets_one_message(refusal, suffix):
    path = Path(f"a{suffix}")
    {".npy": np.save, ".npz": np.savez, ".mat": lambda at, x: savemat(at, {"x": x})}[suffix](
        path, COUNTS
    )
    whole = path.read_bytes()
    for damaged in b"", whole[:60], whole[:400], b"shape,size\n" * 30:
        path.write_bytes(damaged)
        assert str(path) in refusal(TRIALS, "--activity", str(path))


def test_a_matlab_object_is_named(refusal):
    def element(kind, content):
        return struct.pack("<II", kind, len(content)) + content + bytes(-len(content) % 8)

    flags = element(6, struct.pack("<II", 17, 0))  # the class of strings, tables and dates
    names = b"".join(element(1, name) for name in (b"area", b"MCOS", b"string"))
    savemat("a.mat", {"counts": COUNTS})
    with Path("a.mat").open("ab") as file:
        file.write(element(14, flags + names + element(14, b"")))
    assert "cellstr" in refusal(TRIALS, "--activity", "a.mat", "--by", "area")


class Touches:
    def __reduce__(self):
        return Path("unpickled").touch, ()


def test_nothing_is_unpickled(refusal):
    np.save("a.npy", np.full((72, 2), Touches()))
    np.savez("a.npz", counts=COUNTS, area=np.full(12, Touches()))
    Path("b.npy").write_bytes(pickle.dumps(Touches()))
    assert "holds objects" in refusal(TRIALS, "--activity", "a.npy")
    assert "holds objects" in refusal(TRIALS, "--activity", "a.npz", "--by", "area")
    assert "not a .npy file" in refusal(TRIALS, "--activity", "b.npy")
    assert not Path("unpickled").exists()


def test_an_array_past_the_limits_is_refused_from_its_header(refusal):
    with Path("a.npy").open("wb") as file:
        header = {"descr": "<f8", "fortran_order": False, "shape": (72, 10**9)}
        np.lib.format.write_array_header_1_0(file, header)
    assert "past the limits" in refusal(TRIALS, "--activity", "a.npy")


def test_the_it_recordings_agree_across_layouts_and_their_controls_get_no_score(result, shared):
    folder, task = shared / "data" / "neural", {"variables": ("object", "position")}
    arrays = np.load(folder / "it_cortex.npz")
    trials = pd.DataFrame({name: arrays[name] for name in task["variables"]})
    counts, baseline = (f"{folder / 'it_cortex.npz'}:{key}" for key in ("counts", "baseline"))
    layouts = [
        result(trials, "--activity", counts, **task),
        result(folder / "it_cortex_wide.csv", **task),
        result(folder / "it_cortex_long.csv", "--long", "unit", "count", **task),
    ]
    # Only the long table has the order of the trials, whose repeats cost a few drifting neurons.
    assert np.ptp([layout["score"] for layout in layouts]) < 0.04
    assert all(0.43 < layout["score"] < 0.57 for layout in layouts)
    assert [layout["neurons_total"] for layout in layouts] == [132] * 3
    assert result(trials, "--activity", baseline, **task)["score"] is None
    shuffled = trials.sample(frac=1, random_state=0)
    assert result(shuffled, "--activity", counts, **task)["score"] is None


def test_the_worked_example_prints_what_its_page_shows(tmp_path, capsys, monkeypatch):
    page = (Path(__file__).parents[2] / "docs/measure.md").read_text(encoding="utf-8")
    command, shown = re.search(r"```console\n\$ (.*?)\n(.*?)```", page, re.DOTALL).groups()
    monkeypatch.chdir(tmp_path)
    exec(re.search(r"```python\n(.*?)```", page, re.DOTALL)[1], {})
    assert main(shlex.split(command)[1:]) == 0
    assert capsys.readouterr().out.split() == shown.split()
