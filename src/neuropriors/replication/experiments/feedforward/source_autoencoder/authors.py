"""Values quoted from the authors' Fig. 2, which leaves out runs with an error above `ERROR_CUT`."""

import pandas as pd

ERROR_CUT = 2e-5

# Depth of the cut, multiinformation and mean CInfoM.
CORNER = [
    (0.1, 0.0000, 0.982),
    (0.2, 0.0002, 0.988),
    (0.3, 0.0006, 0.979),
    (0.4, 0.0014, 0.976),
    (0.5, 0.0024, 0.955),
    (0.6, 0.0039, 0.903),
    (0.7, 0.0058, 0.846),
    (0.8, 0.0082, 0.857),
    (0.9, 0.0111, 0.757),
    (1.0, 0.0145, 0.732),
    (1.1, 0.0184, 0.726),
    (1.2, 0.0226, 0.676),
    (1.3, 0.0272, 0.658),
    (1.4, 0.0320, 0.683),
]
# Of the correlated series we have only the box that holds its points: two opposite corners.
CORRELATED_BOX = [(0.0, 0.964), (0.03, 0.993)]


def scores() -> pd.DataFrame:
    corner = pd.DataFrame(CORNER, columns=["level", "multiinformation", "cinfom"])
    box = pd.DataFrame(CORRELATED_BOX, columns=["multiinformation", "cinfom"])
    return pd.concat([corner.assign(manipulation="corner"), box.assign(manipulation="correlated")])
