import numpy as np
import pandas as pd
import pytest

from neuropriors import measure
from neuropriors.analysis.measurement_plot import example_neurons
from neuropriors.cli.main import main
from neuropriors.replication.experiments.calibration.poisson import balanced_trials, spike_counts
from neuropriors.replication.experiments.calibration.scenarios import SCENARIOS, simulate

LEVELS = np.random.default_rng(0).permutation(balanced_trials(3, 15))
TRIALS = pd.DataFrame(LEVELS, columns=["a", "b"])
AREAS = {
    "weak": ("modular", 2.5),
    "PFC": ("mixed", 12),
    "V1": ("modular", 12),
    "no": ("untuned", 1),
}


@pytest.fixture(scope="module")
def written(tmp_path_factory):
    rng, folder = np.random.default_rng(0), tmp_path_factory.mktemp("out")
    counts = [spike_counts(kind, LEVELS, 20, 4, depth, rng) for kind, depth in AREAS.values()]
    order = rng.permutation(80)
    labels = np.repeat(list(AREAS), 20)[order]
    return measure(TRIALS, ["a", "b"], np.hstack(counts)[:, order], by=labels, out=folder), folder


def test_one_table_gives_every_groups_score_and_that_of_all(written):
    found, folder = written
    used = pd.read_csv(folder / "neurons.csv").query("status == 'used'")
    corrected = used["selectivity"] - used["noise_bias"]
    scores = {label: each.score for label, each in found.groups.items() if each.neurons_used}
    assert corrected.groupby(used["group"]).mean().to_dict() == pytest.approx(scores)
    assert (corrected.mean(), len(used)) == pytest.approx((found.score, found.neurons_used))
    assert used["kind"].value_counts().to_dict().items() <= found.kinds.items()


def test_only_groups_that_differ_are_said_to(written):
    pairs = {frozenset(each["groups"]): each for each in written[0].to_dict()["comparisons"]}
    assert len(pairs) == 3
    different, same = pairs[frozenset(["V1", "PFC"])], pairs[frozenset(["V1", "weak"])]
    assert different["interval"][0] > 0.5 and different["p_value"] < 0.001
    assert same["interval"][0] < 0 < same["interval"][1] and same["p_value"] > 0.05


def test_a_small_tuned_group_among_many_untuned_neurons_gives_all_a_score():
    rng = np.random.default_rng(0)
    counts = [
        spike_counts(kind, LEVELS, n, 4, 12, rng) for kind, n in [("modular", 8), ("untuned", 72)]
    ]
    found = measure(TRIALS, ["a", "b"], np.hstack(counts), by=np.repeat(["V1", "rest"], [8, 72]))
    assert (found.score, found.neurons_used) == pytest.approx((found.groups["V1"].score, 8))


@pytest.mark.parametrize(("days", "doubted"), [([0, 0, 1, 1], True), ([0, 1, 0, 1], False)])
def test_groups_that_differ_are_doubted_if_one_rests_on_one_session(days, doubted):
    rng, kinds = np.random.default_rng(0), ["modular", "modular", "mixed", "mixed"]
    table = pd.concat(
        TRIALS.assign(day=day, area=kind, unit=f"{part}-{unit}", spikes=spikes)
        for part, (day, kind) in enumerate(zip(days, kinds, strict=True))
        for unit, spikes in enumerate(spike_counts(kind, LEVELS, 8, 4, 12, rng).T)
    )
    found = measure(table, ["a", "b"], long=("unit", "spikes"), by="area", session="day")
    assert found.comparisons[0]["p_value"] < 0.05
    assert any("between sessions could explain" in note for note in found.notes) is doubted


@pytest.mark.parametrize(("correlation", "doubted"), [(0.7, True), (0, False)])
def test_bins_of_correlated_variables_are_doubted(correlation, doubted):
    rng = np.random.default_rng(0)
    values = rng.multivariate_normal([0, 0], [[1, correlation], [correlation, 1]], 150)
    activity = np.tile(values, 2) + rng.normal(size=(150, 4))
    found = measure(pd.DataFrame(values, columns=["a", "b"]), ["a", "b"], activity, bins=3)
    assert any("'a' is binned and correlates with 'b'" in note for note in found.notes) is doubted


def test_the_figure_ranks_the_groups_and_comes_in_three_formats(written):
    found, folder = written
    names = [label.get_text() for label in found.plot().axes[0].get_yticklabels()]
    assert names[-2:] == ["PFC (20 of 20)", "no (0 of 20)"]
    for suffix, mark in ("png", b"PNG"), ("pdf", b"%PDF"), ("svg", b"<svg"):
        assert mark in (folder / f"modularity.{suffix}").read_bytes()[:500]


def test_an_example_has_the_median_signal_of_its_kind():
    kinds = ["pure", "pure", None, "pure", "interacting"]
    table = pd.DataFrame({"neuron": list("abcde"), "kind": kinds, "signal": [3, 1, 9, 2, 5]})
    assert example_neurons(table)["neuron"].tolist() == ["d", "e"]


@pytest.mark.parametrize(
    ("scenario", "option", "without", "with_it"),
    [
        (
            "running speed, as a covariate",
            ["--covariates", "speed"],
            "Tuning",
            "No score: no neuron",
        ),
        ("slow drift, one variable blocked", ["--interleaved"], "No score: drift", "Tuning"),
    ],
)
def test_the_commands_options(tmp_path, capsys, scenario, option, without, with_it):
    made, path = simulate(SCENARIOS[scenario], np.random.default_rng(0)), tmp_path / "t.csv"
    table = (
        pd.DataFrame(made.activity)
        .add_prefix("u")
        .assign(a=made.sources[:, 0], b=made.sources[:, 1])
    )
    table.assign(speed=made.covariates).to_csv(path, index=False)
    for options, start in ([], without), (option, with_it):
        assert main(["measure", str(path), "--vars", "a", "b", "--neurons", "u*", *options]) == 0
        assert capsys.readouterr().out.startswith(start)
