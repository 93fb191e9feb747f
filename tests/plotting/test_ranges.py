import numpy as np
import pytest
from matplotlib.figure import Figure

from neuropriors.plotting.ranges import MAX_DOTS, joint_range
from neuropriors.replication.experiments.shared.lattice import cut_corner, lattice
from neuropriors.theory import predict


def drawn(*arguments):
    axes = Figure().subplots()
    joint_range(axes, *arguments)
    return dict(zip(*axes.get_legend_handles_labels()[::-1], strict=True))


def test_a_witness_line_touches_the_ellipse_and_clears_every_sample():
    pair, weights = lattice([5, 5]) * [10, 0.1] + 3, cut_corner([5, 5], 0.75)
    prediction = predict(pair, weights)
    artists = drawn(pair, prediction.form, prediction.witness, weights)
    line, ellipse = (
        artists[n].get_xydata() @ prediction.witness for n in ("critical line", "ellipse")
    )
    assert line == pytest.approx([ellipse.min()] * 2, rel=1e-5)
    assert (artists["samples"].get_offsets() @ prediction.witness).min() > line[0]


def test_an_indefinite_form_has_no_ellipse():
    assert set(drawn(lattice([2, 2]), np.array([[1, 2], [2, 1]]))) == {"hull", "samples"}


def test_many_samples_are_thinned_but_keep_their_extremes():
    pair = np.random.default_rng(0).standard_normal((50_000, 2))
    dots = drawn(pair, np.eye(2))["samples"].get_offsets()
    assert len(dots) < 1.1 * MAX_DOTS
    assert np.ptp(dots, axis=0).tolist() == np.ptp(pair, axis=0).tolist()
