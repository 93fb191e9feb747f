"""Both tasks' images, each split three ways."""

from pathlib import Path

import numpy as np

from neuropriors.arrays import Arrays
from neuropriors.errors import InputError
from neuropriors.replication.experiments.gem.images.sets import load_images
from neuropriors.replication.experiments.gem.transfer import Data


def make(settings: Data, data_dir: Path) -> Arrays:
    """Arrays are named TASK_SPLIT_images and TASK_SPLIT_labels."""
    arrays = {}
    for task, name in ("digits", settings.digits), ("shapes", settings.shapes):
        images = load_images(name, data_dir)
        if 2 * settings.validation > len(images.train_labels):
            raise InputError(
                f"transfer holds out {settings.validation:,} images for validation, but {name} has "
                f"{len(images.train_labels):,} to train on. Set data.validation to half or fewer."
            )
        kept, held_out = slice(-settings.validation), slice(-settings.validation, None)
        splits = {
            "train": (images.train_images[kept], images.train_labels[kept]),
            "validation": (images.train_images[held_out], images.train_labels[held_out]),
            "test": (images.test_images, images.test_labels),
        }
        arrays[f"{task}_name"] = np.array(name)
        for split, (pictures, labels) in splits.items():
            arrays |= {f"{task}_{split}_images": pictures, f"{task}_{split}_labels": labels}
    return arrays
