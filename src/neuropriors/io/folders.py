"""The folders that Kilosort, Phy and Suite2p write, and IBL's ALF files."""

import re
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd

from neuropriors.arrays import Array
from neuropriors.errors import InputError, reading
from neuropriors.io.array_files import ArrayFile, latest_files, open_arrays
from neuropriors.io.formats import read_table
from neuropriors.io.signals import MERGED, NOT_A_CELL, Spikes, Traces, from_events

NEUROPIL = 0.7  # Suite2p's default coefficient
SORTERS = ("iblsorter", "pykilosort", "")  # the subfolders of a probe, in IBL's order of preference
# Steinmetz et al. (2019) advise using the clusters from 2 up.
PHY_ANNOTATIONS = {0: "noise", 1: "mua", 2: "good", 3: "good"}


def read_folder(folder: Path, key: str) -> Spikes | Traces:
    """The sorted spikes or the traces in a folder, with what it says of each neuron."""
    if not folder.is_dir():
        raise InputError(f"There is no folder {folder}.")
    if (folder / "spike_times.npy").exists():
        return _phy(folder)
    for sorter in SORTERS:
        if "spikes.times" in (files := _alf_files(folder / sorter)):
            return _alf(files)
    if (folder / "iscell.npy").exists() or any(folder.glob("*/iscell.npy")):
        return suite2p_traces(open_arrays(_plane(folder)), key)
    inside = {
        re.sub(r"([/\\](#.*#|iblsorter|pykilosort))+$", "", str(file.parent))
        for file in folder.rglob("*spike*times*.npy")
    }
    raise InputError(
        f"{folder} holds no spike_times.npy (Kilosort, Phy), spikes.times.npy (ALF) or iscell.npy "
        "(Suite2p)."
        + (f" Name the folders inside it that do: `spikes={sorted(inside)}`." if inside else "")
    )


def suite2p_traces(file: ArrayFile, key: str) -> Traces:
    """The traces in a plane's folder or in Fall.mat. Only there is the rate not pickled."""
    traces = file.read(used := file.find(key or ("F" if "F" in file.entries else "spks")))
    is_cell = np.atleast_2d(file.read("iscell").T)[0] > 0
    if traces.ndim != 2 or len(traces) != len(is_cell):
        raise InputError(
            f"{file.describe(used)} has shape {traces.shape}, and iscell {len(is_cell):,} rows."
        )
    quality = np.where(is_cell, "cell", NOT_A_CELL).astype(object)
    quality[_merged_regions(file.read("F") if "F" in file.entries else traces, is_cell)] = MERGED
    if not key and used == "F" and "Fneu" in file.entries:
        if file.entries["Fneu"].shape != traces.shape:
            raise InputError(f"In {file.path}, F and Fneu differ in shape.")
        traces, used = traces - NEUROPIL * file.read("Fneu"), f"F - {NEUROPIL} Fneu"
    return Traces(
        name=str(file.path),
        neurons=pd.DataFrame({"quality": quality}),
        notes=[] if key else [f"The activity is {used} in {file.path}."],
        frames=traces.T,
        rate=float(file.read("ops.fs").item()) if "ops.fs" in file.entries else None,
    )


def _plane(folder: Path) -> Path:
    """The folder itself, its one plane, or `combined` if that was curated as its planes were."""
    if (folder / "iscell.npy").exists():
        return folder
    found = sorted(folder.glob("*/iscell.npy"), key=lambda file: (len(str(file)), file))
    planes = [file.parent for file in found if file.parent.name != "combined"]
    choices = f"`activity={list(map(str, planes))}`"
    if len(planes) < len(found) and (folder / "combined/F.npy").exists():
        combined, *own = (
            np.atleast_2d(open_arrays(plane).read("iscell").T)[0]
            for plane in [folder / "combined", *planes]
        )
        if not own or np.array_equal(combined, np.concatenate(own)):
            return folder / "combined"
        raise InputError(
            f"In {folder}, the planes and 'combined' disagree on which regions are cells. Name "
            f"what you curated: {choices} or `activity={str(folder / 'combined')!r}`."
        )
    if len(planes) != 1:
        raise InputError(f"{folder} holds {len(planes)} planes. Name them: {choices}.")
    return planes[0]


def _merged_regions(traces: Array, is_cell: Array) -> list[int]:
    """Regions that were merged into a cell.

    Suite2p keeps them, and appends their mean. It records that only in a pickle, which could run
    code, so they are found as the regions whose traces add up to one of the last.
    """
    steps, found = np.diff(np.nan_to_num(traces[:, :2000]).astype(float)), []
    lengths = np.linalg.norm(steps, axis=1).clip(min=1e-300)
    for last in range(len(steps) - 1, 1, -1):
        likest = np.argsort(-(steps[:last] @ steps[last]) / lengths[:last])[:20]
        weights = np.linalg.lstsq(steps[likest].T, steps[last])[0]
        error = np.linalg.norm(weights @ steps[likest] - steps[last]) / lengths[last]
        parts = likest[weights > 1e-3]
        if error > 1e-3 or len(parts) < 2 or not np.isclose(weights.sum(), 1, atol=1e-3):
            break
        found += list(parts) if is_cell[last] else []
    return found


def _phy(folder: Path) -> Spikes:
    # Merges and splits change spike_clusters.npy, which Kilosort 1 does not write.
    is_curated = (folder / "spike_clusters.npy").exists()
    clusters = folder / f"spike_{'clusters' if is_curated else 'templates'}.npy"
    times = _vector(folder / "spike_times.npy")
    spikes = from_events(times, _vector(clusters), str(folder), _sample_rate(folder))
    columns: dict[str, pd.Series] = {}
    # cluster_info.tsv repeats the others as they were when Phy last saved it, so they overrule it.
    tables = sorted(folder.glob("cluster_*.[tc]sv"))
    for path in sorted(tables, key=lambda each: each.stem != "cluster_info"):
        if len(path.read_bytes().split(b"\n", 1)[-1].strip()):  # some have just a header
            columns.update(_cluster_table(path).reindex(spikes.neurons.index).items())
    neurons = pd.DataFrame(columns, index=spikes.neurons.index)
    # Phy labels only the clusters that were looked at. The others keep Kilosort's label.
    labels = neurons.filter(["group", "KSLabel", "quality"]).astype(object)
    if labels.size:
        neurons["quality"] = labels.mask(labels == "unsorted").bfill(axis=1).iloc[:, 0]
    return replace(spikes, neurons=neurons.fillna({"quality": "unsorted"}))


def _cluster_table(path: Path) -> pd.DataFrame:
    """A table of labels, indexed by its cluster numbers. Rows without one are left out."""
    table = read_table(path, ["cluster_id", "id"])
    key = table.find("id" if table.has("id") and not table.has("cluster_id") else "cluster_id")
    table = table.take(~np.isnan(table.numbers([key])[:, 0]))
    if (is_again := pd.Index(ids := table.numbers([key])[:, 0]).duplicated()).any():
        raise InputError(f"{table.describe_cell(key, int(is_again.argmax()))} a second time.")
    return table.typed([name for name in table.usable if name != key]).set_axis(ids)


def _sample_rate(folder: Path) -> float:
    """Read from the text of params.py, which is never run."""
    with reading(path := folder / "params.py", "Phy's settings"):
        text = path.read_text(encoding="latin-1") if path.exists() else ""
    rates = re.findall(r"(?m)^sample_rate *= *(\d+\.?\d*(?:[eE]\+?\d+)?)\s*(?:#.*)?$", text)
    if not (rates and float(rates[-1])):
        raise InputError(
            f"{path} gives no sample rate as a plain number, and spike_times.npy is in samples. "
            "Add a line such as: sample_rate = 30000"
        )
    return float(rates[-1])


def _alf(files: dict[str, Path]) -> Spikes:
    name = str(files["spikes.times"].parent)
    if "spikes.clusters" not in files:
        raise InputError(f"{name} has spikes.times.npy but no spikes.clusters.npy.")
    spikes = from_events(_vector(files["spikes.times"]), _vector(files["spikes.clusters"]), name)
    # A cluster's number is its row in each `clusters` array, and likewise for channels.
    neurons, channels = _alf_object(files, "clusters"), _alf_object(files, "channels")
    neurons = neurons.reindex(spikes.neurons.index)
    if "clusters.metrics" in files:
        metrics = _cluster_table(files["clusters.metrics"]).reindex(neurons.index)
        neurons = neurons.join(metrics.drop(columns=neurons.columns, errors="ignore"))
    if "channels" in neurons:
        own = channels.reindex(neurons["channels"]).set_axis(neurons.index)
        neurons = neurons.join(own.drop(columns=neurons.columns, errors="ignore"))
    if "label" in neurons:  # the share of IBL's quality tests that a cluster passes
        neurons["quality"] = np.where(neurons["label"] == 1, "good", "failed")
    elif "ks2_label" in neurons:
        neurons["quality"] = neurons["ks2_label"].fillna("unsorted")
    elif "_phy_annotation" in neurons:
        neurons["quality"] = neurons["_phy_annotation"].map(PHY_ANNOTATIONS).fillna("unsorted")
    return replace(spikes, neurons=neurons)


def _alf_files(folder: Path) -> dict[str, Path]:
    """Each file called [_namespace_]object.attribute[.extra].suffix, by object.attribute."""
    files: dict[str, Path] = {}
    for name, path in latest_files(folder).items():
        parts = re.fullmatch(
            r"(?:_[^_]+_)?((spikes|clusters|channels)\.[^.]+).*\.(npy|pqt|csv)", name
        )
        if parts and files.setdefault(parts[1], path) != path and parts[2] == "spikes":
            raise InputError(
                f"{files[parts[1]]} and {path.name} could both be {parts[1]}. Keep one."
            )
    return files


def _alf_object(files: dict[str, Path], name: str) -> pd.DataFrame:
    """The attributes of an ALF object that have one plain value a row."""
    return pd.DataFrame(
        {
            key.partition(".")[2]: pd.Series(_vector(path))
            for key, path in files.items()
            if key.startswith(f"{name}.") and path.suffix == ".npy"
            if open_arrays(path).entries[""].is_vector
        }
    )


def _vector(path: Path) -> Array:
    return np.asarray(open_arrays(path).read("")).ravel()
