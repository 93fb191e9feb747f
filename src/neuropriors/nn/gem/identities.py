"""Cell identities: how strongly each neuron of a layer expresses each gene (the matrix X)."""

import math

import torch
from torch import Tensor, nn

Grid = tuple[int, int]


def positions(neurons: int) -> Tensor:
    """Evenly spaced places along one axis of the sheet [-1, 1]², end points included."""
    return torch.linspace(-1, 1, neurons) if neurons > 1 else torch.zeros(1)


def _hold(module: nn.Module, name: str, value: Tensor, learned: bool) -> None:
    """Keep `value` as a parameter, or as a buffer that is saved but neither trained nor counted."""
    if learned:
        module.register_parameter(name, nn.Parameter(value))
    else:
        module.register_buffer(name, value)


class FreeIdentity(nn.Module):
    """GEM's identities: every neuron has its own level of every gene."""

    expression: Tensor

    def __init__(self, neurons: int, genes: int, learned: bool) -> None:
        super().__init__()
        _hold(self, "expression", torch.randn(neurons, genes), learned)

    def forward(self) -> Tensor:
        """X, neurons x genes."""
        return self.expression


class SpatialIdentity(nn.Module):
    """S-GEM's identities: each gene is a Gaussian over the sheet that the neurons lie on.

    Its centre is tanh(`centre`), which keeps it on the sheet, and its width exp(-`sharpness`).
    """

    centre: Tensor
    sharpness: Tensor

    def __init__(self, grid: Grid, genes: int, width: float, learned: bool) -> None:
        super().__init__()
        self.grid = grid
        uniform = 2 * torch.rand(genes, 2) - 1
        # Centres that can move start within ±tanh(1), as the authors'; fixed ones cover the sheet.
        _hold(self, "centre", uniform if learned else torch.atanh(uniform * (1 - 1e-6)), learned)
        _hold(self, "sharpness", torch.full((genes,), -math.log(width)), learned)

    def forward(self) -> Tensor:
        """X[n, g] = exp(-|position_n - μ_g|² / σ_g²), neurons x genes, row by row."""
        places = torch.cartesian_prod(*map(positions, self.grid)).to(self.centre)
        squared_distance = (places[:, None] - torch.tanh(self.centre)).square().sum(-1)
        return torch.exp(-squared_distance * torch.exp(2 * self.sharpness))

    def extra_repr(self) -> str:
        return f"grid={self.grid}"


Identity = FreeIdentity | SpatialIdentity
