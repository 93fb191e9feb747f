"""The images, with the name of their set."""

from pathlib import Path

from neuropriors.arrays import Arrays
from neuropriors.replication.experiments.gem.images.sets import load_images
from neuropriors.replication.experiments.gem.training_structure import Data


def make(settings: Data, data_dir: Path) -> Arrays:
    return load_images(settings.images, data_dir).arrays()
