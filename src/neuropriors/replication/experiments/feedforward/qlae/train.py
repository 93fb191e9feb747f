"""Train one condition's autoencoders, one after another."""

import numpy as np
import torch
from torch import Tensor
from torch.nn.utils import parameters_to_vector, vector_to_parameters

from neuropriors.arrays import Array, Arrays
from neuropriors.replication.core.runs import Run, Shard, generator
from neuropriors.replication.experiments.feedforward.lattice_data import training_points
from neuropriors.replication.experiments.feedforward.qlae import Train, group
from neuropriors.replication.experiments.feedforward.qlae.model import Dimensions, Qlae
from neuropriors.replication.training import schedules
from neuropriors.replication.training.checkpoint import Checkpoint
from neuropriors.replication.training.ensemble import Parameters, find_device, fit


def train(settings: Train, data: Arrays, shard: Shard) -> list[Run]:
    """Each run stores its `weights` as one vector, and what `evaluate` finds."""
    device = find_device(shard.device)
    images = torch.as_tensor(data["images"], device=device).permute(0, 3, 1, 2).contiguous() / 255
    runs = []
    for name, seed in shard.runs(c for c in data["condition"] if group(c) == shard.group):
        rng, points = generator(name, seed), training_points(data, name)
        model = initial_model(settings, images.shape[-1], rng).to(device)
        folder = shard.checkpoints
        saved = Checkpoint(folder / f"{name}-{seed}.pt", rng) if folder else None
        weights, failed = optimise(model, settings, images, points, rng, saved)
        found = evaluate(model, images, data["shown"][:, 2], settings.batch)
        runs.append(Run(name, seed, found | {"weights": weights}, failed))
    return runs


def initial_model(settings: Train, image_size: int, rng: np.random.Generator) -> Qlae:
    size = Dimensions(
        image_size,
        settings.widths,
        settings.blocks,
        settings.style_width,
        settings.latents,
        settings.levels,
    )
    with torch.random.fork_rng(devices=[]):
        torch.default_generator.manual_seed(int(rng.integers(2**63)))
        return Qlae(size)


def optimise(
    model: Qlae,
    settings: Train,
    images: Tensor,
    points: Array,
    rng: np.random.Generator,
    checkpoint: Checkpoint | None = None,
) -> tuple[Array, bool]:
    """Run AdamW on minibatches of `images[points]`; return the weights and whether it diverged."""
    tensors = list(model.parameters())
    weights = parameters_to_vector(tensors).detach()
    vector_to_parameters(weights, tensors)  # the model's tensors become views of this one vector

    def gradient(parameters: Parameters, step: int) -> tuple[Tensor, Parameters]:
        loss = model.loss(images[torch.from_numpy(rng.choice(points, settings.batch))])
        gradients = torch.cat([grad.flatten() for grad in torch.autograd.grad(loss, tensors)])
        clipped = gradients.clamp_(-settings.clip_value, settings.clip_value)
        return loss.detach()[None], {"weights": clipped[None]}

    if settings.schedule == "cosine":
        rate = schedules.cosine(settings.lr, settings.steps)
    else:
        rate = schedules.constant(settings.lr)
    (failed,) = fit(
        {"weights": weights[None]},
        gradient,
        steps=settings.steps,
        rate=rate,
        weight_decay=settings.weight_decay,
        checkpoint=checkpoint,
    )
    return weights.cpu().numpy(), bool(failed)


@torch.no_grad()
def evaluate(model: Qlae, images: Tensor, shown: Array, batch: int) -> Arrays:
    """For every image: its `latents`, its mean squared `error`, and which image is `nearest` to
    its reconstruction. For the `shown` images: their `reconstructions`, as 8-bit pixels."""
    latents = torch.cat([model.encode(some) for some in images.split(batch)])
    decoded = torch.cat([model.decode(some).sigmoid() for some in latents.split(batch)])
    found = {
        "latents": latents,
        "error": (decoded - images).square().mean(dim=(1, 2, 3)),
        "nearest": torch.cdist(decoded.flatten(1), images.flatten(1)).argmin(dim=1),
        "reconstructions": (255 * decoded[shown.tolist()]).round().byte().permute(0, 2, 3, 1),
    }
    return {name: tensor.cpu().numpy() for name, tensor in found.items()}
