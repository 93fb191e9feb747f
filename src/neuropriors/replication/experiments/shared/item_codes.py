"""The vectors that stand for remembered items, in the memory tasks and in their theory."""

from typing import Literal

import numpy as np

from neuropriors.arrays import Array

Code = Literal["one-hot", "circle", "monkey"]

LOCATIONS = 6

# Dot products between prefrontal responses to six single locations, centred, with the first of
# length 1. Recorded by Xie et al. (2022); computed from the item code that the range paper used.
MONKEY_SIMILARITY = np.array(
    [
        [1.0000, -0.2243, -0.4233, -0.3135, -0.1312, 0.0922],
        [-0.2243, 0.6881, -0.0278, -0.1518, -0.1253, -0.1589],
        [-0.4233, -0.0278, 0.9162, 0.0280, -0.2129, -0.2803],
        [-0.3135, -0.1518, 0.0280, 0.7291, -0.0585, -0.2333],
        [-0.1312, -0.1253, -0.2129, -0.0585, 0.5948, -0.0670],
        [0.0922, -0.1589, -0.2803, -0.2333, -0.0670, 0.6472],
    ]
)


def circle(items: int) -> Array:
    """Items x 2: points spread evenly on the unit circle."""
    angles = 2 * np.pi * np.arange(items) / items
    return np.column_stack([np.cos(angles), np.sin(angles)])


def location_code(code: Code) -> Array:
    """Locations x channels: the vector that stands for each location (App. I.3)."""
    if code == "one-hot":
        return np.eye(LOCATIONS)
    if code == "circle":
        return circle(LOCATIONS)
    variances, directions = np.linalg.eigh(MONKEY_SIMILARITY)
    vectors = directions[:, 1:] * np.sqrt(variances[1:])
    return vectors - vectors.mean(axis=0)
