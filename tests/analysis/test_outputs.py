import json
import warnings

import numpy as np
import pandas as pd
import pytest
from matplotlib.figure import Figure

from neuropriors import load, measure
from neuropriors.errors import InputError
from neuropriors.plotting import theme

XY, PURE = ["x", "y"], [(1, 0), (0, -1)]


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


@pytest.mark.slow
def test_a_folder_holds_the_latest_record_and_all_that_is_the_users(record, tmp_path):
    trials, counts = record("full", PURE, 8)
    steps = {"bin_width": 1, "window": (0, 2), "step": 1, "axes": ["trials", "neurons", "time"]}
    (tmp_path / "notes.txt").write_text("mine")
    measure(trials, XY, np.dstack([counts, counts[:, ::-1]]), out=tmp_path, **steps)
    (tmp_path / "windows.csv").write_text("edited")
    found = measure(trials, XY, counts, by=["*V1*"] * 16, examples=["3"], out=tmp_path, seed=4)
    files = contents(tmp_path)
    assert (files["notes.txt"], files["windows.csv"]) == (b"mine", b"edited")
    assert "windows.png" not in files
    assert json.loads(files["result.json"]) == found.to_dict()
    assert found.provenance["seed"] == 4 and found.provenance["options"]["variables"] == XY
    for text in f"{found.interval[0]:.2f}", "16 neurons", "Dorrell", r"\*V1\*":
        assert text in files["methods.md"].decode()
    assert b">a: neuron 3<" in files["modularity.svg"]

    (tmp_path / "methods.md").write_text("my own words")
    files = contents(tmp_path)
    with pytest.raises(InputError, match=r"methods\.md"):
        measure(trials, XY, counts, out=tmp_path)
    assert contents(tmp_path) == files


@pytest.mark.parametrize("name", ["neurons.csv", "result.json", "modularity.pdf"])
def test_a_users_file_is_never_replaced(record, tmp_path, name):
    trials, counts = record("full", PURE, 2)
    (tmp_path / name).write_text("mine")
    with pytest.raises(InputError, match="would overwrite"):
        measure(trials, XY, counts, out=tmp_path)
    assert contents(tmp_path) == {name: b"mine"}


@pytest.mark.slow
def test_each_panel_draws_on_the_users_axes(record):
    trials, counts = record("triangle", PURE, 8)
    found, figure = measure(trials, XY, counts), Figure()
    scores, variances, curve, weights = figure.subplots(1, 4)
    assert found.plot(ax=scores) is found.plot_variances(ax=variances) is figure
    assert found.plot_tuning("0", ax=curve) is found.plot_theory(ax=weights) is figure
    drawn = {line.get_label(): line.get_xdata()[0] for line in scores.lines}
    assert list(drawn.values()) == [found.reference["rotated"], found.score]
    table = found.neuron_table()
    assert variances.lines[-1].get_xdata() == pytest.approx(100 * table["variance_x"])
    assert curve.lines[-1].get_ydata() == pytest.approx([2, 11 / 3, 16 / 3, 7], abs=1)
    assert len(figure.axes) == 4


@pytest.mark.slow
def test_a_rate_map_peaks_at_the_place_field_and_its_text_stays_text(tmp_path):
    rng = np.random.default_rng(0)
    path = pd.DataFrame(rng.random((3000, 3)), columns=["x", "$y$", "heading"])
    rate = 1 + 9 * np.exp(-((path.x - 0.8) ** 2 + (path["$y$"] - 0.3) ** 2) / 0.05)
    variables = {"place": ["x", "$y$"], "heading": "heading"}
    counts = rng.poisson(rate.to_numpy()[:, None], (3000, 2))
    figure = load(path, variables, counts, circular={"heading": 1}).measure().plot_tuning("1")
    rates = figure.axes[0].collections[0].get_array()
    assert np.divide(np.unravel_index(rates.argmax(), rates.shape), 39) == pytest.approx(
        (0.3, 0.8), abs=0.06
    )
    figure.savefig(tmp_path / "map.svg")
    assert ">$y$<" in (tmp_path / "map.svg").read_text(encoding="utf-8")


def test_letters_that_no_font_has_get_one_warning(tmp_path):
    theme._warn_of_boxes.cache_clear()
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        for suffix in "png", "svg":
            path = tmp_path / f"figure.{suffix}"
            theme.user_axes(lambda axes: axes.set_title("\U00013000\U00017000"), path, None)
    assert len(caught) == (theme._family_with("\U00017000") is None)
