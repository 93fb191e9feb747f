"""The folders that Kilosort, Phy and Suite2p write, and IBL's ALF files."""

import re
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pandas as pd

from neuropriors.arrays import Array
from neuropriors.errors import InputError
from neuropriors.io.array_files import open_arrays
from neuropriors.io.faults import explained
from neuropriors.io.formats import read_table
from neuropriors.io.signals import NOT_A_CELL, Spikes, Traces

Batches = Iterator[tuple[Array, Array]]

BATCH = 10**6  # spikes
NEUROPIL = 0.7  # Suite2p's default coefficient


def read_spikes(folder: Path) -> Spikes:
    """The sorted spikes in a folder, with what it says of each cluster."""
    if (folder / "spike_times.npy").exists():
        return _phy(folder)
    if _alf_file(folder, "spikes.times"):
        return _alf(folder)
    if not folder.is_dir():
        raise InputError(f"There is no folder {folder}.")
    inside = [
        file.parent
        for name in ("spike_times", "spikes.times")
        for file in folder.rglob(f"*{name}*.npy")
    ]
    raise InputError(
        f"{folder} holds neither spike_times.npy (Kilosort, Phy) nor spikes.times.npy (ALF)."
        + f" Name the folders inside it that do: {', '.join(map(str, sorted(set(inside))))}."
        * bool(inside)
    )


def read_suite2p(folder: Path, key: str, frame_length: float) -> Traces:
    """The traces of a plane, or of all planes combined. The frame rate is pickled, so is given."""
    planes = [file.parent for file in sorted(folder.glob("*/iscell.npy"))]
    if not (folder / "iscell.npy").exists():
        planes = [plane for plane in planes if plane.name == "combined"] or planes
        if len(planes) != 1:
            raise InputError(
                f"{folder} is no Suite2p plane, as it has no iscell.npy. "
                f"Name one or more that are: {', '.join(map(str, planes)) or 'it holds none'}."
            )
        folder = planes[0]
    file = open_arrays(folder)
    traces = file.read(used := file.find(key or ("F" if "F" in file.entries else "spks")))
    is_cell = file.read("iscell").reshape(file.entries["iscell"].shape[0], -1)[:, 0] > 0
    if traces.ndim != 2 or len(traces) != len(is_cell):
        raise InputError(
            f"{file.describe(used)} has shape {traces.shape}, and iscell.npy {len(is_cell):,} rows."
        )
    if not key and used == "F" and "Fneu" in file.entries:
        with explained(folder, "Suite2p's output"):
            traces, used = traces - NEUROPIL * file.read("Fneu"), f"F - {NEUROPIL} Fneu"
    return Traces(
        name=str(folder),
        neurons=pd.DataFrame(index=range(len(traces))),
        quality=np.where(is_cell, "cell", NOT_A_CELL).tolist(),
        notes=(f"The activity is {used} in {folder}.",) * (not key),
        times=frame_length * np.arange(traces.shape[1]),
        frames=traces.T,
    )


def in_batches(times: Array, clusters: Array, rate: float = 1) -> tuple[Array, Batches]:
    """The clusters that have spikes; and batches of their positions and of seconds."""
    parts = [slice(start, start + BATCH) for start in range(0, len(times), BATCH)]
    ids = pd.Index(np.unique(np.concatenate([pd.unique(clusters[part]) for part in parts])))
    return ids.to_numpy(int), (
        (ids.get_indexer(clusters[part]), times[part] / np.float64(rate)) for part in parts
    )


def _phy(folder: Path) -> Spikes:
    # Merges and splits change spike_clusters.npy, which Kilosort 1 does not write.
    is_curated = (folder / "spike_clusters.npy").exists()
    clusters = folder / f"spike_{'clusters' if is_curated else 'templates'}.npy"
    ids, batches = _spikes(folder / "spike_times.npy", clusters, _sample_rate(folder))
    columns: dict[str, pd.Series] = {}
    # cluster_info.tsv repeats the others as they were when Phy last saved it, so they overrule it.
    for path in sorted(
        folder.glob("cluster_*.[tc]sv"), key=lambda path: (path.stem != "cluster_info", path)
    ):
        with explained(path, "a table of clusters"):
            table = pd.read_csv(path, sep=None, engine="python", index_col=0, dtype=str)
            table = table.set_axis(table.index.astype(int))
            # Kilosort's own cluster_group.tsv is a copy of cluster_KSLabel.tsv, header and all.
            columns.update(table.reindex(ids).items())
    neurons = pd.DataFrame(columns, index=ids)
    quality = None
    for name in "group", "KSLabel", "quality":
        if name in neurons and neurons[name].notna().any():
            quality = neurons[name].fillna("unsorted").str.strip().tolist()
            break
    return Spikes(name=str(folder), neurons=neurons, quality=quality, batches=batches)


def _sample_rate(folder: Path) -> float:
    """Read from the text of params.py, which is never run."""
    with explained(path := folder / "params.py", "Phy's settings"):
        text = path.read_text(encoding="latin-1") if path.exists() else ""
    rates = re.findall(
        r"^sample_rate *= *(\d+\.?\d*(?:[eE]\+?\d+)?)\s*(?:#.*)?$", text, re.MULTILINE
    )
    if not (rates and float(rates[-1])):
        raise InputError(
            f"{path} gives no sample rate as a plain number, and spike_times.npy is in samples. "
            "Add a line such as: sample_rate = 30000"
        )
    return float(rates[-1])


def _alf(folder: Path) -> Spikes:
    times, clusters = (
        _alf_file(folder, f"spikes.{name}") or folder / f"spikes.{name}.npy"
        for name in ("times", "clusters")
    )
    ids, batches = _spikes(times, clusters, 1)
    # A cluster's number is its row in each `clusters` file, and likewise for channels.
    neurons, channels = _alf_object(folder, "clusters"), _alf_object(folder, "channels")
    if metrics := _alf_file(folder, "clusters.metrics", "pqt") or _alf_file(
        folder, "clusters.metrics", "csv"
    ):
        table = read_table(metrics, ["cluster_id"]).cells.reset_index(drop=True)
        neurons = neurons.join(table.drop(columns=neurons.columns, errors="ignore"), how="outer")
    if "channels" in neurons:
        neurons = neurons.join(
            channels.drop(columns=neurons.columns, errors="ignore"), on="channels"
        )
    neurons, quality = neurons.reindex(ids), None
    if "label" in neurons:  # the share of IBL's quality tests that a cluster passes
        quality = np.where(
            pd.to_numeric(neurons["label"], errors="coerce") == 1, "good", "failed"
        ).tolist()
    elif "ks2_label" in neurons:
        quality = neurons["ks2_label"].fillna("unsorted").tolist()
    return Spikes(name=str(folder), neurons=neurons, quality=quality, batches=batches)


def _alf_file(folder: Path, name: str, suffix: str = "npy") -> Path | None:
    """The file called [_namespace_]object.attribute[.extra].suffix, if there is just one."""
    pattern = re.compile(rf"(_[^_]+_)?{re.escape(name)}(\.[^.]+)*\.{suffix}")
    files = sorted(path for path in folder.glob(f"*.{suffix}") if pattern.fullmatch(path.name))
    if len(files) > 1:
        raise InputError(f"{files[0]} and {files[1].name} could both be {name}. Keep one.")
    return files[0] if files else None


def _alf_object(folder: Path, name: str) -> pd.DataFrame:
    """The attributes of an ALF object that have one plain value a row."""
    columns = {}
    for path in sorted(folder.glob(f"{name}.*.npy")):
        if (file := open_arrays(path)).entries[""].is_vector:
            columns[path.name.split(".")[1]] = pd.Series(file.read("").ravel())
    return pd.DataFrame(columns)


def _spikes(times_file: Path, clusters_file: Path, rate: float) -> tuple[Array, Batches]:
    times, clusters = (
        np.asarray(open_arrays(path).read("")).ravel() for path in (times_file, clusters_file)
    )
    is_numbers = times.dtype.kind in "iuf" and clusters.dtype.kind in "iuf"
    if len(times) != len(clusters) or not (len(times) and is_numbers):
        raise InputError(
            f"{times_file} and {clusters_file.name} must hold a number for each spike, "
            f"and hold {len(times):,} and {len(clusters):,} values."
        )
    return in_batches(times, clusters, rate)
