"""Each autoencoder's modularity on its own distribution, and the shape of its latents."""

import numpy as np
import pandas as pd

from neuropriors.arrays import Array, Arrays
from neuropriors.metrics.cinfom import cinfom
from neuropriors.metrics.modularity import active_neurons
from neuropriors.replication.core.runs import Run
from neuropriors.replication.core.tables import Tables, about, mark_solved
from neuropriors.replication.experiments.feedforward import INDEPENDENT
from neuropriors.replication.experiments.feedforward.lattice_data import described, training_points
from neuropriors.replication.experiments.feedforward.relu_fit import relu_fit
from neuropriors.replication.experiments.feedforward.source_autoencoder import Measure

KINKS = np.linspace(-0.5, 0.5, 41)  # across the whole of a centred source
# With its kink at the edge a ReLU is a line over the whole source, so a half needs a central kink.
MIDDLE_HALF = np.linspace(-0.25, 0.25, 21)
MIDDLE_THIRD = np.linspace(-1 / 6, 1 / 6, 15)

# Mean scores quoted from the authors' Fig. 2, which leaves out runs with an error above 2e-5.
AUTHORS = [
    ("corner", 0.1, 0.0000, 0.982),
    ("corner", 0.2, 0.0002, 0.988),
    ("corner", 0.3, 0.0006, 0.979),
    ("corner", 0.4, 0.0014, 0.976),
    ("corner", 0.5, 0.0024, 0.955),
    ("corner", 0.6, 0.0039, 0.903),
    ("corner", 0.7, 0.0058, 0.846),
    ("corner", 0.8, 0.0082, 0.857),
    ("corner", 0.9, 0.0111, 0.757),
    ("corner", 1.0, 0.0145, 0.732),
    ("corner", 1.1, 0.0184, 0.726),
    ("corner", 1.2, 0.0226, 0.676),
    ("corner", 1.3, 0.0272, 0.658),
    ("corner", 1.4, 0.0320, 0.683),
    # Opposite corners of the box that holds their correlated series. Their figure stretches it to
    # 0.035, because their script counts a level twice: in single and in double precision.
    ("correlated", 0.0, 0.0, 0.964),
    ("correlated", 0.04, 0.0021, 0.993),
]


def sweep(settings: Measure, data: Arrays, runs: list[Run]) -> Tables:
    authors = pd.DataFrame(AUTHORS, columns=["manipulation", "level", "multiinformation", "cinfom"])
    return {**measured(settings, data, runs, "scores", "latents", "tuning"), "authors": authors}


def unconstrained(settings: Measure, data: Arrays, runs: list[Run]) -> Tables:
    return measured(settings, data, runs, "unconstrained", "unconstrained_latents")


def starts(settings: Measure, data: Arrays, runs: list[Run]) -> Tables:
    return measured(settings, data, runs, "starts", "start_latents", "start_tuning")


def measured(settings: Measure, data: Arrays, runs: list[Run], *names: str) -> Tables:
    """Under these names: each run's scores, its latents' fits, and the examples' tuning."""
    independent = [run for run in runs if run.condition == INDEPENDENT and not run.failed]
    by_falling_loss = sorted(independent, key=lambda run: -float(run.arrays["loss"]))
    examples = {run.labels.get("initial_scale"): run for run in by_falling_loss}
    parts = (
        [scores(settings, data, run) for run in runs],
        [latent_fits(run, data["sources"]) for run in independent],
        [tuning(run, data["sources"]) for run in examples.values()],
    )
    nothing = pd.DataFrame(columns=["condition", "seed", "initial_scale"])
    return {name: pd.concat(part or [nothing]) for name, part in zip(names, parts, strict=False)}


def identity(run: Run) -> dict[str, str | float]:
    """A run that an earlier release stored has no record of its initial scale."""
    return {"initial_scale": np.nan} | about(run)


def scores(settings: Measure, data: Arrays, run: Run) -> pd.DataFrame:
    row = identity(run) | {"failed": run.failed}
    row |= {name: float(run.arrays[name]) for name in ("error", "loss")}
    row |= {"cinfom": np.nan, "active_latents": np.nan}
    if not run.failed:
        sources = data["sources"][training_points(data, run.condition)]
        found = cinfom(
            run.arrays["latents"], sources, neighbours=settings.neighbours, noise=settings.noise
        )
        row |= {"cinfom": found.score, "active_latents": float(found.active.sum())}
    table = pd.DataFrame(described(data)).merge(pd.DataFrame([row]))
    return mark_solved(table, settings.solved_below)


def latent_fits(run: Run, sources: Array) -> pd.DataFrame:
    """Each latent's best ReLU of one source: with its kink anywhere, and near the centre."""
    latents = run.arrays["latents"]
    return relu_fit(latents, sources, KINKS).assign(
        explained_half=relu_fit(latents, sources, MIDDLE_HALF).explained,
        explained_third=relu_fit(latents, sources, MIDDLE_THIRD).explained,
        active=active_neurons(latents),
        latent=np.arange(latents.shape[1]),
        **identity(run),
    )


def tuning(run: Run, sources: Array) -> pd.DataFrame:
    """Each latent against the source that fits it best: its mean and range over the others."""
    latents = run.arrays["latents"]
    curves = [
        pd.Series(latents[:, latent])
        .groupby(pd.Series(sources[:, source], name="value"))
        .agg(["mean", "min", "max"])
        .reset_index()
        .assign(latent=latent, source=source)
        for latent, source in enumerate(relu_fit(latents, sources, KINKS).source)
    ]
    return pd.concat(curves).assign(**identity(run))
