"""The path for users' recordings, on simulated files that never leave the test's folder."""

from itertools import product

import numpy as np
import pandas as pd
import pytest
from matplotlib.figure import Figure
from scipy.io import savemat

from neuropriors.errors import InputError
from neuropriors.replication.experiments.memory.cued_memory import measure as cued
from neuropriors.replication.experiments.memory.image_memory import measure as image
from neuropriors.replication.experiments.memory.image_memory.panels import fig5h
from neuropriors.replication.experiments.memory.plots import correlations
from neuropriors.replication.experiments.memory.recordings import read_recordings
from neuropriors.replication.experiments.memory.sequence_memory import measure as sequence
from neuropriors.replication.experiments.memory.sequence_memory.claims import xie_recordings
from neuropriors.replication.experiments.memory.sequence_memory.panels import fig5e


def simulate(layout, correlation=0.0, neurons=5, repeats=2, noise=0.0):
    """Additive neurons, whose codes for the two places have this correlation."""
    random = np.random.default_rng(0)
    first, other = random.normal(size=(2, layout.items, neurons))
    second = correlation * first + np.sqrt(1 - correlation**2) * other
    pairs = [(a, b) for a, b in np.ndindex(layout.items, layout.items) if layout.repeats or a != b]
    trials = enumerate(pairs * repeats)
    trial, a, b, neuron = np.array([(t, *p, n) for (t, p), n in product(trials, range(neurons))]).T
    activity = 5 + first[a, neuron] + second[b, neuron] + random.normal(0, noise, len(trial))
    items = dict(zip(layout.item_columns, (a + 1, b + 1), strict=True))
    return pd.DataFrame({"neuron": neuron, "trial": trial, **items, "activity": activity})


def save(frame, folder, name="recordings.csv", **options):
    frame.to_csv(folder / name, index=False, **options)
    return [folder / name]


@pytest.mark.slow
@pytest.mark.parametrize(("truth", "verdict"), [(0.4, "holds"), (0.0, "inconclusive")])
def test_noisy_recordings_give_the_true_correlation_and_decide_the_claim(tmp_path, truth, verdict):
    frame = simulate(sequence.LAYOUT, truth, neurons=300, repeats=4, noise=3)
    tables = sequence.recordings(save(frame, tmp_path))
    row = tables["recorded"].iloc[0]
    assert row.low < truth < row.high < row.low + 0.2
    assert xie_recordings(tables).verdict == verdict


@pytest.mark.slow
def test_noise_that_neurons_share_widens_the_interval(tmp_path):
    frame, random = simulate(sequence.LAYOUT, neurons=100, repeats=4), np.random.default_rng(1)
    shared = np.outer(random.normal(size=120), random.choice([-1, 1], 100)).ravel()
    widths = []
    for noise in shared, random.permutation(shared):
        files = save(frame.assign(activity=frame.activity + 3 * noise), tmp_path)
        row = sequence.recordings(files)["recorded"].iloc[0]
        widths.append(row.high - row.low)
    assert widths[0] > 1.5 * widths[1]


def test_cued_recordings_take_the_same_path(tmp_path):
    files = save(simulate(cued.LAYOUT, correlation=1.0), tmp_path)
    row = cued.recordings(files)["recorded"].iloc[0]
    assert (row.correlation, row.size_ratio, row.neurons) == pytest.approx((1, 1, 5))


def test_the_claim_is_untested_without_recordings_and_inconclusive_on_noise(tmp_path):
    assert xie_recordings(sequence.recordings([])).verdict == "untested"
    noise = save(simulate(sequence.LAYOUT, noise=1000), tmp_path)
    assert xie_recordings(sequence.recordings(noise)).verdict == "inconclusive"


def test_a_file_as_a_spreadsheet_saves_it_reads_like_a_clean_one(tmp_path):
    frame = simulate(sequence.LAYOUT, noise=1, repeats=3)
    clean = read_recordings(save(frame, tmp_path), sequence.LAYOUT)
    missed = frame.head(1).assign(trial=999, activity=np.nan)
    messy = pd.concat([frame, missed]).sample(frac=1, random_state=0).assign(notes="ok")
    options = {"sep": ";", "decimal": ",", "encoding": "utf-8-sig"}
    files = save(messy.rename(columns=str.title), tmp_path, "messy.csv", **options)
    found = read_recordings(files, sequence.LAYOUT)
    assert found.encodings().halves == pytest.approx(clean.encodings().halves)
    assert found.means()[0, 0, 0] == pytest.approx(
        frame.query("neuron == 0 and first == 1 and second == 2").activity.mean()
    )


def test_a_repeated_item_is_named_in_a_task_that_has_none(tmp_path):
    frame = simulate(sequence.LAYOUT)
    repeat = frame.head(1).assign(trial=999, second=1)
    with pytest.raises(InputError, match=r"row 302 .* never shows one item twice"):
        read_recordings(save(pd.concat([frame, repeat]), tmp_path), sequence.LAYOUT)


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda f: f.rename(columns={"second": "secnd"}), "no column 'second'.*'secnd'"),
        (lambda f: f.assign(first=f["first"] - 1), "row 2 .* 'first' holds '0'.* from 1 to 6"),
        (lambda f: f.replace({"second": {3: "left"}}), "'second' holds 'left'"),
        (
            lambda f: f.query("not (neuron == 3 and first == 2 and second == 5)"),
            "neuron '3' has no trials with first = 2, second = 5",
        ),
        (lambda f: f.iloc[1:], "neuron '0' has 1 trial with first = 1, second = 2"),
        (lambda f: f.assign(trial=1), "same neuron in that trial"),
        (lambda f: f.assign(activity=np.nan), "'activity' .* is empty"),
        (lambda f: f.assign(activity="high"), "not a plain number"),
        (lambda f: f.query("neuron < 3"), "has 3 neurons.* at least 4"),
    ],
)
def test_a_fault_is_named(tmp_path, spoil, message):
    with pytest.raises(InputError, match=message):
        sequence.recordings(save(spoil(simulate(sequence.LAYOUT)), tmp_path))


def test_two_files_for_one_task_are_refused(tmp_path):
    with pytest.raises(InputError, match="Keep just one"):
        read_recordings([tmp_path / "a.csv", tmp_path / "a.xlsx"], sequence.LAYOUT)


def over_time(gains):
    frame = simulate(image.LAYOUT, repeats=1).replace({"neuron": {n: f"${n}^$" for n in range(5)}})
    steps = [frame.assign(time=t / 10, activity=frame.activity * g) for t, g in enumerate(gains)]
    return pd.concat(steps)


@pytest.mark.slow
def test_recorded_time_courses_are_the_means_by_image(tmp_path):
    frame = over_time([0, 1, 2])
    tables = image.recordings(save(frame, tmp_path))
    row = tables["recorded_courses"].query("place == 'second' and image == 3").iloc[-1]
    rows = frame[(frame.neuron == row.neuron) & (frame.second == 3) & (frame.time == row.time)]
    assert row.activity == pytest.approx(rows.activity.mean())

    figure = Figure()
    fig5h(figure.subfigures(), tables)
    figure.draw_without_rendering()  # the names would break Matplotlib's maths parser
    assert [len(axes.lines) for axes in figure.axes] == [4] * 6


def test_times_that_are_not_binned_are_refused(tmp_path):
    frame = over_time([1, 2])
    with pytest.raises(InputError, match=r"no trials with .* time = "):
        read_recordings(save(frame.assign(time=range(len(frame))), tmp_path), image.LAYOUT)


def test_recordings_join_the_models_in_the_panels(tmp_path):
    tables = sequence.recordings(save(simulate(sequence.LAYOUT, 0.5), tmp_path))
    labels = {"condition": "a", "seed": 0, "code": "monkey", "sampling": "without replacement"}
    figure = Figure()
    fig5e(figure.subfigures(), tables | {"tuning": tables["recorded_tuning"].assign(**labels)})
    assert len(figure.axes[1].lines[0].get_xdata()) == 5

    axes = Figure().subplots()
    correlations(axes, {}, tables["recorded"])
    assert axes.lines[-1].get_ydata() == pytest.approx(tables["recorded"].correlation)


def deposit(correlation, neurons=400, ranks=3, splits=3, noise=1.0):
    """Made-up weights in Xie et al.'s layout. A half's noise is shared between the first two ranks.

    That is what regression does to sequences that never repeat a location.
    """
    random = np.random.default_rng(0)
    first, other, third = random.normal(size=(3, neurons, 6))
    second = correlation * first + np.sqrt(1 - correlation**2) * other
    weights = np.hstack([2 * first, second, third][:ranks])
    errors = noise * np.tile(random.normal(size=(neurons, 6, 2, splits)), (1, ranks, 1, 1))
    halves = weights[..., None, None] + errors
    return {"weights_pool": halves[..., 0].mean(axis=2), "weights_pool0": halves}


def save_mat(folder, name, variables):
    savemat(folder / name, variables)
    return [folder / name]


@pytest.mark.parametrize(("truth", "verdict"), [(0.3, "holds"), (0.0, "inconclusive")])
def test_the_deposit_s_halves_remove_the_correlation_that_noise_adds(tmp_path, truth, verdict):
    files = save_mat(tmp_path, "M1_len3.mat", deposit(truth))
    files += save_mat(
        tmp_path, "M2_len2.mat", {"weights_pool": deposit(0, ranks=2)["weights_pool"]}
    )
    tables = sequence.recordings(files)
    first, second = tables["recorded"].itertuples()
    assert first.low < truth < first.high < first.low + 0.2
    # The second monkey has no halves, and noise alone correlates its weights.
    assert np.isnan(second.correlation)
    assert second.plain_correlation == pytest.approx(0.5 / np.sqrt(4.5 * 1.5), abs=0.05)
    assert xie_recordings(tables).verdict == verdict
    assert tables["recorded_tuning"].recording.value_counts().tolist() == [400, 400]


def test_the_deposit_s_first_rank_comes_first_and_neurons_with_gaps_are_dropped(tmp_path):
    stored = deposit(1.0, neurons=6, splits=1, noise=0)
    stored["weights_pool0"][2, 7, 1] = stored["weights_pool"][3, 17] = np.nan  # the last is unused
    tables = sequence.recordings(save_mat(tmp_path, "M1_len3.mat", stored))
    row, neurons = tables["recorded"].iloc[0], tables["recorded_tuning"]
    assert (row.correlation, row.size_ratio, row.neurons) == pytest.approx((1, 2, 5))
    assert neurons.neuron.tolist() == list("12456")
    assert neurons.second_tuning[0] == pytest.approx(stored["weights_pool"][0, 6:12].std())


@pytest.mark.parametrize(
    ("stored", "message"),
    [
        ({"weights": np.ones((9, 18))}, "no array 'weights_pool'"),
        ({"weights_pool": np.ones((18, 9))}, r"it is \(18, 9\)"),
        ({"weights_pool": "text"}, "must be neurons x"),
        ({"weights_pool": np.full((9, 12), np.nan)}, "have all their weights"),
        ({"weights_pool": np.ones((9, 12)), "weights_pool0": np.ones((9, 12, 5, 2))}, "2 halves"),
    ],
)
def test_a_deposit_in_another_layout_is_refused(tmp_path, stored, message):
    with pytest.raises(InputError, match=message):
        sequence.recordings(save_mat(tmp_path, "M1_len3.mat", stored))


def test_a_damaged_deposit_is_refused(tmp_path):
    (path,) = save_mat(tmp_path, "M1_len3.mat", deposit(0, neurons=9))
    path.write_bytes(path.read_bytes()[:900])
    with pytest.raises(InputError, match="M1_len3"):
        sequence.recordings([path])
