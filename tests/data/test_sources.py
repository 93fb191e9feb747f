"""A recording gives the same activity however it is stored."""

import re
from itertools import permutations
from pathlib import Path

import h5py
import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_array_equal
from scipy.io import savemat

from neuropriors.errors import InputError

TIME = {"align": "onset", "window": (0.1, 0.4)}
BINS = {"bin_width": 0.1, "window": (0.1, 0.4)}


def cell(rows):
    """A MATLAB cell of these vectors."""
    cells = np.empty((len(rows), len(rows[0])), dtype=object)
    for at in np.ndindex(cells.shape):
        cells[at] = rows[at[0]][at[1]]
    return cells


def test_a_phy_folder_with_its_labels_and_without_running_it(read, lab, monkeypatch):
    monkeypatch.setattr("neuropriors.io.signals.BATCH", 7)
    labels = {"area": lab.areas, "KSLabel": ["mua"] * 4, "group": ["good", "noise", None, "mua"]}
    folder = lab.phy("phy", lab.trains, **labels)
    recording = lab.check(read(lab.trials, spikes=folder, **TIME), [0, 2, 3], by="area")
    assert list(recording.neurons.index) == ["0", "6", "9"]
    assert recording.excluded == {"labelled noise": 1}
    assert not Path("ran").exists()
    with pytest.raises(InputError, match="No neuron is left: 1 labelled good"):
        read(lab.trials, spikes=folder, quality="god", **TIME)
    (folder / "params.py").write_text("sample_rate = 3 * 10000\n")
    with pytest.raises(InputError, match="no sample rate as a plain number"):
        read(lab.trials, spikes=folder, **TIME)


@pytest.mark.parametrize("group", [["mua", None, None, None], ["mua", *["unsorted"] * 3]])
def test_clusters_that_nobody_curated_keep_kilosorts_label(read, lab, group):
    folder = lab.phy("phy", lab.trains, KSLabel=["good", "good", "mua", "good"], group=group)
    lab.check(read(lab.trials, spikes=folder, quality="Good", **TIME), [1, 3])


def test_phys_tables_are_keyed_by_cluster_id_wherever_it_stands(read, lab):
    folder = lab.phy("phy", lab.trains)
    table = pd.DataFrame({"area": [*lab.areas[::-1], "none"], "cluster_id": [9, 6, 3, 0, None]})
    table.to_csv(folder / "cluster_area.tsv", sep="\t")
    (folder / "cluster_group.tsv").write_text("cluster_id\tgroup\n")
    lab.check(read(lab.trials, spikes=folder, **TIME), by="area")


def test_a_spike_before_the_first_sample_is_left_out(read, lab):
    times = np.load(
        file := lab.phy("phy", [np.r_[0, train] for train in lab.trains]) / "spike_times.npy"
    )
    np.save(file, times - np.uint64(10) * (times == 0))
    lab.check(read(lab.trials, spikes="phy", **TIME))


def test_two_probes_share_their_trials_and_keep_their_units_apart(read, lab):
    probes = [lab.phy("left/ks", lab.trains[:2]), lab.phy("right/ks", lab.trains[2:])]
    recording = lab.check(read(lab.trials, spikes=probes, **TIME))
    assert list(recording.neurons.index) == ["left/0", "left/3", "right/0", "right/3"]
    assert len(recording.parts) == 1
    for twice in "./left/ks/", "left":
        with pytest.raises(InputError, match="one source twice"):
            read(lab.trials, spikes=["left/ks", twice], **TIME)
    with pytest.raises(InputError, match=r"`spikes=\['left/ks'\]`"):
        read(lab.trials, spikes="left", **TIME)


def write_alf(folder, trains, extra="", **arrays):
    Path(folder).mkdir(parents=True, exist_ok=True)
    arrays["spikes.times"] = np.concatenate(trains)
    arrays["spikes.clusters"] = np.repeat([0, 1, 2, 4], list(map(len, trains)))
    for name, array in arrays.items():
        np.save(f"{folder}/{name}{extra}.npy", array)


@pytest.mark.parametrize("uuid", ["", ".6f2b1c0e-9a41-4d5b-8c7e-0123456789ab"])
@pytest.mark.slow
def test_alf_files(read, lab, uuid):
    arrays = {
        "clusters.channels": [2, 2, 0, 0, 1],
        "clusters.uuids": np.array([None] * 5),
        "clusters._phy_annotation": [1, 2, 3, 2, 2],
        "channels.acronym": ["M2", "CA1", "V1"],
        **{f"_ibl_trials.{name}": column for name, column in lab.trials.items()},
    }
    write_alf("alf", lab.trains, uuid, **arrays)
    lab.check(read("alf", spikes="alf", **TIME), by="acronym")
    lab.check(read("alf", spikes="alf", quality="good", **TIME), [1, 2, 3])
    metrics = pd.DataFrame({"cluster_id": [0, 1, 2, 4], "label": [1, 2 / 3, 1, 1]})
    metrics.to_parquet(f"alf/clusters.metrics{uuid}.pqt")  # without the empty cluster
    lab.check(read(lab.trials, spikes="alf", quality="good", **TIME), [0, 2, 3])


@pytest.mark.parametrize(
    "folders",
    [
        ["", "#2023-12-31#", "#2024-05-06#"],
        ["", "pykilosort"],
        ["pykilosort/#2025-01-01#", "iblsorter", "iblsorter/#2024-05-06#"],
    ],
)
def test_the_sorting_that_ibl_prefers_is_read(read, lab, folders):
    for folder in folders:
        write_alf(f"alf/probe00/{folder}", lab.trains[:: 1 if folder == folders[-1] else -1])
    lab.check(read(lab.trials, spikes="alf/probe00", **TIME))
    with pytest.raises(InputError, match=r"`spikes=\['alf/probe00'\]`"):
        read(lab.trials, spikes="alf", **TIME)


def test_the_latest_revision_of_ibls_trials_is_read(read, lab):
    Path("alf/#2024-05-06#").mkdir(parents=True)
    lab.trials.assign(a=1 - lab.trials["a"]).to_parquet("alf/_ibl_trials.table.pqt")
    lab.trials.to_parquet("alf/#2024-05-06#/_ibl_trials.table.pqt")
    recording = lab.check(read("alf/_ibl_trials.table.pqt", spikes=lab.trains, **TIME))
    assert "#2024-05-06#" in recording.notes[0]


def write_plane(folder, is_cell, **arrays):
    Path(folder).mkdir(parents=True, exist_ok=True)
    for name, array in (arrays | {"iscell": np.c_[is_cell, is_cell]}).items():
        np.save(f"{folder}/{name}", array)


def test_suite2ps_folder_and_its_matlab_file(read, lab):
    frames, neuropil = lab.frames.T, np.random.default_rng(0).random((4, 700))
    arrays = {"F": frames + 0.7 * neuropil, "Fneu": neuropil, "spks": 3 * frames, "ops": {"fs": 10}}
    write_plane("suite2p/plane0", is_cell := [1, 1, 0, 1], **arrays)
    recording = lab.check(read(lab.trials, "suite2p", frame_rate=10, **TIME), [0, 1, 3], 3)
    assert recording.excluded == {"labelled not a cell": 1}
    lab.check(read(lab.trials, "suite2p/plane0:spks", bin_width=0.1, **TIME), [0, 1, 3])
    with pytest.raises(InputError, match="as `frame_rate`"):
        read(lab.trials, "suite2p", **TIME)
    savemat("Fall.mat", arrays | {"iscell": np.c_[is_cell, is_cell]})
    lab.check(read(lab.trials, "Fall.mat", **TIME), [0, 1, 3], scale=3)
    lab.check(read(lab.trials, "Fall.mat:spks", **TIME), [0, 1, 3])


@pytest.mark.slow
def test_suite2ps_combined_planes_are_read_only_if_they_are_current(read, lab):
    frames, options = lab.frames.T, {"frame_rate": 10, **TIME}
    write_plane("s/plane0", [1, 1], F=frames[:2])
    Path("s/combined").mkdir()
    lab.check(read(lab.trials, "s", **options), [0, 1], scale=3)
    write_plane("s/plane1", [1, 1], F=frames[2:])
    write_plane("s/combined", [1, 1, 1, 1], F=frames)
    lab.check(read(lab.trials, "s", **options), scale=3)
    write_plane("s/plane1", [0, 1])
    with pytest.raises(InputError, match=r"disagree.*`activity=\['s/plane0', 's/plane1'\]`"):
        read(lab.trials, "s", **options)
    lab.check(read(lab.trials, ["s/plane0", "s/plane1"], **options), [0, 1, 3], scale=3)


def test_regions_that_were_merged_count_once(read, lab):
    rng = np.random.default_rng(0)
    traces = rng.normal(size=(40, 700)) + 3 * rng.normal(size=700)
    merges = [traces[[3, 17]].mean(axis=0), traces[[5, 6, 30]].mean(axis=0)]
    write_plane("plane0", np.ones(42), F=np.float32(500 + 20 * np.vstack([traces, *merges])))
    kept = read(lab.trials, "plane0", frame_rate=10, **TIME).neurons.index.astype(int)
    assert set(range(42)) - set(kept) == {3, 17, 5, 6, 30}


@pytest.mark.slow
def test_structs_cells_and_groups_in_every_kind_of_array_file(read, lab):
    cells = np.array(lab.areas, dtype=object)
    savemat("v5.mat", {"rec": {"counts": lab.binned, "area": cells}}, do_compression=True)
    lab.matlab("v73.mat", {"rec": {"counts": lab.binned.transpose(1, 2, 0), "area": lab.areas}})
    with h5py.File("a.h5", "w") as file:
        file["rec/counts"], file["rec/area"], file["eye"] = lab.binned, lab.areas, np.ones((9, 2))
    for name in "v5.mat", "v73.mat", "a.h5":  # the labels say which axis is the neurons
        recording = lab.check(read(lab.trials, name, **BINS), by="area")
        assert f"{name}:rec.counts" in recording.notes[0]
        lab.check(read(lab.trials, f"{name}:rec/counts", **BINS), by="rec.area")
    savemat("v4.mat", {"counts": lab.binned[..., 1:4].sum(axis=2) * 1.0}, format="4")
    lab.check(read(lab.trials, "v4.mat"))


@pytest.fixture(params=["5", "7.3"])
def matlab(request, lab):
    """Writes a.mat in each version of the format."""
    return lambda **values: (savemat if request.param == "5" else lab.matlab)("a.mat", values)


def test_a_matlab_file_with_trials_and_a_cell_of_spike_times(read, lab, matlab):
    trials = {name: column.to_numpy(float) for name, column in lab.trials.items()}
    matlab(trials=trials, units={"times": cell([lab.trains]), "area": cell([lab.areas])})
    lab.check(read("a.mat", **TIME), by="area")


def test_a_cell_of_neurons_by_trials_is_never_taken_for_more_neurons(read, lab, matlab):
    matlab(times=cell([[np.arange(2.0 + trial) for trial in range(24)]] * 4))
    with pytest.raises(InputError, match=r"cell of shape \(4, 24\)"):
        read(lab.trials, "a.mat", **TIME)
    matlab(counts=cell(lab.binned[..., 1:4].sum(axis=2).T * 1.0))
    lab.check(read(lab.trials, "a.mat"))


def test_a_struct_array_of_several_columns_has_all_its_trials(read, lab, matlab):
    counts = lab.binned[..., 1:4].sum(axis=2) * 1.0
    rows = np.empty(24, [("a", "O"), ("b", "O"), ("counts", "O")])
    rows[:] = list(zip(lab.trials["a"] * 1.0, lab.trials["b"] * 1.0, counts, strict=True))
    matlab(trial=rows.reshape(8, 3, order="F"))
    lab.check(read("a.mat"))


def test_trials_of_unequal_length(read, lab, matlab):
    lengths = [3, *[4, 5] * 11, 5]
    matlab(data=cell([[1.0 * at[:, :end] for at, end in zip(lab.binned, lengths, strict=True)]]))
    activity = read(lab.trials, "a.mat:data", **BINS).activity
    assert np.isnan(activity[0]).all()
    assert_array_equal(activity[1:], lab.binned[1:, :, 1:4].sum(axis=2))


def test_labels_that_are_objects_are_not_unpickled(read, lab):
    np.savez("a.npz", counts=lab.binned[..., 0], area=np.array(lab.areas, dtype=object))
    with pytest.raises(InputError, match="holds objects"):
        read(lab.trials, "a.npz").labels("area")


def test_two_arrays_that_fit_are_never_chosen_between(read, lab):
    savemat("a.mat", {"data": {"spikes": lab.binned[..., 0]}, "eye": np.ones((24, 2))})
    with pytest.raises(InputError, match=r"data.spikes \(24, 4\), eye \(24, 2\)"):
        read(lab.trials, "a.mat")


@pytest.mark.parametrize("order", list(permutations(range(3))))
def test_an_arrays_axes_are_asked_for(read, lab, order):
    array = lab.binned.transpose(order)
    axes = [["trials", "neurons", "time"][axis] for axis in order]
    with pytest.raises(InputError, match=re.escape(f"`axes={axes}`")):
        read(lab.trials, array, **BINS)
    lab.check(read(lab.trials, array, axes=axes, **BINS))


def test_a_window_that_is_too_long_never_turns_time_bins_into_neurons(read, lab):
    # Only one axis has five bins, and it comes last, as time usually does.
    assert read(lab.trials, lab.binned, bin_width=0.1, window=(0, 0.5)).activity.shape == (24, 4)
    with pytest.raises(InputError, match="axes open"):
        read(lab.trials, np.tile(lab.binned, (1, 3, 1)), bin_width=0.1, window=(0, 0.6))


def test_the_names_of_time_bins_do_not_make_them_neurons(read, lab):
    np.savez("a.npz", counts=lab.binned, epoch=["wait", "cue", "delay", "go", "reward"])
    with pytest.raises(InputError, match="axes open"):
        read(lab.trials, "a.npz")


def test_the_axes_of_a_matrix_are_asked_for_if_both_fit(read, lab):
    square = np.random.default_rng(0).poisson(5, (24, 24))
    with pytest.raises(InputError, match="axes open"):
        read(lab.trials, square)
    assert_array_equal(read(lab.trials, square, axes=["neurons", "trials"]).activity, square.T)
    frames = np.tile(lab.frames, 200)  # more neurons than frames
    with pytest.raises(InputError, match="either axis could be time"):
        read(lab.trials, frames, frame_rate=10, **TIME)
    recording = read(lab.trials, frames, frame_rate=10, axes=["time", "neurons"], **TIME)
    lab.check(recording, list(range(4)) * 200, scale=3)


def test_arrays_and_spike_times_in_memory(read, lab):
    lab.check(read(lab.trials, [[*train[::-1], np.nan] for train in lab.trains], **TIME))
    lab.check(read(lab.trials, lab.frames.T, bin_width=0.1, **TIME), scale=3)
    named = dict(zip("wxyz", lab.trains, strict=True))
    by = pd.Series(lab.areas, list("wxyz"))[::-1]
    lab.check(read(lab.trials, spikes=named, **TIME), by=by)


def test_a_time_and_a_unit_for_each_spike(read, lab):
    times, units = np.concatenate(lab.trains), np.repeat(range(4), list(map(len, lab.trains)))
    (frame := pd.DataFrame({"cluster": units, "time": times})).to_csv("spikes.csv")
    np.savez("a.npz", spike_times=times, spike_unit=units, x=np.ones(9))
    for spikes in frame, {"times": times, "clusters": units}, "spikes.csv", "a.npz":
        lab.check(read(lab.trials, spikes=spikes, **TIME))
    for spikes in (times, units), frame.set_axis(["who", "when"], axis=1):
        with pytest.raises(InputError, match="a time and a unit for each spike"):
            read(lab.trials, spikes=spikes, **TIME)


@pytest.mark.parametrize("header", ["Timestamp,Neuron", "time (s),unit_id", "spike_t,clusters"])
@pytest.mark.parametrize("names", [["2", "7", "10", "31"], ["1.1", "1.10", "1.2", "2.1"]])
def test_a_file_of_spikes_keeps_its_units_names(read, lab, header, names):
    pairs = zip(names, lab.trains, strict=True)
    rows = [f"{time},{name}" for name, train in pairs for time in train]
    Path("spikes.csv").write_text("\n".join(["Spike times", header, *rows]))
    assert list(lab.check(read(lab.trials, spikes="spikes.csv", **TIME)).neurons.index) == names


def test_an_array_file_of_spikes_keeps_its_units_numbers(read, lab):
    units = np.repeat([2, 7, 10, 31], list(map(len, lab.trains)))
    np.savez("a.npz", times=np.concatenate(lab.trains), clusters=units)
    by = pd.Series(lab.areas, [2, 7, 10, 31])[::-1]
    recording = lab.check(read(lab.trials, spikes="a.npz", **TIME), by=by)
    assert list(recording.neurons.index) == ["2", "7", "10", "31"]


def test_one_neurons_spike_times_in_a_file(read, lab):
    savemat("a.mat", {"neuron": {"SpikeTimes": lab.trains[0], "Cluster": 7}})
    lab.check(read(lab.trials, "a.mat:neuron.SpikeTimes", **TIME), [0])


def test_slow_neurons_are_left_out_and_counted(read, lab):
    trains = [*lab.trains, np.array([20.0, 30.0]), np.array([])]
    recording = lab.check(read(lab.trials, spikes=trains, min_rate=0.5, **TIME))
    assert recording.excluded == {"under 0.5 spikes a second": 2}
    assert recording.labels([*lab.areas, "x", "y"])["group"].tolist() == lab.areas
    binned = np.concatenate([lab.binned, lab.binned[:, :1] > 4], axis=1)
    axes = ["trials", "neurons", "time"]
    lab.check(read(lab.trials, binned, min_rate=5, axes=axes, **BINS))


@pytest.mark.parametrize("name", ["a.h5", "a.mat", "v5.mat", "a.npz", "phy/spike_times.npy"])
def test_a_truncated_file_is_named(read, lab, name):
    lab.phy("phy", lab.trains)
    lab.matlab("a.mat", arrays := {"counts": lab.binned})
    lab.matlab("a.h5", arrays)
    savemat("v5.mat", arrays)
    np.savez("a.npz", **arrays)
    Path(name).write_bytes(Path(name).read_bytes()[:-500])
    with pytest.raises(InputError, match=f"{name} is damaged or cut short"):
        read(lab.trials, name.removesuffix("/spike_times.npy"), **TIME)


def test_an_array_that_unpacks_past_the_limit_is_refused_unread(read, lab, monkeypatch):
    monkeypatch.setattr("neuropriors.io.matlab.MAX_ARRAY_BYTES", 10**5)
    arrays = {"small": lab.binned[..., 1:4].sum(axis=2), "big": np.zeros((24, 4, 500))}
    np.savez_compressed("a.npz", **arrays)
    savemat("v5.mat", arrays, do_compression=True)
    for name in "a.npz", "v5.mat", lab.matlab("v73.mat", arrays):
        lab.check(read(lab.trials, f"{name}:small"))
        with pytest.raises(InputError, match="when unpacked, and the limit is 100,000"):
            read(lab.trials, f"{name}:big")


def test_a_file_that_does_not_fit_in_memory_is_not_called_damaged(read, lab, monkeypatch):
    def exhausted(*_, **__):
        raise MemoryError

    np.savez("a.npz", counts=lab.binned[..., 0])
    monkeypatch.setattr(np, "load", exhausted)
    with pytest.raises(InputError, match="does not fit in memory"):
        read(lab.trials, "a.npz")
