"""Each autoencoder's modularity, and the shape of each latent's tuning."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from neuropriors.arrays import Array, Arrays
from neuropriors.metrics.cinfom import cinfom
from neuropriors.metrics.modularity import active_neurons
from neuropriors.replication.core.runs import Run
from neuropriors.replication.core.tables import Tables, mark_solved
from neuropriors.replication.experiments.feedforward.lattice_data import describe, training_points
from neuropriors.replication.experiments.feedforward.lattice_settings import INDEPENDENT
from neuropriors.replication.experiments.feedforward.relu_fit import relu_fit
from neuropriors.replication.experiments.feedforward.source_autoencoder import Measure, authors

KINKS = np.linspace(-0.5, 0.5, 41)  # across the whole of a centred source
# With its kink at the edge a ReLU is a line over the whole source, so a half needs a central kink.
MIDDLE_HALF = np.linspace(-0.25, 0.25, 21)
MIDDLE_THIRD = np.linspace(-1 / 6, 1 / 6, 15)


def sweep(settings: Measure, data: Arrays, runs: Sequence[Run]) -> Tables:
    independent = [run for run in runs if run.condition == INDEPENDENT]
    latents = [latent_fits(run, data["sources"]) for run in independent]
    return {
        "scores": scores(settings, data, runs),
        "latents": pd.concat(latents),
        "tuning": tuning(independent[0], data["sources"], latents[0]),
        "authors": authors.scores(),
    }


def unconstrained(settings: Measure, data: Arrays, runs: Sequence[Run]) -> Tables:
    return {
        "unconstrained": scores(settings, data, runs),
        "unconstrained_latents": pd.concat(latent_fits(run, data["sources"]) for run in runs),
    }


def scores(settings: Measure, data: Arrays, runs: Sequence[Run]) -> pd.DataFrame:
    table = pd.DataFrame(
        describe(data, run.condition)
        | {"seed": run.seed, "failed": run.failed}
        | {name: float(run.arrays[name]) for name in ("error", "loss")}
        | modularity(settings, run, data["sources"][training_points(data, run.condition)])
        for run in runs
    )
    return mark_solved(table, settings.solved_below)


def modularity(settings: Measure, run: Run, sources: Array) -> dict[str, float]:
    if run.failed:
        return {"cinfom": np.nan, "active_latents": np.nan}
    found = cinfom(
        run.arrays["latents"], sources, neighbours=settings.neighbours, noise=settings.noise
    )
    return {"cinfom": found.score, "active_latents": float(found.active.sum())}


def latent_fits(run: Run, sources: Array) -> pd.DataFrame:
    """Each latent's best ReLU of one source: with its kink anywhere, and near the centre."""
    latents = run.arrays["latents"]
    return relu_fit(latents, sources, KINKS).assign(
        explained_half=relu_fit(latents, sources, MIDDLE_HALF).explained,
        explained_third=relu_fit(latents, sources, MIDDLE_THIRD).explained,
        active=active_neurons(latents),
        latent=np.arange(latents.shape[1]),
        condition=run.condition,
        seed=run.seed,
    )


def tuning(run: Run, sources: Array, fits: pd.DataFrame) -> pd.DataFrame:
    """Each latent against the source that fits it best: its mean and range over the others."""
    curves = [
        pd.Series(activity)
        .groupby(pd.Series(sources[:, source], name="value"))
        .agg(["mean", "min", "max"])
        .reset_index()
        .assign(latent=latent, source=source)
        for latent, (activity, source) in enumerate(
            zip(run.arrays["latents"].T, fits.source, strict=True)
        )
    ]
    return pd.concat(curves).assign(condition=run.condition, seed=run.seed)
