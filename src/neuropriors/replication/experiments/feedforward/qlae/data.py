"""An image for each combination of four factors, and a training distribution a condition.

The images are the range paper's 384 from Isaac3D (Nie, 2019; CC BY 4.0), or a rendered stand-in.
"""

import math
from pathlib import Path

import numpy as np
from PIL import Image

from neuropriors.arrays import Array, Arrays
from neuropriors.errors import InputError
from neuropriors.replication.experiments.feedforward.lattice_data import distributions
from neuropriors.replication.experiments.feedforward.qlae import Data, room

FOLDER = "Isaac3D_down128"
IMAGE_SIZE = 128

# In the order of the label columns. Files are numbered with the last factor varying fastest.
ISAAC3D = {
    "object_shape": 3,
    "robot_x": 8,
    "robot_y": 5,
    "camera_height": 4,
    "object_scale": 4,
    "lighting_intensity": 4,
    "lighting_y_dir": 6,
    "object_color": 4,
    "wall_color": 4,
}
FIXED = {"object_shape": 2, "robot_x": 6, "robot_y": 4, "object_scale": 3, "object_color": 2}
VARIED = {factor: levels for factor, levels in ISAAC3D.items() if factor not in FIXED}
LABELS_SHAPE = (math.prod(ISAAC3D.values()), len(ISAAC3D))

FACTORS = ("camera height", "light intensity", "light direction", "wall colour")
LEVELS = tuple(VARIED.values())
ANCHOR = (1, 2, 1, 0)  # the image from which the panel varies one factor at a time


def make(settings: Data, data_dir: Path) -> Arrays:
    """`images` is points x height x width x RGB; `shown` lists the points that the panel draws."""
    data = distributions(settings, LEVELS)
    stand_in = settings.images == "room"
    images = room.render(data["sources"], settings.image_size) if stand_in else isaac3d(data_dir)
    return data | {
        "images": images,
        "stand_in": np.array(stand_in),
        "factor": np.array(FACTORS),
        "shown": traversals(),
    }


def traversals() -> Array:
    """Rows of factor, level and point: the anchor, with each factor at each of its levels."""
    points = np.arange(np.prod(LEVELS)).reshape(LEVELS)
    return np.array(
        [
            (factor, level, points[*ANCHOR[:factor], level, *ANCHOR[factor + 1 :]])
            for factor, count in enumerate(LEVELS)
            for level in range(count)
        ]
    )


def isaac3d(data_dir: Path) -> Array:
    """8-bit images, 384 x 128 x 128 x RGB, in which the last of `VARIED` varies fastest."""
    folder = data_dir / FOLDER
    if not folder.is_dir():
        raise _refusal(folder, f"There is no folder {folder}.")

    chosen = [[FIXED[name]] if name in FIXED else range(size) for name, size in ISAAC3D.items()]
    levels = np.stack([grid.ravel() for grid in np.meshgrid(*chosen, indexing="ij")])
    numbers = np.ravel_multi_index(tuple(levels), tuple(ISAAC3D.values()))
    _check_labels(folder, numbers, levels.T)

    paths = [folder / "images" / f"{number:06d}.png" for number in numbers]
    if missing := [path for path in paths if not path.is_file()]:
        problem = (
            f"{len(missing)} of the {len(paths)} images needed are missing, from {missing[0]}."
        )
        raise _refusal(folder, problem)
    return np.stack([_read_image(folder, path) for path in paths])


def _check_labels(folder: Path, numbers: Array, levels: Array) -> None:
    """Refuse a set whose labels don't give these levels to the images with these numbers."""
    path = folder / "labels.npy"
    try:
        labels = np.lib.format.open_memmap(path, mode="r")
    except (OSError, ValueError) as error:
        raise _refusal(folder, f"{path} can't be read: {error}.") from error
    if labels.shape != LABELS_SHAPE or labels.dtype.kind != "f":
        raise _refusal(folder, f"{path} holds {labels.dtype} values of shape {labels.shape}.")
    steps = np.array(list(ISAAC3D.values())) - 1
    if not np.array_equal(np.rint(labels[numbers] * steps), levels):
        order = ", ".join(ISAAC3D)
        raise _refusal(folder, f"{path} doesn't run through {order}, the last varying fastest.")


def _read_image(folder: Path, path: Path) -> Array:
    try:
        with Image.open(path) as image:
            pixels = np.asarray(image.convert("RGB"))
    except (OSError, SyntaxError) as error:  # Pillow reports a broken PNG chunk as a SyntaxError
        raise _refusal(folder, f"{path} can't be read: {error}.") from error
    if pixels.shape[:2] != (IMAGE_SIZE, IMAGE_SIZE):
        raise _refusal(folder, f"{path} is {pixels.shape[1]} x {pixels.shape[0]} pixels.")
    return pixels


def _refusal(folder: Path, problem: str) -> InputError:
    return InputError(
        f"{problem} Isaac3D is expected as {folder}/labels.npy (floats in [0, 1], of shape "
        f"{LABELS_SHAPE}) and {folder}/images/000000.png onward ({IMAGE_SIZE} x {IMAGE_SIZE}). "
        "Download the 128-pixel set (13 GB) by way of "
        "https://github.com/NVlabs/High-res-disentanglement-datasets and unpack it there, "
        "or set data_dir to the folder that holds it."
    )
