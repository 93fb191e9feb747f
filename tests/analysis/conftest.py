"""Designs on a 4 x 4 grid, and Poisson neurons with known weights in them."""

from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest

GRID = pd.DataFrame(np.indices((4, 4)).reshape(2, -1).T, columns=["x", "y"])
DESIGNS = {
    "full": GRID,
    "triangle": GRID[GRID.x <= GRID.y],
    "band": GRID[(GRID.x - GRID.y).abs() <= 1],
}


@pytest.fixture(scope="session")
def designs():
    return SimpleNamespace(**DESIGNS)


@pytest.fixture(scope="session")
def record():
    """Trials in random order, and `each` neurons for each row of `weights`."""

    def record(design, weights, each=25, repeats=25, modulation=5, curve=np.positive, seed=0):
        rng, conditions = np.random.default_rng(seed), DESIGNS[design]
        trials = conditions.loc[rng.permutation(conditions.index.repeat(repeats))]
        drive = trials.to_numpy() @ np.repeat(weights, each, axis=0).T
        rates = 2 + modulation * curve((drive - drive.min(axis=0)) / np.ptp(drive, axis=0))
        return trials.reset_index(drop=True), rng.poisson(rates)

    return record
