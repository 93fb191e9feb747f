"""Values quoted from the authors: means over their five seeds.

`paper_score` is what their Fig. 2 plots; for `correlated`, it leaves the repeated diagonal out of
the weighting. `conditional_score` is computed from the activations that they saved.
"""

import pandas as pd

ACTIVE_NEURONS = 4  # two half-range ReLUs a source

# Mean squares in their saved networks, whose sum is the energy.
ENERGY_TERMS = {
    "independent-0": {"input_weights": 0.106, "activity": 0.165, "readout": 0.261},
    "diagonal-17": {"input_weights": 0.081, "activity": 0.169, "readout": 0.247},
}

COLUMNS = ["manipulation", "level", "multiinformation", "paper_score", "conditional_score"]
ROWS = [
    ("independent", 0, 0.0, 1.000, 1.000),
    ("corner", 1, 0.0025, 0.998, 0.999),
    ("corner", 2, 0.0072, 0.987, 0.994),
    ("corner", 3, 0.0137, 0.962, 0.980),
    ("corner", 4, 0.0219, 0.926, 0.958),
    ("corner", 5, 0.0319, 0.887, 0.924),
    ("corner", 6, 0.0437, 0.835, 0.881),
    ("corner", 7, 0.0572, 0.762, 0.839),
    ("corner", 8, 0.0715, 0.557, 0.748),
    ("diagonal", 1, 0.0025, 1.000, 1.000),
    ("diagonal", 3, 0.0079, 1.000, 1.000),
    ("diagonal", 5, 0.0137, 0.999, 1.000),
    ("diagonal", 7, 0.0200, 0.996, 1.000),
    ("diagonal", 9, 0.0268, 0.982, 0.998),
    ("diagonal", 11, 0.0326, 0.983, 0.998),
    ("diagonal", 13, 0.0389, 0.987, 0.999),
    ("diagonal", 15, 0.0457, 0.994, 0.999),
    ("diagonal", 17, 0.0532, 1.000, 1.000),
    ("correlated", 2, 0.0076, 0.962, 1.000),
    ("correlated", 3, 0.0225, 0.955, 0.999),
    ("correlated", 4, 0.0397, 0.877, 0.941),
    ("correlated", 5, 0.0572, 0.898, 0.963),
]


def scores() -> pd.DataFrame:
    return pd.DataFrame(ROWS, columns=COLUMNS)
