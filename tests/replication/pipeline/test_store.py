import numpy as np
import pandas as pd
import pytest

from neuropriors.errors import InputError
from neuropriors.replication.core.runs import Run
from neuropriors.replication.pipeline import npz, parquet, stored
from neuropriors.replication.pipeline.stored import replacing

RECORD = stored.record({"stage": "test"})


def test_runs_come_back_in_one_order_however_they_were_sharded(tmp_path):
    for seed in (1, 0):
        runs = [Run(name, seed, {"a/b": np.full(2, seed)}, name == "y") for name in ("z", "y")]
        npz.write_runs(tmp_path / f"{seed}.npz", runs, RECORD)
    runs = npz.read_runs([tmp_path / "1.npz", tmp_path / "0.npz"])
    assert [(run.condition, run.seed, run.failed, run.arrays["a/b"][0]) for run in runs] == [
        ("z", 0, False, 0),
        ("z", 1, False, 1),
        ("y", 0, True, 0),
        ("y", 1, True, 1),
    ]


def test_objects_are_never_pickled(tmp_path):
    with pytest.raises(ValueError, match="allow_pickle"):
        npz.write_arrays(tmp_path / "a.npz", {"a": np.array([{}])}, RECORD)
    assert list(tmp_path.iterdir()) == []


def test_a_failed_write_leaves_the_earlier_file_whole(tmp_path):
    path = tmp_path / "output"
    path.write_text("earlier")
    with pytest.raises(OSError, match="full"), replacing(path) as file:
        file.write(b"half")
        raise OSError("full")
    assert [file.read_text() for file in tmp_path.iterdir()] == ["earlier"]


@pytest.mark.parametrize("kept", [0, 0.01, 0.5, 0.99])
def test_readers_name_a_truncated_file(tmp_path, kept):
    arrays, table = tmp_path / "a.npz", tmp_path / "t.parquet"
    npz.write_arrays(arrays, {"a": np.arange(99)}, RECORD)
    parquet.write_parquet(table, pd.DataFrame({"a": range(99)}), RECORD)
    for path, read in ((arrays, npz.read_arrays), (table, parquet.read_parquet)):
        path.write_bytes(path.read_bytes()[: int(kept * path.stat().st_size)])
        with pytest.raises(InputError, match=f"{path.name} is damaged.*neuropriors run"):
            read(path)
