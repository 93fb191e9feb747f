"""The digits to classify."""

from pathlib import Path

from neuropriors.arrays import Arrays
from neuropriors.replication.experiments.gem.gem_weights import Data
from neuropriors.replication.experiments.gem.images.sets import load_images


def make(settings: Data, data_dir: Path) -> Arrays:
    return load_images(settings.images, data_dir).arrays()
