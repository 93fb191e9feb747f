"""The range paper's quantised-latent autoencoder (App. G.2), at any width, depth and size.

Its few latents are each rounded to fixed levels. Its encoder is residual and convolutional. Its
decoder starts from a learned constant, and the latents set the scale and shift of its instance
norms. The small QLAE that a CPU can train is in training/autoencoder.py.
"""

from itertools import pairwise

import torch
from torch import Tensor, nn
from torch.nn import functional

from neuropriors.replication.experiments.feedforward.qlae import Train
from neuropriors.replication.training.autoencoder import quantise

RGB = 3


class EncoderBlock(nn.Module):
    """Twice (convolution, instance norm, GELU), plus a skip."""

    def __init__(self, inputs: int, width: int) -> None:
        super().__init__()
        # A group a channel is an instance norm, and is the faster of PyTorch's two routes to it.
        self.body = nn.Sequential(
            *(_convolution(inputs, width), nn.GroupNorm(width, width), nn.GELU()),
            *(_convolution(width, width), nn.GroupNorm(width, width), nn.GELU()),
        )
        self.skip = nn.Identity() if inputs == width else nn.Conv2d(inputs, width, 1)

    def forward(self, features: Tensor) -> Tensor:
        return self.skip(features) + self.body(features)


class DecoderBlock(nn.Module):
    """As `EncoderBlock`, with each norm's scale and shift read from the style vector."""

    def __init__(self, width: int, style_width: int) -> None:
        super().__init__()
        self.convolutions = nn.ModuleList(_convolution(width, width) for _ in range(2))
        self.modulations = nn.ModuleList(nn.Linear(style_width, 2 * width) for _ in range(2))
        self.norm = nn.GroupNorm(width, width, affine=False)

    def forward(self, features: Tensor, style: Tensor) -> Tensor:
        body = features
        for convolution, modulation in zip(self.convolutions, self.modulations, strict=True):
            scale, shift = modulation(style)[..., None, None].chunk(2, dim=1)
            body = functional.gelu(torch.addcmul(shift, 1 + scale, self.norm(convolution(body))))
        return features + body


class DecoderStage(nn.Module):
    """Residual blocks, then a doubling of the image and a convolution to the next width."""

    def __init__(self, width: int, outputs: int, blocks: int, style_width: int) -> None:
        super().__init__()
        self.blocks = nn.ModuleList(DecoderBlock(width, style_width) for _ in range(blocks))
        self.enlarge = nn.Sequential(nn.Upsample(scale_factor=2), _convolution(width, outputs))

    def forward(self, features: Tensor, style: Tensor) -> Tensor:
        for block in self.blocks:
            features = block(features, style)
        return self.enlarge(features)


class Qlae(nn.Module):
    """Images are samples x RGB x height x width, with values in [0, 1].

    Each stage of the encoder halves the image, and the decoder's stages are twice as wide.
    """

    def __init__(self, size: Train, image_size: int) -> None:
        super().__init__()
        self.levels = size.levels
        doubled = [2 * width for width in size.widths]

        self.encoder = nn.Sequential()
        for inputs, width in zip([RGB, *doubled[:-1]], size.widths, strict=True):
            for block in range(size.blocks):
                self.encoder.append(EncoderBlock(width if block else inputs, width))
            # Space-to-depth followed by a 1 x 1 convolution, as one operation.
            self.encoder.append(nn.Conv2d(width, 2 * width, kernel_size=2, stride=2))
        head_width = 2 * size.style_width
        self.head = nn.Sequential(
            _dense(doubled[-1], head_width), nn.Linear(head_width, size.latents)
        )

        self.style = nn.Sequential(
            _dense(size.latents, size.style_width), _dense(size.style_width, size.style_width)
        )
        side = image_size // 2 ** len(size.widths)
        self.start = nn.Parameter(torch.ones(doubled[-1], side, side))
        self.stages = nn.ModuleList(
            DecoderStage(width, outputs, size.blocks, size.style_width)
            for width, outputs in pairwise([*reversed(doubled), RGB])
        )

    def encode(self, images: Tensor) -> Tensor:
        """The quantised latents, samples x latents."""
        features = self.encoder(_channels_last(2 * images - 1)).mean(dim=(2, 3))
        return quantise(self.head(features), self.levels)

    def decode(self, latents: Tensor) -> Tensor:
        """The logits of each pixel."""
        style = self.style(latents)
        features = _channels_last(self.start.expand(len(latents), -1, -1, -1))
        for stage in self.stages:
            features = stage(features, style)
        return features

    def loss(self, images: Tensor) -> Tensor:
        """Mean binary cross-entropy a pixel. Weight decay is the optimiser's job."""
        return functional.binary_cross_entropy_with_logits(self.decode(self.encode(images)), images)


def _channels_last(features: Tensor) -> Tensor:
    """The same numbers, laid out so that a convolution need not reorder them."""
    return features.contiguous(memory_format=torch.channels_last)


def _convolution(inputs: int, outputs: int) -> nn.Module:
    return nn.Conv2d(inputs, outputs, kernel_size=3, padding=1)


def _dense(inputs: int, outputs: int) -> nn.Module:
    return nn.Sequential(nn.Linear(inputs, outputs), nn.LayerNorm(outputs), nn.GELU())
