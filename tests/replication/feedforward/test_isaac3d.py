"""The loader, on a miniature Isaac3D: all the labels, but only the images that should be read."""

import shutil
from itertools import product

import numpy as np
import pytest
from PIL import Image

from neuropriors.errors import InputError
from neuropriors.replication.experiments.feedforward.qlae.data import VARIED, isaac3d

pytestmark = pytest.mark.slow

# Shape, robot x, robot y, camera, scale, intensity, direction, object colour, wall colour.
SIZES = (3, 8, 5, 4, 4, 4, 6, 4, 4)
COMBINATIONS = list(product(range(4), range(4), range(6), range(4)))
FIRST_IMAGE = "images/701576.png"


def published_labels(sizes=SIZES):
    return np.indices(sizes, np.float32).reshape(9, -1).T / (np.float32(sizes) - 1)


@pytest.fixture(scope="module")
def miniature(tmp_path_factory):
    folder = tmp_path_factory.mktemp("data") / "Isaac3D_down128"
    (folder / "images").mkdir(parents=True)
    np.save(folder / "labels.npy", published_labels())
    for camera, intensity, direction, wall in COMBINATIONS:
        number = 701576 + 1536 * camera + 96 * intensity + 16 * direction + wall
        image = Image.new("RGB", (128, 128), (camera, intensity, direction))
        image.putpixel((127, 0), (wall, 0, 0))
        image.save(folder / "images" / f"{number}.png")
    return folder


@pytest.fixture
def folder(miniature, tmp_path):
    return shutil.copytree(miniature, tmp_path / miniature.name)


def test_images_come_in_the_order_of_the_varied_factors(miniature):
    images = isaac3d(miniature.parent)
    assert images.shape == (384, 128, 128, 3)
    read = [(*image[0, 0], image[0, 127, 0]) for image in images]
    assert read == COMBINATIONS
    assert list(VARIED) == ["camera_height", "lighting_intensity", "lighting_y_dir", "wall_color"]


def truncate(path):
    path.write_bytes(path.read_bytes()[: path.stat().st_size // 2])


def relabel(labels):
    return lambda folder: np.save(folder / "labels.npy", labels())


@pytest.mark.parametrize(
    ("damage", "cause"),
    [
        (shutil.rmtree, "There is no folder"),
        (lambda folder: shutil.rmtree(folder / "images"), "384 of the 384 images"),
        (lambda folder: (folder / FIRST_IMAGE).unlink(), "1 of the 384 images.*701576.png"),
        (lambda folder: truncate(folder / FIRST_IMAGE), "701576.png can't be read"),
        (lambda folder: Image.new("RGB", (512, 512)).save(folder / FIRST_IMAGE), "512 x 512"),
        (lambda folder: (folder / "labels.npy").unlink(), "labels.npy can't be read"),
        (lambda folder: truncate(folder / "labels.npy"), "labels.npy can't be read"),
        (lambda folder: (folder / "labels.npy").write_bytes(b""), "labels.npy can't be read"),
        (relabel(lambda: np.zeros((384, 4))), r"shape \(384, 4\)"),
        (relabel(lambda: published_labels(SIZES[::-1])), "doesn't run through"),
    ],
)
def test_a_damaged_set_is_refused_with_the_layout_and_the_source(folder, damage, cause):
    damage(folder)
    with pytest.raises(InputError, match=f"{cause}.*images/000000.png.*github.com/NVlabs"):
        isaac3d(folder.parent)
