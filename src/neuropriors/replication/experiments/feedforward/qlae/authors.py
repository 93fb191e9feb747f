"""Values quoted from the authors' Fig. 2: their full-size model on Isaac3D."""

import pandas as pd

ROWS = [
    ("independent", 0.0, 0.579),
    ("corner", 0.0004, 0.568),
    ("corner", 0.0037, 0.468),
    ("corner", 0.0111, 0.494),
    ("corner", 0.0229, 0.410),
    ("correlated", 0.0103, 0.516),
    ("correlated", 0.0137, 0.481),
    ("correlated", 0.0251, 0.574),
    ("correlated", 0.0251, 0.545),
]


def scores() -> pd.DataFrame:
    return pd.DataFrame(ROWS, columns=["manipulation", "multiinformation", "cinfom"])
