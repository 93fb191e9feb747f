"""An image for each combination of four factors, and a training distribution a condition."""

from pathlib import Path

import numpy as np

from neuropriors.arrays import Array, Arrays
from neuropriors.replication.experiments.feedforward.lattice_data import distributions
from neuropriors.replication.experiments.feedforward.qlae import Data, isaac3d, room

FACTORS = ("camera height", "light intensity", "light direction", "wall colour")
LEVELS = tuple(isaac3d.VARIED.values())
ANCHOR = (1, 2, 1, 0)  # the image from which the panel varies one factor at a time


def make(settings: Data, data_dir: Path) -> Arrays:
    """`images` is points x height x width x RGB; `shown` lists the points that the panel draws."""
    data = distributions(settings, LEVELS)
    stand_in = settings.images == "room"
    if stand_in:
        images = room.render(data["sources"], settings.image_size)
    else:
        images = isaac3d.load_subset(data_dir)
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
