from importlib import import_module

import numpy as np
import pytest

from neuropriors.errors import InputError
from neuropriors.replication.core.runs import Shard
from neuropriors.replication.experiments.feedforward.counts import read_counts

LEVELS = {"what": 2, "where": 3}


def saved(folder, text):
    (folder / "counts.csv").write_text(text, "utf-8")
    return folder / "counts.csv"


@pytest.mark.parametrize(
    "text",
    [
        "what,where,count\n1,3,5\n2,1,7\n",
        "\ufeffCount;Where;What;note\r\n7;1;2;a\r\n2;3;1;b\r\n3;3;1;\r\n0;2;2;\r\n",
    ],
)
def test_counts_fall_on_their_points(tmp_path, text):
    assert read_counts(saved(tmp_path, text), LEVELS).tolist() == [0, 0, 5, 7, 0, 0]


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ("0,1,1\n2,2,1", "'what' holds '0'. It must be a whole number from 1 to 2"),
        ("1,1,1\n2,4,1", "row 3 .* 'where' holds '4'"),
        ("1,1,0.5\n2,2,1", "'count' holds '0.5'"),
        ("1,1,-1\n2,2,1", "'count' holds '-1'"),
        ("1,1,\n2,2,1", "'count' holds ''"),
        ("1,1,1\n1,2,1\n2,2,0", "'what' needs two levels"),
        ("1,1,60000\n2,2,60000", "sum to over 100,000"),
    ],
)
def test_a_bad_table_is_named(tmp_path, rows, message):
    with pytest.raises(InputError, match=message):
        read_counts(saved(tmp_path, f"what,where,count\n{rows}\n"), LEVELS)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("experiment", "header", "analysis"),
    [
        ("what-where", "what,where", "scores"),
        ("source-autoencoder", "source_1,source_2,source_3", "sweep"),
    ],
)
def test_a_shipped_distribution_has_the_same_dependence_when_supplied(
    tmp_path, settings_of, experiment, header, analysis
):
    package = f"neuropriors.replication.experiments.feedforward.{experiment.replace('-', '_')}"
    files = ("data", "supplied", "train", "measure")
    usual, supplied, train, measure = (import_module(f"{package}.{name}") for name in files)
    settings = settings_of(experiment, "smoke")
    data = usual.make(settings.data)
    levels = [np.unique(source, return_inverse=True)[1] + 1 for source in data["sources"].T]
    path = tmp_path / "counts.csv"
    rows = np.column_stack([*levels, data["counts"][1]])[::-1]
    np.savetxt(path, rows, "%d", ",", header=f"{header},count", comments="")

    data = supplied.make(settings.data.model_copy(update={"counts": path}))
    np.testing.assert_array_equal(data["counts"][-1], data["counts"][1])
    runs = train.train(settings.groups()["sweep"], data, Shard("sweep", range(1)))
    scores = getattr(measure, analysis)(settings.measure, data, runs)["scores"]
    assert scores.manipulation.iloc[-1] == "supplied"
    assert scores.multiinformation.iloc[-1] == scores.multiinformation.iloc[1] > 0
