import json
import subprocess
import tracemalloc

import matplotlib
import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
import sklearn
from PIL import Image
from PIL.PngImagePlugin import PngInfo

from neuropriors.errors import InputError
from neuropriors.replication.core.runs import Run
from neuropriors.replication.pipeline import catalogue, storage, stored
from neuropriors.replication.pipeline.stages.experiment import blank_if_failed
from neuropriors.replication.pipeline.stored import replacing

RECORD = stored.record({"stage": "test"})


def test_runs_come_back_in_one_order_however_they_were_sharded(tmp_path):
    for seed in (1, 0):
        runs = [Run(name, seed, {"a/b": np.full(2, seed)}, name == "y") for name in ("z", "y")]
        storage.write_runs(tmp_path / f"{seed}.npz", runs, RECORD)
    runs = storage.read_runs([tmp_path / "1.npz", tmp_path / "0.npz"])
    assert [(run.condition, run.seed, run.failed, run.arrays["a/b"][0]) for run in runs] == [
        ("z", 0, False, 0),
        ("z", 1, False, 1),
        ("y", 0, True, 0),
        ("y", 1, True, 1),
    ]


def test_objects_are_never_pickled(tmp_path):
    with pytest.raises(ValueError, match="allow_pickle"):
        storage.write_arrays(tmp_path / "a.npz", {"a": np.array([{}])}, RECORD)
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
    storage.write_arrays(arrays, {"a": np.arange(99)}, RECORD)
    storage.write_parquet(table, pd.DataFrame({"a": range(99)}), RECORD)
    for path, read in ((arrays, storage.read_arrays), (table, storage.read_parquet)):
        path.write_bytes(path.read_bytes()[: int(kept * path.stat().st_size)])
        with pytest.raises(InputError, match=f"{path.name} is damaged.*neuropriors run"):
            read(path)


@pytest.mark.slow
def test_no_flipped_bit_in_a_page_changes_a_table_unnoticed(tmp_path):
    path, rng = tmp_path / "t.parquet", np.random.default_rng(0)
    frame = pd.DataFrame({"a": rng.normal(size=500), "b": rng.integers(9, size=500)})
    storage.write_parquet(path, frame, RECORD)
    whole, refused = path.read_bytes(), 0
    pages_end = len(whole) - 8 - int.from_bytes(whole[-8:-4], "little")
    for place in rng.integers(4, pages_end, 100):
        damaged = bytearray(whole)
        damaged[place] ^= 1 << rng.integers(8)
        path.write_bytes(damaged)
        try:
            pd.testing.assert_frame_equal(storage.read_parquet(path), frame, check_exact=True)
        except InputError:
            refused += 1
            with pytest.raises(InputError, match="damaged"):
                stored.provenance(path)
    assert refused > 90


def test_a_table_without_checksums_opens(tmp_path):
    table = pa.table({"a": [1, 2]}, metadata={stored.KEY: RECORD})
    pq.write_table(table, tmp_path / "t.parquet", write_page_checksum=False)
    assert storage.read_parquet(tmp_path / "t.parquet").a.tolist() == [1, 2]


def test_measuring_qlae_never_loads_its_weights(tmp_path):
    path, weights = tmp_path / "shard.npz", np.zeros(10**6)
    storage.write_runs(path, [Run("a", 0, {"weights": weights, "error": np.ones(1)})], RECORD)
    tracemalloc.start()
    for analysis in catalogue.manifest("qlae").analyses.values():
        assert list(storage.read_runs([path], analysis.skips)[0].arrays) == ["error"]
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < weights.nbytes / 2


def test_a_truncated_picture_is_named(tmp_path):
    path, text = tmp_path / "a.png", PngInfo()
    text.add_text(stored.KEY, RECORD)
    Image.new("RGB", (9, 9)).save(path, pnginfo=text)
    assert stored.provenance(path)["spec"] == {"stage": "test"}
    path.write_bytes(path.read_bytes()[:-20])
    with pytest.raises(InputError, match=r"a\.png is damaged"):
        stored.provenance(path)


def test_provenance_has_every_version_that_went_into_an_output():
    old = {"libraries": {"numpy": "1.0", "torch": "0.1"}, "commit": "abc"}
    model = json.loads(stored.record({}, [old]))
    table = json.loads(stored.record({}, [model]))
    assert table["libraries"]["scikit-learn"] == sklearn.__version__
    assert table["libraries"]["matplotlib"] == matplotlib.__version__
    assert table["versions"]["numpy"] == ["1.0", np.__version__]
    assert "0.1" in table["versions"]["torch"] and "abc" in table["versions"]["neuropriors"]


def test_an_output_names_its_commit_only_in_a_checkout(tmp_path):
    commit = stored.commit.__wrapped__
    assert commit(tmp_path) is None
    (tmp_path / "code.py").touch()
    git = ["git", "-C", tmp_path, "-c", "user.name=test", "-c", "user.email=test@example.org"]
    for words in (["init"], ["add", "."], ["commit", "-m", "Start"]):
        subprocess.run([*git, *words], check=True, capture_output=True)
    head = subprocess.check_output([*git, "rev-parse", "--short", "HEAD"], text=True).strip()
    assert commit(tmp_path) == head
    (tmp_path / "code.py").write_text("edited")
    assert commit(tmp_path) == f"{head}-dirty"


def test_an_analysis_sees_no_number_of_a_run_that_diverged():
    arrays = {"weights": np.ones(2, np.float32), "steps": np.arange(2)}
    kept, lost = (blank_if_failed(Run("a", 0, arrays, failed)).arrays for failed in (False, True))
    assert np.isnan(lost["weights"]).all() and lost["steps"].tolist() == [0, 1]
    assert kept["weights"].tolist() == [1, 1]
