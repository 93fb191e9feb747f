"""Train perceptrons as one stack, or convolutional autoencoders one after another."""

from collections.abc import Iterator

import numpy as np
import torch
from torch import Tensor
from torch.nn.utils import parameters_to_vector, vector_to_parameters

from neuropriors.arrays import Array, Arrays
from neuropriors.replication.core.runs import Run, Shard, generator
from neuropriors.replication.experiments.feedforward.lattice_data import training_points
from neuropriors.replication.experiments.feedforward.qlae import Train, model
from neuropriors.replication.training import autoencoder, schedules
from neuropriors.replication.training.checkpoint import Checkpoint
from neuropriors.replication.training.ensemble import find_device, fit, minibatches, stack


def train(settings: Train, data: Arrays, shard: Shard) -> list[Run]:
    """Each run stores its `weights` as one vector, and what `evaluate` finds."""
    device = find_device(shard.device)
    images = torch.as_tensor(data["images"], device=device).permute(0, 3, 1, 2).contiguous() / 255
    runs = shard.runs(name for name in data["condition"] if settings.group(name) == shard.group)
    if settings.widths:
        return [convolutional(settings, data, images, shard, *run) for run in runs]
    return [*perceptrons(settings, data, images, shard, runs)]


class Components:
    """The first principal components of images, scaled so that their variances sum to 1."""

    def __init__(self, images: Tensor, count: int) -> None:
        self.mean = images.mean(dim=0)
        left, sizes, right = torch.linalg.svd((images - self.mean).flatten(1), full_matrices=False)
        scale = sizes[:count].norm() / len(images) ** 0.5
        self.scores = left[:, :count] * sizes[:count] / scale
        self.basis = scale * right[:count]

    def images(self, scores: Tensor) -> Tensor:
        """The images that have these scores, clipped to [0, 1]."""
        return (self.mean + (scores @ self.basis).view(-1, *self.mean.shape)).clamp(0, 1)


def perceptrons(
    settings: Train, data: Arrays, images: Tensor, shard: Shard, runs: list[tuple[str, int]]
) -> Iterator[Run]:
    """The loss is the squared error of the images' components, as a share of their variance."""
    # Every condition has the same components, so that only the images that it shows differ.
    components = Components(images, settings.components)
    scores, rngs = components.scores, [generator(*run) for run in runs]
    sizes = autoencoder.Sizes(scores.shape[1], settings.hidden, settings.latents, settings.levels)
    parameters = stack([autoencoder.initialise(sizes, None, rng) for rng in rngs], shard.device)
    picks = minibatches(rngs, [training_points(data, name) for name, _ in runs], settings.batch)
    decays = [settings.weight_decay, 0] * 3  # of each layer's weights and biases
    failed = fit(
        parameters,
        autoencoder.gradient(sizes, autoencoder.Costs(sizes.sources), scores, picks),
        steps=settings.steps,
        rate=learning_rate(settings),
        weight_decay={
            half: np.repeat(decays, autoencoder.part_sizes(getattr(sizes, half)))
            for half in parameters
        },
    )
    latents, recovered = autoencoder.autoencode(parameters, sizes, scores.expand(len(runs), -1, -1))
    weights = torch.hstack([*parameters.values()]).cpu().numpy()
    for row, run in enumerate(runs):
        found = evaluate(latents[row], components.images(recovered[row]), images, data["shown"])
        found["weights"] = weights[row]
        yield Run(*run, found, bool(failed[row]), {"model": "perceptron"})


def convolutional(
    settings: Train, data: Arrays, images: Tensor, shard: Shard, name: str, seed: int
) -> Run:
    rng, points = generator(name, seed), training_points(data, name)
    network = initial_model(settings, images.shape[-1], rng).to(images.device)
    saved = Checkpoint(shard.checkpoints / f"{name}-{seed}.pt", rng) if shard.checkpoints else None
    weights, failed = optimise(network, settings, images, points, rng, saved)
    with torch.no_grad():
        latents = torch.cat([network.encode(some) for some in images.split(settings.batch)])
        logits = torch.cat([network.decode(some) for some in latents.split(settings.batch)])
    found = evaluate(latents, logits.sigmoid(), images, data["shown"])
    return Run(name, seed, found | {"weights": weights}, failed)


def initial_model(settings: Train, image_size: int, rng: np.random.Generator) -> model.Qlae:
    with torch.random.fork_rng(devices=[]):
        torch.default_generator.manual_seed(int(rng.integers(2**63)))
        return model.Qlae(settings, image_size)


def optimise(
    network: model.Qlae,
    settings: Train,
    images: Tensor,
    points: Array,
    rng: np.random.Generator,
    checkpoint: Checkpoint | None = None,
) -> tuple[Array, bool]:
    """Run AdamW on minibatches of `images[points]`; return the weights and whether it diverged."""
    tensors = list(network.parameters())
    weights = parameters_to_vector(tensors).detach()
    vector_to_parameters(weights, tensors)  # the model's tensors become views of this one vector

    def gradient(parameters: object, step: int) -> tuple[Tensor, dict[str, Tensor]]:
        loss = network.loss(images[rng.choice(points, settings.batch).tolist()])
        gradients = torch.cat([grad.flatten() for grad in torch.autograd.grad(loss, tensors)])
        clipped = gradients.clamp_(-settings.clip_value, settings.clip_value)
        return loss.detach()[None], {"weights": clipped[None]}

    (failed,) = fit(
        {"weights": weights[None]},
        gradient,
        steps=settings.steps,
        rate=learning_rate(settings),
        weight_decay=settings.weight_decay,
        checkpoint=checkpoint,
    )
    return weights.cpu().numpy(), bool(failed)


def learning_rate(settings: Train) -> schedules.Schedule:
    return {
        "constant": schedules.constant(settings.lr),
        "cosine": schedules.cosine(settings.lr, settings.steps),
        "plateau": schedules.plateau(settings.lr, settings.steps),
    }[settings.schedule]


def evaluate(latents: Tensor, decoded: Tensor, images: Tensor, shown: Array) -> Arrays:
    """For every image: its `latents`, its mean squared `error`, and which image is `nearest` to
    its reconstruction. For the `shown` images: their `reconstructions`, as 8-bit pixels."""
    found = {
        "latents": latents,
        "error": (decoded - images).square().mean(dim=(1, 2, 3)),
        "nearest": torch.cdist(decoded.flatten(1), images.flatten(1)).argmin(dim=1),
        "reconstructions": (255 * decoded[shown[:, 2].tolist()]).round().byte().permute(0, 2, 3, 1),
    }
    return {name: tensor.cpu().numpy() for name, tensor in found.items()}
