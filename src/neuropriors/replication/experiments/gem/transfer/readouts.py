"""Train until the accuracy stalls, and give a frozen first layer a readout for a new task.

Every readout is one linear layer on fixed features, so the frozen weights are never in reach of an
optimiser.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from math import nan
from typing import Self

import numpy as np
import torch
from torch import Tensor

from neuropriors.arrays import Arrays
from neuropriors.replication.experiments.gem import CLASSES
from neuropriors.replication.experiments.gem.transfer import Controlled, Train
from neuropriors.replication.training.gem.architecture import Architecture
from neuropriors.replication.training.gem.logistic import logistic_regression
from neuropriors.replication.training.gem.stack import Stack
from neuropriors.replication.training.gem.trainer import (
    SAMPLES_AT_ONCE,
    Samples,
    minibatches,
    train_stack,
)
from neuropriors.replication.training.products import LANES
from neuropriors.replication.training.schedules import constant

# Whitening stops at this share of the largest variance, near which float32's rounding begins.
# S-GEM's smooth features need the whole range, and so a covariance in double precision.
LEAST_VARIANCE = 1e-10


def through(frozen: Callable[[Tensor], Tensor], samples: Samples) -> Samples:
    """What a function of a stack of one network makes of the samples."""
    (example,) = frozen(samples.inputs[:1])
    space = np.empty((len(samples.inputs), example.shape[1]), np.float32)  # in huge pages
    features = torch.from_numpy(space).to(example.device)
    for start in range(0, len(features), SAMPLES_AT_ONCE):
        part = slice(start, start + SAMPLES_AT_ONCE)
        features[part] = frozen(samples.inputs[part])[0]
    return Samples(features, samples.labels)


@dataclass(frozen=True)
class Task:
    name: str
    train: Samples
    validation: Samples
    test: Samples

    @classmethod
    def load(cls, name: str, data: Arrays, device: str) -> Self:
        splits = "train", "validation", "test"
        return cls(name, *(Samples.load(data, f"{name}_{split}", device) for split in splits))


@dataclass(frozen=True)
class Trained:
    """A stack of one network, and how the last stage of its training ended."""

    network: Stack
    steps: int = 0
    converged: bool = True  # False if it met its limit of steps first
    best_check: float = nan  # the figure that the authors report


def has_stalled(checks: Sequence[float], patience: int) -> bool:
    """Whether the last `patience` checks are all below the best.

    >>> has_stalled([0.5, 0.7, 0.6, 0.65], 2), has_stalled([0.5, 0.7, 0.6, 0.7], 2)
    (True, False)
    """
    return max(checks[-patience:]) < max(checks)


def train_until_stalled(
    network: Stack, task: Task, random: np.random.Generator, rate: float, settings: Train
) -> Trained:
    """Train a stack of one network, in place."""
    validation, rule = task.validation, settings.stopping
    check_batches = minibatches([random], len(validation.labels), rule.check_images)
    checks: list[float] = []

    def check(network: Stack, done: int) -> bool:
        (chosen,) = next(check_batches)
        (guesses,) = network.outputs(validation.inputs[chosen]).argmax(dim=-1)
        checks.append(float((guesses == validation.labels[chosen]).float().mean()))
        return has_stalled(checks, rule.patience)

    train_stack(
        network,
        task.train.objective(CLASSES, [random], settings.batch),
        steps=rule.most_steps,
        rate=constant(rate),
        observe=check,
        after=range(rule.check_every, rule.most_steps + 1, rule.check_every),
    )
    converged = has_stalled(checks, rule.patience)
    steps = len(checks) * rule.check_every if converged else rule.most_steps
    return Trained(network, steps, converged, max(checks))


@dataclass(frozen=True)
class Readout:
    """A stack of one network, seen as frozen features and the matrix that reads them."""

    network: Stack
    features: Callable[[Tensor], Tensor]
    matrix: str  # the name of the tensor, classes x features
    bias_learns: bool

    def replaced(self, weight: Tensor, bias: Tensor) -> Stack:
        return self.network.with_tensors({self.matrix: weight, "2.bias": bias})


def kept_readout(network: Stack) -> Readout:
    """The MLP's transfer: its own output layer goes on learning."""
    return Readout(network, network.layer(0), "2.weight", bias_learns=True)


def evolving_readout(network: Stack) -> Readout:
    """Evolutionary transfer: of W = c X_hidden O X_output^T, only X_output learns."""
    hidden, to_genes = network.layer(0), network.identity(1) @ network.rule(1)
    return Readout(network, lambda x: hidden(x) @ to_genes, "2.post.expression", bias_learns=False)


def fresh_readout(network: Stack, random: np.random.Generator) -> Readout:
    """Learning transfer: a new dense output layer, with no encoding."""
    architecture = Architecture(network.architecture.sizes[1:], "direct")
    fresh = Stack.initial(architecture, [random], str(network.device)).tensors
    dense = network.dense().with_tensors({"2.weight": fresh["0.weight"], "2.bias": fresh["0.bias"]})
    return Readout(dense, network.layer(0), "2.weight", bias_learns=True)


def fit_with_adam(
    readout: Readout, task: Task, random: np.random.Generator, rate: float, settings: Train
) -> Trained:
    """The authors' protocol: minibatches, from the readout's present weights."""
    tensors = readout.network.tensors
    weight, bias = tensors[readout.matrix].clone(), tensors["2.bias"].clone()
    _, classes, features = weight.shape
    layer = Stack(
        Architecture((features, classes), "direct"),
        {"0.weight": weight, "0.bias": bias},
        learned=("0.weight", "0.bias") if readout.bias_learns else ("0.weight",),
    )
    train, validation = (through(readout.features, part) for part in (task.train, task.validation))
    on_features = replace(task, train=train, validation=validation)
    trained = train_until_stalled(layer, on_features, random, rate, settings)
    return replace(trained, network=readout.replaced(weight, bias))


def fit_to_convergence(readout: Readout, task: Task, settings: Controlled) -> Trained:
    """The controlled protocol: logistic regression on whitened features, with a bias.

    Whitening keeps a layer's scale and conditioning out of its score, and speeds up L-BFGS.
    """
    features = through(readout.features, task.train).inputs.cpu()
    mean = features.mean(dim=0)
    features -= mean
    # NumPy knows that a matrix's product with itself is symmetric, and computes half of it.
    parts = (part.double().numpy() for part in features.split(2 * SAMPLES_AT_ONCE))
    covariance = torch.from_numpy(sum(part.T @ part for part in parts) / len(features))
    if not 0 < covariance.trace() < torch.inf:  # a dead or diverged layer leaves nothing to read
        return Trained(readout.network, converged=False)
    variances, directions = torch.linalg.eigh(covariance)
    kept = variances > LEAST_VARIANCE * variances.max()
    whiten = (directions[:, kept] / variances[kept].sqrt()).float()
    # Columns of zeros fill whole vectors, and the last of them then carries the bias.
    whiten = torch.nn.functional.pad(whiten, (0, LANES - whiten.shape[1] % LANES))
    whitened = np.matmul(features.numpy(), whiten.numpy())
    precisions = np.full(whiten.shape[1], settings.readout_penalty)
    whitened[:, -1], precisions[-1] = 1, 0

    targets = np.eye(CLASSES, dtype=np.float32)[task.train.labels.cpu()]
    fitted, steps = logistic_regression(whitened, targets, precisions, settings.readout_iterations)
    weight = torch.tensor(fitted).float() @ whiten.T
    bias = torch.tensor(fitted[:, -1]).float() - weight @ mean
    network = readout.replaced(*(part[None].to(readout.network.device) for part in (weight, bias)))
    return Trained(network, steps, steps < settings.readout_iterations)
