"""CInfoM of a source autoencoder's latents, against scikit-learn's estimator."""

from time import process_time

import numpy as np
from sklearn.feature_selection import mutual_info_classif

from benchmarks.timing import Timing, seconds
from neuropriors.arrays import Array
from neuropriors.metrics.cinfom import cinfom

LEVELS, SOURCES, LATENTS = 21, 3, 6
NEIGHBOURS, NOISE = 2, 0.01


def run() -> list[Timing]:
    rng = np.random.default_rng(0)
    grid = np.indices((LEVELS,) * SOURCES).reshape(SOURCES, -1).T
    latents = np.maximum((grid - grid.mean()) @ rng.normal(size=(SOURCES, LATENTS)), 0)
    # The paper's protocol, since a grid has one sample a class: each twice, with a little noise.
    sources, latents = grid.repeat(2, axis=0), (latents / latents.std(axis=0)).repeat(2, axis=0)
    latents += rng.normal(scale=NOISE, size=latents.shape)

    ours_s = seconds(lambda: cinfom(latents, sources, neighbours=NEIGHBOURS), repeats=10)
    # scikit-learn loops over the latents, and all six would take minutes.
    started = process_time()
    theirs = with_scikit_learn(latents[:, :1], sources)
    baseline_s = LATENTS * (process_time() - started)
    ours = cinfom(latents, sources, neighbours=NEIGHBOURS).matrix[:, :1]
    # In classes this small scikit-learn searches by brute force, whose rounding miscounts a little.
    note = f"baseline: one latent, times {LATENTS}; they differ by {abs(ours - theirs).max():.0e}"
    return [Timing("cinfom", ours_s, baseline_s, note=note)]


def with_scikit_learn(latents: Array, sources: Array) -> Array:
    def information(columns: Array) -> Array:
        classes = np.ravel_multi_index(tuple(columns.T), (LEVELS,) * columns.shape[1])
        return mutual_info_classif(latents, classes, n_neighbors=NEIGHBOURS, random_state=0)

    others = [information(np.delete(sources, source, axis=1)) for source in range(SOURCES)]
    return np.minimum((information(sources) - np.array(others)) / np.log(LEVELS), 1)
