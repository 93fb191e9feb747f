"""The images, with the name of their set."""

from neuropriors.replication.experiments.gem.images import load_images

make = load_images
