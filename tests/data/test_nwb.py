"""NWB files, as their makers and the large data sets write them."""

import subprocess
import sys
from pathlib import Path

import h5py
import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import neuropriors
from neuropriors.errors import InputError

pytestmark = pytest.mark.slow
TIME = {"align": "onset", "window": (0.1, 0.4)}


def add_imaging(nwb, frames, names, flag="iscell", **scaling):
    from pynwb.ophys import Fluorescence, ImageSegmentation, OpticalChannel

    plane = nwb.create_imaging_plane(
        name="plane",
        optical_channel=OpticalChannel(name="g", description="g", emission_lambda=510.0),
        description="plane",
        device=nwb.devices["probe"],
        excitation_lambda=920.0,
        indicator="GCaMP",
        location="V1",
    )
    module = nwb.create_processing_module("ophys", "ophys")
    module.add([segmentation := ImageSegmentation(), responses := Fluorescence()])
    rois = segmentation.create_plane_segmentation(description="rois", imaging_plane=plane)
    rois.add_column(flag, flag)
    for is_cell in True, False, True, True:
        value = [float(is_cell), 0.5] if flag == "iscell" else is_cell
        rois.add_roi(pixel_mask=[(0, 0, 1.0)], **{flag: value})
    for name in names:
        region = rois.create_roi_table_region("all", region=[0, 1, 2, 3])
        clock = {"rate": 10.0, "starting_time": 5.0}
        responses.create_roi_response_series(
            name=name, data=frames[50:], rois=region, unit="a.u.", **clock, **scaling
        )


def test_a_file_needs_nothing_else(read, lab):
    path = lab.nwb("s.nwb", lab.trials.assign(cue=0.1), lab.trains, lab.areas)
    recording = lab.check(read(path, **TIME), by="location")
    assert list(recording.neurons.index) == ["100", "101", "102", "103"]
    lab.check(read(path, align="start_time+cue", window=(0, 0.3)))
    assert neuropriors.predict(path, ["a", "b"]).trials_used == 24
    with pytest.raises(InputError, match=r"no label 'locaton'.* Did you mean 'location'"):
        recording.labels("locaton")


def test_observed_intervals_invalid_times_and_quality(read, lab):
    onsets = lab.trials["onset"]
    observed = [
        [[0.0, 21.3], [21.3, 99.0]],
        [[onsets[3] + 0.1, onsets[9] + 0.3]],
        [[onset, onset + 0.4] for onset in onsets],
        [[0.0, 99.0]],
    ]
    path = lab.nwb(
        "s.nwb",
        lab.trials,
        lab.trains,
        lab.areas,
        lambda nwb: nwb.add_invalid_time_interval(onsets[20] + 0.35, onsets[21] + 0.1),
        obs_intervals=observed,
        quality=["good", "good", "mua", "noise"],
    )
    recording = read(path, **TIME, step=0.1)
    assert recording.excluded == {"labelled noise": 1}
    assert (~np.isnan(recording.activity)).sum(axis=0).tolist() == [23, 6, 23]
    assert (~np.isnan(recording.activity_in(1))).sum(axis=0).tolist() == [24, 7, 24]


def test_the_allen_institutes_channels_and_invalid_times_of_one_probe(read, lab):
    def then(nwb):
        for at, area in enumerate(lab.areas):
            name = f"probe{'AABB'[at]}"
            if name not in nwb.electrode_groups:
                nwb.create_electrode_group(name, name, "brain", nwb.devices["probe"])
            nwb.add_electrode(id=850 + at, group=nwb.electrode_groups[name], location=area)
        nwb.add_unit_column("peak_channel_id", "peak")
        for at, train in enumerate(lab.trains):
            nwb.add_unit(spike_times=train, peak_channel_id=850 + at)
        nwb.add_invalid_time_interval(10.0, 13.0, tags=["EcephysProbe", "8051", "probeB"])
        nwb.add_invalid_time_interval(14.0, 15.0, tags=["EcephysProbe", "8052", "probeF"])
        nwb.add_invalid_time_interval(16.0, 17.0, tags=["EcephysSession", "77", "stimulus"])

    recording = read(lab.nwb("s.nwb", lab.trials, then=then), **TIME)
    assert recording.neurons["location"].tolist() == lab.areas
    assert np.isnan(recording.activity).sum(axis=1)[:5].tolist() == [2, 2, 0, 4, 0]


def test_units_in_a_processing_module_and_an_object_id_that_is_there_twice(read, lab):
    def then(nwb):
        from pynwb.misc import Units

        nwb.create_processing_module("ecephys", "sorted").add(units := Units(name="sorted"))
        for train in lab.trains:
            units.add_unit(spike_times=train)

    with h5py.File(lab.nwb("s.nwb", lab.trials, then=then), "r+") as file:
        file["intervals/trials/b"].attrs["object_id"] = file["intervals/trials/a"].attrs[
            "object_id"
        ]
    lab.check(read("s.nwb", **TIME))
    lab.check(read("s.nwb", spikes="s.nwb", **TIME))


def test_a_ragged_column_is_read_if_no_row_has_several_values(read, lab):
    def then(nwb):
        for name, counts in ("go", [0, *[1] * 23]), ("licks", [2] * 24):
            times = np.repeat(lab.trials["onset"].to_numpy(), counts)
            nwb.add_trial_column(name, name, data=times, index=np.cumsum(counts).tolist())

    path = lab.nwb("s.nwb", lab.trials, lab.trains, lab.areas, then)
    recording = read(path, align="go", window=(0, 0.5))
    assert_array_equal(recording.activity, lab.binned[1:].sum(axis=2))
    with pytest.raises(InputError, match="'licks' has a list of values in each row"):
        read(path, align="licks", window=(0, 0.5))


def test_raw_data_stay_unread(read, lab, monkeypatch):
    from pynwb import TimeSeries

    raw = TimeSeries(name="raw", data=np.ones(999), unit="V", rate=1.0)
    lab.nwb("s.nwb", lab.trials, lab.trains, lab.areas, lambda nwb: nwb.add_acquisition(raw))
    names, get = set(), h5py.Dataset.__getitem__
    monkeypatch.setattr(
        h5py.Dataset, "__getitem__", lambda *a, **k: names.add(a[0].name) or get(*a, **k)
    )
    read("s.nwb", **TIME)
    assert "/units/spike_times" in names
    assert "/acquisition/raw/data" not in names


@pytest.mark.parametrize("flag", ["iscell", "Accepted", "is_accepted", "valid_roi"])
def test_fluorescence_is_averaged_over_the_accepted_regions_in_its_own_unit(read, lab, flag):
    stored, scaling = 2 * (lab.frames - 7), {"conversion": 0.5, "offset": 7.0}
    lab.nwb("s.nwb", lab.trials, then=lambda nwb: add_imaging(nwb, stored, ["F"], flag, **scaling))
    lab.check(read("s.nwb", **TIME), [0, 2, 3], scale=3)


def test_one_series_is_never_chosen_among_others(read, lab):
    lab.nwb("s.nwb", lab.trials, then=lambda nwb: add_imaging(nwb, lab.frames, ["F", "Fneu"]))
    with pytest.raises(InputError, match="ophys/Fluorescence/F, ophys/Fluorescence/Fneu"):
        read("s.nwb", **TIME)
    lab.check(read("s.nwb", ":F", **TIME), [0, 2, 3], scale=3)


def test_position_and_heading_serve_as_the_table(read, lab):
    rng = np.random.default_rng(0)
    place, angle = rng.random((700, 2)), rng.uniform(0, 6.28, 1400)

    def then(nwb):
        from pynwb.behavior import CompassDirection, Position, SpatialSeries

        times = 0.05 + np.arange(700) / 10
        led = SpatialSeries(name="led", data=place, timestamps=times, conversion=100.0)
        heading = SpatialSeries(name="heading", data=angle, rate=20.0, unit="radians")
        module = nwb.create_processing_module("behavior", "tracking")
        module.add([Position(spatial_series=led), CompassDirection(spatial_series=heading)])

    # The first and last samples have a spike each, so that all are within the recording.
    trains = [np.r_[0.01, train, 69.99] for train in lab.trains]
    path = lab.nwb("s.nwb", lab.trials, trains, lab.areas, then)
    for variables, time in (["position", "heading"], None), (["p=x,y", "heading"], "time"):
        recording = neuropriors.load(path, variables, time=time, circular={"heading": 2 * np.pi})
        first, second = (variable.values for variable in recording.design.variables)
        assert_allclose(np.c_[first, second], np.c_[100 * place, angle[1::2]])
        assert_array_equal(recording.activity[1:-1], lab.frames[1:-1])
    assert neuropriors.predict(path, ["led", "heading"]).trials_used == 700


def test_a_file_that_lacks_something_lists_what_it_holds(read, lab):
    lab.nwb("a.nwb", None, lab.trains, lab.areas, lambda nwb: nwb.add_epoch(0.0, 1.0))
    with pytest.raises(InputError, match=r"no trials. It holds intervals \(epochs\); activity"):
        read("a.nwb", **TIME)
    with pytest.raises(InputError, match=r"no units .* It holds intervals \(trials\)"):
        read(lab.nwb("b.nwb", lab.trials), **TIME)
    lab.check(read("b.nwb", "a.nwb", **TIME))


def test_a_file_that_another_program_has_open_for_writing(read, lab):
    path = lab.nwb("s.nwb", lab.trials, lab.trains, lab.areas)
    code = "import h5py; file = h5py.File('s.nwb', 'r+'); print(flush=True); input()"
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen([sys.executable, "-c", code], **pipes) as notebook:
        notebook.stdout.readline()
        lab.check(read(path, **TIME))
        notebook.communicate(b"\n")


def test_only_a_file_that_can_not_be_read_is_called_damaged(read, lab, monkeypatch):
    path = Path(lab.nwb("s.nwb", lab.trials, lab.trains, lab.areas))
    monkeypatch.setattr("neuropriors.io.nwb._electrode_labels", lambda *_: 1 / 0)
    with pytest.raises(ZeroDivisionError):
        read(path, **TIME)
    path.write_bytes(path.read_bytes()[:-500])
    with pytest.raises(InputError, match=r"s\.nwb is damaged or cut short"):
        read(path, **TIME)
    Path("s.nwb.zarr").mkdir()
    with pytest.raises(InputError, match="stored as Zarr"):
        read("s.nwb.zarr", **TIME)
