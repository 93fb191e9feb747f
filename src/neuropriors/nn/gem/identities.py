"""Cell identities: how strongly each neuron of a layer expresses each gene (the matrix X)."""

import math
from typing import Any

import torch
from torch import Generator, Tensor, nn

from neuropriors.errors import InputError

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

    def __init__(self, neurons: int, genes: int, learned: bool, random: Generator | None) -> None:
        super().__init__()
        _hold(self, "expression", torch.randn(neurons, genes, generator=random), learned)

    def forward(self) -> Tensor:
        """X, neurons x genes."""
        return self.expression


class SpatialIdentity(nn.Module):
    """S-GEM's identities: each gene is a Gaussian over the sheet that the neurons lie on.

    Its centre is tanh(`centre`), which keeps it on the sheet, and its width exp(-`sharpness`).
    """

    centre: Tensor
    sharpness: Tensor

    def __init__(
        self, grid: Grid, genes: int, width: float, learned: bool, random: Generator | None
    ) -> None:
        super().__init__()
        self.grid = grid
        uniform = 2 * torch.rand(genes, 2, generator=random) - 1
        # Centres that can move start within ±tanh(1), as the authors'; fixed ones cover the sheet.
        _hold(self, "centre", uniform if learned else torch.atanh(uniform * (1 - 1e-6)), learned)
        _hold(self, "sharpness", torch.full((genes,), -math.log(width)), learned)

    def forward(self) -> Tensor:
        """X[n, g] = exp(-|position_n - μ_g|² / σ_g²), neurons x genes, row by row."""
        rows, columns = self.grid
        places = torch.cartesian_prod(positions(rows), positions(columns)).to(self.centre)
        squared_distance = (places[:, None] - torch.tanh(self.centre)).square().sum(-1)
        return torch.exp(-squared_distance * torch.exp(2 * self.sharpness))

    def extra_repr(self) -> str:
        return f"grid={self.grid}"

    def get_extra_state(self) -> Tensor:
        """The grid goes into a `state_dict`, as no tensor's shape gives it away."""
        return torch.tensor(self.grid, device="cpu")

    def set_extra_state(self, state: Tensor) -> None:
        """Refuse genes that were learned on another grid. Nothing is set."""
        if not state.is_meta and tuple(state.tolist()) != self.grid:
            raise InputError(
                f"The state was saved with the grid {tuple(state.tolist())} where this model has "
                f"{self.grid}. Encode the model with the grids that it was trained with."
            )

    def _load_from_state_dict(self, state: dict[str, Any], prefix: str, *rest: Any) -> None:
        # A state from the first release has no grid.
        state.setdefault(f"{prefix}_extra_state", self.get_extra_state())
        super()._load_from_state_dict(state, prefix, *rest)


Identity = FreeIdentity | SpatialIdentity
