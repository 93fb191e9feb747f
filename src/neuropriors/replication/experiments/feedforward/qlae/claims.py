"""QLAE's claim."""

from neuropriors.replication.core.claims import Claim, Control, swapped
from neuropriors.replication.core.tables import Tables
from neuropriors.replication.core.verdicts import Finding, Value
from neuropriors.replication.experiments.shared.dependence import series, shared_range_gap


@Claim(
    "range",
    "Fig 2",
    "A cut corner mixes QLAE on Isaac3D more than correlation does",
    test="CInfoM averaged over the shared range of multiinformation is lower for corner. On "
    "stand-in images the verdict is untested and the note gives the result",
    paper_value="corner falls from 0.58 to 0.41; correlated stays between 0.48 and 0.58",
    panels=("fig2d",),
    control=Control(
        "correlation and the corner exchanged",
        swapped("scores", "manipulation", "corner", "correlated"),
    ),
)
def qlae_corner(tables: Tables) -> Finding:
    scores = tables["scores"]
    gap = shared_range_gap(series(scores, "corner"), series(scores, "correlated"), "cinfom")
    finding = Finding.of(Value("corner less correlated", gap, "+.3f").below(0)).if_solved(scores)
    if not scores.stand_in.any():
        return finding
    note = (
        "Needs Isaac3D and a GPU: use the gpu preset. The result on rendered stand-in images is "
        f"{finding.our_value} (verdict there: {finding.verdict}). {finding.note}"
    )
    return Finding("untested", (), note.strip())
