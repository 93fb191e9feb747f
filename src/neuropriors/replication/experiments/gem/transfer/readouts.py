"""Train until the accuracy stalls, and give a frozen first layer a readout for a new task.

A readout is a network's last module: one linear layer, fitted on stored features. So the frozen
weights are never in reach of an optimiser.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cache
from math import nan
from typing import Self

import numpy as np
import torch
from numpy.random import Generator
from torch import Tensor, nn

from neuropriors.arrays import Array, Arrays
from neuropriors.replication.experiments.gem import CLASSES
from neuropriors.replication.experiments.gem.transfer import Controlled, Train
from neuropriors.replication.training.gem.logistic import logistic_regression
from neuropriors.replication.training.gem.networks import build, layers
from neuropriors.replication.training.gem.trainer import (
    SAMPLES_AT_ONCE,
    Samples,
    shuffled_batches,
    train_network,
)
from neuropriors.replication.training.products import LANES
from neuropriors.replication.training.schedules import constant

# Whitening stops at this share of the largest variance, near which float32's rounding begins.
# S-GEM's smooth features need the whole range, and so a covariance in double precision.
LEAST_VARIANCE = 1e-10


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
    """A network, and how the last stage of its training ended."""

    network: nn.Sequential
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
    network: nn.Sequential, task: Task, random: Generator, rate: float, settings: Train
) -> Trained:
    """Train the network in place."""
    validation, rule = task.validation, settings.stopping
    check_batches = shuffled_batches(random, len(validation.labels), rule.check_images)
    checks: list[float] = []

    def check() -> bool:
        chosen = next(check_batches)
        guesses = network(validation.inputs[chosen]).argmax(dim=-1).cpu().numpy()
        checks.append(float(np.mean(guesses == validation.labels[chosen])))
        return has_stalled(checks, rule.patience)

    objective = task.train.objective(CLASSES, random, settings.batch)
    after = range(rule.check_every, rule.most_steps + 1, rule.check_every)
    train_network(network, objective, rule.most_steps, constant(rate), check, after)
    converged = has_stalled(checks, rule.patience)
    steps = len(checks) * rule.check_every if converged else rule.most_steps
    return Trained(network, steps, converged, max(checks))


def linear(weight: Tensor, bias: nn.Parameter | None = None) -> nn.Linear:
    """A layer with a copy of these weights."""
    layer = nn.Linear(weight.shape[1], len(weight), bias=False, device="meta")
    layer.weight = nn.Parameter(weight.detach().clone(memory_format=torch.contiguous_format))
    layer.register_parameter("bias", bias)
    return layer


def own_readout(network: nn.Sequential) -> nn.Sequential:
    """The output layer goes on learning. Of S-GEM's c X_hidden O X_output^T, only X_output does."""
    output = layers(network)[-1]
    is_direct = isinstance(output, nn.Linear)
    bias = nn.Parameter(output.bias.detach().clone(), requires_grad=is_direct)
    if is_direct:
        return nn.Sequential(network[0], network[1], linear(output.weight, bias))
    to_genes = linear((output.pre() @ (output.scale * output.rule)).T)
    return nn.Sequential(network[0], network[1], to_genes, linear(output.post(), bias))


def fresh_readout(network: nn.Sequential, random: Generator, device: str) -> nn.Sequential:
    """Learning transfer: a new dense output layer, with no encoding."""
    sizes = layers(network)[0].out_features, CLASSES
    return nn.Sequential(network[0], network[1], *build(sizes, "direct", 0, random, device))


@cache
def scratch(rows: int, columns: int) -> Array:
    """The same memory at each call, since fresh memory takes as long to get as to fill."""
    return np.empty((rows, columns), np.float32)


@torch.no_grad()
def training_features(network: nn.Sequential, task: Task) -> Tensor:
    """What the readout sees of the training images. The next call overwrites it."""
    space = scratch(len(task.train.inputs), [*network][-1].in_features)
    features = torch.from_numpy(space).to(task.train.inputs.device)
    for start in range(0, len(features), SAMPLES_AT_ONCE):
        part = slice(start, start + SAMPLES_AT_ONCE)
        features[part] = network[:-1](task.train.inputs[part])
    return features


def fit_with_adam(
    network: nn.Sequential, task: Task, random: Generator, rate: float, settings: Train
) -> Trained:
    """The authors' protocol: minibatches, from the readout's present weights."""
    train = Samples(training_features(network, task), task.train.labels)
    validation = Samples(network[:-1](task.validation.inputs).detach(), task.validation.labels)
    on_features = replace(task, train=train, validation=validation)
    trained = train_until_stalled(nn.Sequential(network[-1]), on_features, random, rate, settings)
    return replace(trained, network=network)


def fit_to_convergence(network: nn.Sequential, task: Task, settings: Controlled) -> Trained:
    """The controlled protocol: logistic regression on whitened features, with a bias.

    Whitening keeps a layer's scale and conditioning out of its score, and speeds up L-BFGS.
    """
    features = training_features(network, task).cpu()
    (samples, width), mean = features.shape, features.mean(dim=0)
    features -= mean
    # NumPy knows that a matrix's product with itself is symmetric, and computes half of it.
    parts = (part.double().numpy() for part in features.split(SAMPLES_AT_ONCE))
    covariance = torch.from_numpy(sum(part.T @ part for part in parts) / samples)
    if not 0 < covariance.trace() < torch.inf:  # a dead or diverged layer leaves nothing to read
        return Trained(network, converged=False)
    variances, directions = torch.linalg.eigh(covariance)
    kept = variances > LEAST_VARIANCE * variances.max()
    whiten = (directions[:, kept] / variances[kept].sqrt()).float()
    # Columns of zeros fill whole vectors, and the last of them then carries the bias.
    whiten = nn.functional.pad(whiten, (0, LANES - whiten.shape[1] % LANES))
    space = scratch(samples, width + LANES).ravel()[: samples * whiten.shape[1]]
    whitened = np.matmul(features.numpy(), whiten.numpy(), out=space.reshape(samples, -1))
    precisions = np.full(whiten.shape[1], settings.readout_penalty)
    whitened[:, -1], precisions[-1] = 1, 0

    targets = np.eye(CLASSES, dtype=np.float32)[task.train.labels]
    fitted, steps = logistic_regression(whitened, targets, precisions, settings.readout_iterations)
    weight = torch.tensor(fitted).float() @ whiten.T
    bias = torch.tensor(fitted[:, -1]).float() - weight @ mean
    network[-1].load_state_dict({"weight": weight, "bias": bias})
    return Trained(network, steps, steps < settings.readout_iterations)
