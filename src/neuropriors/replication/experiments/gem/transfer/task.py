"""A classification task on pixels, or on the features that a frozen layer makes of them."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Self

import numpy as np
import torch
from torch import Tensor

from neuropriors.arrays import Arrays
from neuropriors.replication.experiments.gem.batches import pixels
from neuropriors.replication.experiments.gem.stack import Stack
from neuropriors.replication.experiments.gem.training import SAMPLES_AT_ONCE, accuracy


@dataclass(frozen=True)
class Samples:
    inputs: Tensor
    labels: Tensor

    def through(self, frozen: Callable[[Tensor], Tensor]) -> Self:
        """What a function of a stack of one network makes of these samples."""
        (example,) = frozen(self.inputs[:1])
        space = np.empty((len(self.inputs), example.shape[1]), np.float32)  # in huge pages
        features = torch.from_numpy(space).to(example.device)
        for inputs, part in zip(
            self.inputs.split(SAMPLES_AT_ONCE), features.split(SAMPLES_AT_ONCE), strict=True
        ):
            part.copy_(frozen(inputs)[0])
        return replace(self, inputs=features)

    def accuracy(self, network: Stack) -> float:
        """The fraction that a stack of one network classifies rightly; NaN if it has diverged."""
        return accuracy(network, self.inputs, self.labels.cpu().numpy()).item()


@dataclass(frozen=True)
class Task:
    name: str
    train: Samples
    validation: Samples
    test: Samples

    @classmethod
    def load(cls, name: str, data: Arrays, device: torch.device) -> Self:
        def samples(split: str) -> Samples:
            images, labels = (data[f"{name}_{split}_{part}"] for part in ("images", "labels"))
            return Samples(pixels(images, device), torch.tensor(labels).to(device))

        return cls(name, samples("train"), samples("validation"), samples("test"))

    def through(self, frozen: Callable[[Tensor], Tensor]) -> Self:
        """The task that a readout faces. The features are computed here, once."""
        splits = {name: getattr(self, name) for name in ("train", "validation", "test")}
        return replace(self, **{name: samples.through(frozen) for name, samples in splits.items()})
