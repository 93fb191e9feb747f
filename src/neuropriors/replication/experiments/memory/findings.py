"""What the claims on the solver's networks share. A `runs` table has a row a network."""

import pandas as pd

from neuropriors.replication.core.intervals import difference, proportion
from neuropriors.replication.core.verdicts import MOST_UNSOLVED, Finding, SolvedRuns, Value

# Subspaces with an absolute correlation above this are aligned, and all others orthogonal. It is
# ten times what the paper calls orthogonal (89.95 degrees), and a tenth of its aligned 0.095.
ALIGNED = 0.01
# Whether the cued task's networks have the biases of Eq. 125. The authors' notebook has none.
CUE_BIASES = {"left out": False, "as in Eq. 125": True}


class SolverRuns(SolvedRuns):
    """Solved runs. The claims are about the least energy, so most must also have converged."""

    def finding(self, *values: Value, note: str = "") -> Finding:
        moving = (~self.table.converged).mean() > MOST_UNSOLVED
        reason = "The solver's energy is still falling, so it needs more rounds."
        return super().finding(*values, note=note).unless(moving, reason)


def correlation(name: str, runs: pd.DataFrame, sampling: str) -> Value:
    """The mean absolute subspace correlation under one sampling."""
    sizes = runs[runs.sampling == sampling].correlation.abs()
    return Value(f"absolute correlation, {name}", proportion(sizes), ".4f")


def excess(name: str, runs: pd.DataFrame, sampling: str, baseline: str) -> Value:
    """How far the absolute correlation under one sampling exceeds that under another."""
    gap = difference(*(runs[runs.sampling == s].correlation.abs() for s in (sampling, baseline)))
    return Value(f"{sampling} less {baseline}, {name}", gap, "+.4f")
