"""One small recording, and the files in which labs would store it."""

from datetime import UTC, datetime
from pathlib import Path
from types import SimpleNamespace

import h5py
import numpy as np
import pandas as pd
import pytest

import neuropriors
from neuropriors.analysis import measure as api


class Read(Exception):
    """Carries what `measure` has read out of it, before it scores."""


@pytest.fixture
def read(tmp_path, monkeypatch):
    """`measure`'s arguments in, and all that it loads from them out, in an empty folder."""
    monkeypatch.chdir(tmp_path)
    load = api.load

    def stop(*arguments):
        raise Read(load(*arguments))

    def read(trials, *arguments, **options):
        with monkeypatch.context() as patch, pytest.raises(Read) as caught:
            patch.setattr(api, "load", stop)
            neuropriors.measure(trials, ["a", "b"], *arguments, **options)
        return caught.value.args[0]

    return read


@pytest.fixture(scope="session")
def lab():
    """24 trials of 4 neurons in 5 bins of 0.1 s, and writers of each format."""
    rng = np.random.default_rng(0)
    trials = pd.DataFrame(rng.permutation([(0, 0), (0, 1), (1, 0), (1, 1)] * 6), columns=["a", "b"])
    trials["onset"] = 10.1 + 2.2 * np.arange(24)
    binned = rng.poisson(2, (24, 4, 5))
    return SimpleNamespace(
        trials=trials,
        binned=binned,
        trains=spike_times(binned, trials["onset"], 0.1),
        areas=["V1", "V1", "M2", "CA1"],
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
        if isinstance(value, dict):
            node, kind = group.create_group(name), "struct"
            for field, each in value.items():
                store(node, field, each)
        elif isinstance(value, list):
            cells = group.file.require_group("#refs#")
            data = [[store(cells, str(len(cells)), each).ref for each in value]]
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
