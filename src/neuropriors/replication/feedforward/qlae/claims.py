"""QLAE's claim."""

from neuropriors.replication.core.tables import Tables
from neuropriors.replication.core.verdicts import Finding
from neuropriors.replication.dependence import series, shared_range_gap


def qlae_corner(tables: Tables) -> Finding:
    scores = tables["scores"]
    gap = shared_range_gap(series(scores, "corner"), series(scores, "correlated"), "cinfom")
    finding = Finding(gap.below(0), f"corner less correlated: {gap:+.3f}").if_solved(scores)
    if not scores.stand_in.any():
        return finding
    note = (
        "Needs Isaac3D and a GPU: use the gpu preset. The result on rendered stand-in images is "
        f"{finding.our_value} (verdict there: {finding.verdict}). {finding.note}"
    )
    return Finding("untested", "not measured on Isaac3D", note.strip())
