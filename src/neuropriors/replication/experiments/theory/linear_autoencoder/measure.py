"""Each trained network beside the exact optimum of its design."""

import numpy as np
import pandas as pd

from neuropriors.arrays import Array, Arrays
from neuropriors.replication.core.runs import Run
from neuropriors.replication.core.tables import Tables
from neuropriors.replication.experiments.theory.designs import DIAGONAL, range_rows
from neuropriors.replication.experiments.theory.linear_autoencoder import Measure
from neuropriors.theory.verdict import Mixing, mixing, mixing_angle

# Energies are recomputed in double precision, and relative differences below this are rounding.
ROUNDING = 1e-10


def networks(settings: Measure, data: Arrays, runs: list[Run]) -> Tables:
    family = dict(zip(data["condition"].tolist(), data["family"].tolist(), strict=True))
    weight_cost = float(min(runs, key=lambda run: run.failed).arrays["weight_cost"])
    exact = {name: mixing(*design(data, name), weight_cost=weight_cost) for name in family}
    scores = pd.DataFrame(
        {"condition": run.condition, "seed": run.seed, "family": family[run.condition]}
        | score(run, data, exact[run.condition], weight_cost)
        for run in runs
    )
    scores["solved"] = ~scores.failed  # the readout is exact, so there is no error to limit
    scores["converged"] = scores.energy < scores.exact_energy * (1 + settings.solved_within)

    grids = [condition for condition in family if family[condition] == "grid"]
    ranges, neurons = [], []
    for name in grids:
        found = exact[name].prediction
        rows = range_rows(design(data, name)[0], found.form, DIAGONAL)
        ranges.append(rows.assign(condition=name, verdict=found.verdict, ratio=found.ratio))
        neurons.append(neuron_rows(exact[name].code.encoder, data, name, "exact"))
    neurons += [
        neuron_rows(source_weights(run, data), data, run.condition, "trained").assign(seed=run.seed)
        for run in runs
        if run.condition in grids and not run.failed
    ]
    return {
        "networks": scores,
        "grids": pd.concat(ranges),
        "neurons": pd.concat(neurons).astype({"seed": "Int64"}),
    }


def design(data: Arrays, condition: str) -> tuple[Array, Array]:
    return data[f"sources.{condition}"], data[f"probability.{condition}"]


def source_weights(run: Run, data: Arrays) -> Array:
    """The weights from the sources, through the rotation, to the neurons."""
    return run.arrays["encoder"].astype(float) @ data[f"rotation.{run.condition}"].T


def feasible_energy(
    encoder: Array, sources: Array, probability: Array, weight_cost: float
) -> float:
    """Eq. 2 as written, with the least bias and the least readout that satisfy Eq. 1."""
    drive = sources @ encoder.T
    activity = drive - drive.min(axis=0)
    weights = np.sum(encoder**2) + np.sum(np.linalg.pinv(encoder) ** 2)
    return float(probability @ np.sum(activity**2, axis=1) + weight_cost * weights)


def score(run: Run, data: Arrays, exact: Mixing, weight_cost: float) -> dict[str, object]:
    encoder, energy = source_weights(run, data), np.nan
    if not run.failed:
        energy = feasible_energy(encoder, *design(data, run.condition), weight_cost)
    verdict = "mixed" if energy < exact.modular_energy * (1 - ROUNDING) else "modular"
    return {
        "sources": encoder.shape[1],
        "failed": run.failed,
        "verdict": "failed" if run.failed else verdict,
        "energy": energy,
        "angle_deg": np.nan if run.failed else mixing_angle(encoder),
        "exact_verdict": exact.prediction.verdict,
        "ratio": exact.prediction.ratio,
        "exact_energy": exact.code.energy,
        "energy_floor": exact.code.energy - exact.code.gap,
        "modular_energy": exact.modular_energy,
        "exact_angle_deg": exact.angle_deg,
    }


def neuron_rows(encoder: Array, data: Arrays, condition: str, code: str) -> pd.DataFrame:
    """Each neuron's activity is weight_x x + weight_y y + bias."""
    bias = -(design(data, condition)[0] @ encoder.T).min(axis=0)
    rows = pd.DataFrame(encoder, columns=["weight_x", "weight_y"])
    return rows.assign(bias=bias, condition=condition, code=code)
