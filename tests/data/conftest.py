"""One small recording, and the files in which labs would store it."""

from datetime import UTC, datetime
from pathlib import Path
from types import SimpleNamespace

import h5py
import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import neuropriors


@pytest.fixture
def read(tmp_path, monkeypatch):
    """`load`, of the variables a and b, in an empty folder."""
    monkeypatch.chdir(tmp_path)
    return lambda trials, *rest, **options: neuropriors.load(trials, ["a", "b"], *rest, **options)


@pytest.fixture(scope="session")
def lab():
    """24 trials of 4 neurons in 5 bins of 0.1 s, and writers of each format."""
    rng = np.random.default_rng(0)
    trials = pd.DataFrame(rng.permutation([(0, 0), (0, 1), (1, 0), (1, 1)] * 6), columns=["a", "b"])
    trials["onset"] = 10.1 + 2.2 * np.arange(24)
    binned = rng.poisson(2, (24, 4, 5))
    areas = ["V1", "V1", "M2", "CA1"]
    frames = np.zeros((700, 4))  # the bins as one long recording
    frames[101 + 22 * np.arange(24)[:, None] + np.arange(5)] = binned.swapaxes(1, 2)

    def check(recording, neurons=slice(None), scale=1, by=None):
        """That a recording holds these neurons' counts from 0.1 to 0.4 s, and `by` their areas."""
        assert_allclose(scale * recording.activity, binned[:, neurons, 1:4].sum(axis=2), atol=1e-5)
        assert_array_equal(recording.samples[["a", "b"]], trials[["a", "b"]])
        if by is not None:
            assert recording.labels(by).iloc[:, 0].tolist() == np.array(areas)[neurons].tolist()
        return recording

    return SimpleNamespace(
        check=check,
        frames=frames,
        trials=trials,
        binned=binned,
        trains=spike_times(binned, trials["onset"], 0.1),
        areas=areas,
        spike_times=spike_times,
        nwb=write_nwb,
        phy=write_phy,
        matlab=write_matlab_7_3,
    )


def spike_times(binned, onsets, width):
    """Each spike at the very start of its bin, where rounding could move it into the one before."""
    starts = (np.asarray(onsets)[:, None] + width * np.arange(binned.shape[2])).round(6)
    return [starts.ravel().repeat(binned[:, at].ravel()) for at in range(binned.shape[1])]


def write_nwb(path, trials, trains=(), areas=(), then=None, **units):
    from pynwb import NWBHDF5IO, NWBFile

    nwb = NWBFile("made up", "test", datetime(2020, 1, 1, tzinfo=UTC))
    if trials is not None:
        for name in trials:
            nwb.add_trial_column(name, name)
        for row in trials.to_dict("records"):
            nwb.add_trial(start_time=row["onset"], stop_time=row["onset"] + 1, tags=["x"], **row)
    group = nwb.create_electrode_group("shank", "shank", "brain", nwb.create_device("probe"))
    for area in reversed(areas):
        nwb.add_electrode(group=group, location=str(area))
    for name in units.keys() - {"obs_intervals"}:
        nwb.add_unit_column(name, name)
    for at, train in enumerate(trains):
        own = {name: values[at] for name, values in units.items()}
        nwb.add_unit(id=100 + at, spike_times=train, electrodes=[len(areas) - 1 - at], **own)
    if then:
        then(nwb)
    with NWBHDF5IO(path, "w") as file:
        file.write(nwb)
    return path


def write_phy(folder, trains, **labels):
    folder = Path(folder)
    folder.mkdir(parents=True)
    ids = 3 * np.arange(len(trains))
    times, clusters = np.concatenate(trains), ids.repeat(list(map(len, trains)))
    order = np.argsort(times)
    np.save(folder / "spike_times.npy", (30_000 * times[order, None]).round().astype(np.uint64))
    np.save(folder / "spike_clusters.npy", clusters[order].astype(np.int32))
    (folder / "params.py").write_text(
        "open('ran', 'w')\nn_channels_dat = 385\nsample_rate = 30000.\n"
    )
    for name, values in labels.items():
        table = pd.DataFrame({"cluster_id": ids, name: values}).dropna()
        table[::-1].to_csv(folder / f"cluster_{name}.tsv", sep="\t", index=False)
    return folder


def write_matlab_7_3(path, variables):
    """HDF5 after a header of 512 bytes, with axes reversed and a cell's contents by reference."""

    def store(group, name, value):
        if isinstance(value, np.ndarray) and value.dtype.names:  # a struct array
            node, kind = group.create_group(name), "struct"
            for field in value.dtype.names:
                del store(node, field, value[field].astype(object)).attrs["MATLAB_class"]
        elif isinstance(value, dict):
            node, kind = group.create_group(name), "struct"
            for field, each in value.items():
                store(node, field, each)
        elif isinstance(value, list) or getattr(value, "dtype", None) == object:  # noqa: E721
            cells = group.file.require_group("#refs#")
            columns = [value] if isinstance(value, list) else np.atleast_2d(value).T
            data = [[store(cells, str(len(cells)), each).ref for each in own] for own in columns]
            node, kind = group.create_dataset(name, data=data, dtype=h5py.ref_dtype), "cell"
        elif isinstance(value, str):
            node, kind = (
                group.create_dataset(name, data=np.uint16([[ord(c)] for c in value])),
                "char",
            )
        else:
            data = np.atleast_2d(value).T
            node = group.create_dataset(name, data=data, compression="gzip")
            kind = "double" if data.dtype == float else data.dtype.name
        node.attrs["MATLAB_class"] = np.bytes_(kind)
        return node

    with h5py.File(path, "w", userblock_size=512) as file:
        for name, value in variables.items():
            store(file, name, value)
    with Path(path).open("r+b") as file:
        file.write(b"MATLAB 7.3 MAT-file".ljust(124) + b"\x00\x02IM")
    return path
