"""An image for each combination of four factors, and a training distribution a condition.

The images are the range paper's 384 from Isaac3D (Nie, 2019; CC BY 4.0), or a ray-traced stand-in
with the same factors: a room with a ball on a floor before a wall, under one lamp.
"""

import math
from pathlib import Path

import numpy as np
from PIL import Image

from neuropriors.arrays import Array, Arrays
from neuropriors.errors import InputError
from neuropriors.replication.experiments.feedforward.lattice_data import distributions
from neuropriors.replication.experiments.feedforward.qlae import Data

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

# In the room, x points right, y up and z from the wall towards the camera.
BALL_RADIUS = 0.55
BALL_CENTRE = np.array([0.0, BALL_RADIUS, 0.0])
WALL_Z = -2.0
CAMERA_Z = 3.2
CAMERA_TILT = np.radians(10)  # downwards
HALF_VIEW = 0.5  # tangent of half the field of view
LAMP_HEIGHT, LAMP_DISTANCE = 1.8, 2.4
AMBIENT = 0.15

UP, FRONT = np.eye(3)[1:]
BALL_COLOUR = np.array([1.0, 1.0, 1.0])
FLOOR_COLOUR = np.array([0.9, 0.9, 0.9])
WALL_COLOURS = np.array([[1.0, 0.25, 0.2], [0.95, 0.85, 0.15], [0.15, 0.85, 0.4], [0.25, 0.4, 1.0]])

RAYS_A_SIDE = 3  # for each pixel, so that an edge can move by less than a pixel


def make(settings: Data, data_dir: Path) -> Arrays:
    """`images` is points x height x width x RGB; `shown` lists the points that the panel draws."""
    data = distributions(settings, LEVELS)
    stand_in = settings.images == "room"
    images = render(data["sources"], settings.image_size) if stand_in else isaac3d(data_dir)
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


def render(factors: Array, size: int) -> Array:
    """8-bit images, samples x size x size x RGB, of factors that each lie in [0, 1].

    The columns of `factors` are those of `FACTORS`.
    """
    fine = np.stack([_photograph(row, size * RAYS_A_SIDE) for row in factors])
    pixels = fine.reshape(-1, size, RAYS_A_SIDE, size, RAYS_A_SIDE, 3).mean(axis=(2, 4))
    return np.rint(255 * pixels).astype(np.uint8)


def _photograph(factors: Array, size: int) -> Array:
    """One image in [0, 1], as rays x RGB."""
    height, intensity, direction, wall = factors
    camera = np.array([0.0, 0.9 + 1.2 * height, CAMERA_Z])
    azimuth = np.radians(150 * (direction - 0.5))
    lamp = np.array([LAMP_DISTANCE * np.sin(azimuth), LAMP_HEIGHT, LAMP_DISTANCE * np.cos(azimuth)])
    wall_colour = WALL_COLOURS[round(wall * (len(WALL_COLOURS) - 1))]

    rays = _camera_rays(size)
    with np.errstate(divide="ignore"):
        to_floor = np.where(rays[:, 1] < 0, -camera[1] / rays[:, 1], np.inf)
    to_wall = (WALL_Z - camera[2]) / rays[:, 2]
    distances = np.stack([to_floor, to_wall, _distance_to_ball(camera, rays)])
    surface = distances.argmin(axis=0)[:, None]
    points = camera + distances.min(axis=0)[:, None] * rays
    normals = np.choose(surface, [UP, FRONT, (points - BALL_CENTRE) / BALL_RADIUS])
    colours = np.choose(surface, [FLOOR_COLOUR, wall_colour, BALL_COLOUR])

    # A matt surface under a point light: Lambert's cosine over the squared distance.
    lamp_distance = np.linalg.norm(lamp - points, axis=1)
    to_lamp = (lamp - points) / lamp_distance[:, None]
    lit = _distance_to_ball(points + 1e-6 * normals, to_lamp) > lamp_distance
    light = lit * np.maximum((normals * to_lamp).sum(axis=1), 0) / lamp_distance**2
    exposure = 6 * 7**intensity * light
    return colours * (AMBIENT + (1 - AMBIENT) * -np.expm1(-exposure))[:, None]


def _camera_rays(size: int) -> Array:
    """Unit rays of a pinhole camera, row by row from the top left."""
    forward = np.array([0.0, -np.sin(CAMERA_TILT), -np.cos(CAMERA_TILT)])
    right = np.array([1.0, 0.0, 0.0])
    down, across = HALF_VIEW * ((2 * np.indices((size, size)).reshape(2, -1, 1) + 1) / size - 1)
    rays = forward + across * right - down * np.cross(right, forward)
    return rays / np.linalg.norm(rays, axis=1, keepdims=True)


def _distance_to_ball(origins: Array, rays: Array) -> Array:
    """How far each unit ray travels before it enters the ball; infinite where it misses."""
    offset = BALL_CENTRE - origins
    along = (offset * rays).sum(axis=-1)
    half_chord_squared = BALL_RADIUS**2 - ((offset**2).sum(axis=-1) - along**2)
    hits = (half_chord_squared > 0) & (along > 0)
    return np.where(hits, along - np.sqrt(np.abs(half_chord_squared)), np.inf)
