"""A ray-traced room that stands in for Isaac3D: a ball on a floor before a wall, under one lamp.

It varies the same four factors as the range paper's subset of Isaac3D. The x axis points right,
y up and z from the wall towards the camera; the ball's centre is above the origin.
"""

import numpy as np

from neuropriors.arrays import Array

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


def render(factors: Array, size: int) -> Array:
    """8-bit images, samples x size x size x RGB, of factors that each lie in [0, 1].

    The columns of `factors` are camera height, light intensity, light direction and wall colour.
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
