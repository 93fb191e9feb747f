"""What the teacher-student experiment makes."""

from neuropriors.replication.core.manifest import Analysis, Manifest, Panel, Resources, Score

MANIFEST = Manifest(
    analyses=(
        Analysis(
            "scores",
            {
                "scores": "Each student's held-out error and the modularity of its readout.",
                "learning": "That modularity at points through each student's training.",
                "teacher_states": "A sample of the states of corresponding units of the teachers.",
            },
        ),
    ),
    panels=(
        Panel(
            "range",
            "fig3e",
            "The teachers' hidden states",
            "A hidden unit of one teacher against its partner in the other. The two families have "
            "the same multiinformation in each column, but only the upper one loses corners.",
            ("teacher_states",),
            size=(5.4, 3.4),
        ),
        Panel(
            "range",
            "fig3f",
            "Modularity of the students",
            "Left: Eq. 117 of each student's readout against the dependence of its teachers. "
            "Right: the same score through training, for the baseline and the highest level.",
            ("scores", "learning"),
            size=(5.4, 3.4),
        ),
    ),
    claim_tables=("scores",),
    resources=Resources(mem_mb=1200, minutes=30),
    score=Score("scores", "score", "modularity", by=("manipulation",)),
)
