"""Clean digits to train on, and one corrupted copy of the test set that every run is scored on."""

from pathlib import Path

import numpy as np

from neuropriors.arrays import Array, Arrays
from neuropriors.replication.core.runs import generator
from neuropriors.replication.experiments.gem.denoising import Data
from neuropriors.replication.experiments.gem.images import load_images


def corrupt(images: Array, erased: float, random: np.random.Generator) -> Array:
    """Set each pixel to 0 with probability `erased`."""
    return images * (random.random(images.shape, dtype=np.float32) >= erased)


def make(settings: Data, data_dir: Path) -> Arrays:
    images = load_images(settings, data_dir)
    return {
        "name": images["name"],
        "erased": np.array(settings.erased),
        "train": images["train_images"],
        "clean": images["test_images"],
        "corrupted": corrupt(images["test_images"], settings.erased, generator("test noise", 0)),
        # The first test image of each class.
        "examples": np.unique(images["test_labels"], return_index=True)[1],
    }
