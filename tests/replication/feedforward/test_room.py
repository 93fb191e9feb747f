import numpy as np
import pytest
from scipy.spatial.distance import pdist

from neuropriors.replication.experiments.feedforward.qlae.data import render
from neuropriors.replication.experiments.shared.lattice import lattice

LEVELS = [4, 4, 6, 4]


@pytest.fixture(scope="module")
def images():
    return render(lattice(LEVELS), 16).reshape(*LEVELS, 16, 16, 3).astype(float)


def test_every_two_images_differ_visibly(images):
    grey_levels = pdist(images.reshape(384, -1)) / np.sqrt(16 * 16 * 3)
    assert grey_levels.min() > 5


def test_a_higher_camera_sees_more_wall(images):
    coloured = np.ptp(images, axis=-1) > 2
    assert (np.diff(coloured.mean(axis=(-1, -2)), axis=0) > 0).all()


def test_a_stronger_lamp_darkens_no_pixel(images):
    assert (np.diff(images, axis=1) >= 0).all()


def test_the_lamp_moves_from_left_to_right_symmetrically(images):
    assert images[:, :, 0, :, :, :8].mean() > images[:, :, 0, :, :, 8:].mean()
    assert np.abs(images - images[:, :, ::-1, :, :, ::-1]).max() <= 1
