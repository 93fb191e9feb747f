"""The paper's claim about QLAE, and the same test of the small QLAE that a CPU can train."""

from functools import partial

import pandas as pd

from neuropriors.replication.core.claims import Claim, Control, swapped
from neuropriors.replication.core.tables import Tables
from neuropriors.replication.core.verdicts import Finding, SolvedRuns, Untested, Value
from neuropriors.replication.experiments.shared.dependence import corner_gap

FEWEST_SEEDS = 30  # the small QLAE's score has an sd of 0.07, and the effect is smaller than that

corner_claim = partial(
    Claim,
    "Fig 2",
    test="CInfoM averaged over the shared range of multiinformation is lower for corner",
    panels=("fig2d",),
    control=Control(
        "correlation and the corner exchanged",
        swapped("scores", "manipulation", "corner", "correlated"),
    ),
)


@corner_claim(
    "A cut corner mixes QLAE on Isaac3D more than correlation does",
    paper_value="corner falls from 0.58 to 0.41; correlated stays between 0.48 and 0.58",
)
def qlae_corner(tables: Tables) -> Finding:
    runs = tables["scores"].query("model == 'convolutional' and not stand_in")
    if runs.empty:
        raise Untested("It needs the authors' model on Isaac3D, which the gpu preset trains.")
    return corner_scores_lower(runs)


@corner_claim(
    "A cut corner mixes a small QLAE on rendered images more than correlation does",
    paper_value="none: the paper has only its own model on Isaac3D",
    kind="ours",
)
def small_qlae_corner(tables: Tables) -> Finding:
    runs = tables["scores"].query("stand_in")
    seeds = runs.seed.nunique()
    return corner_scores_lower(runs).unless(
        seeds < FEWEST_SEEDS, f"{seeds} seeds are too few to tell: it takes {FEWEST_SEEDS} or more."
    )


def corner_scores_lower(runs: pd.DataFrame) -> Finding:
    solved = SolvedRuns(runs)
    gap = corner_gap(solved.table, "correlated", "cinfom")
    return solved.finding(Value("CInfoM, corner less correlated", gap, "+.3f").negative())
