"""Both tasks' images, each split three ways."""

from pathlib import Path

import numpy as np

from neuropriors.arrays import Arrays
from neuropriors.errors import InputError
from neuropriors.replication.experiments.gem import Data as Images
from neuropriors.replication.experiments.gem.images import load_images
from neuropriors.replication.experiments.gem.transfer import Data


def make(settings: Data, data_dir: Path) -> Arrays:
    """Arrays are named TASK_SPLIT_images and TASK_SPLIT_labels."""
    arrays: Arrays = {}
    for task, name in ("digits", settings.digits), ("shapes", settings.shapes):
        images = load_images(Images(images=name), data_dir)
        if 2 * settings.validation > (count := len(images["train_labels"])):
            raise InputError(
                f"transfer holds out {settings.validation:,} images for validation, but {name} has "
                f"{count:,} to train on. Set data.validation to half or fewer."
            )
        for part in "images", "labels":
            kept, held_out = np.split(images[f"train_{part}"], [count - settings.validation])
            images |= {f"train_{part}": kept, f"validation_{part}": held_out}
        arrays |= {f"{task}_{key}": array for key, array in images.items()}
    return arrays
