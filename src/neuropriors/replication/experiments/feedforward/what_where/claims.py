"""What-where's claims. The paper leaves its training open, so most are tested under two recipes."""

from functools import partial

import pandas as pd

from neuropriors.replication.core.claims import Claim, Control, swapped
from neuropriors.replication.core.intervals import difference, estimate, proportion
from neuropriors.replication.core.tables import Tables
from neuropriors.replication.core.verdicts import Finding, SolvedRuns, Untested, Value
from neuropriors.replication.experiments.feedforward.relu_fit import WELL_DESCRIBED, share_described
from neuropriors.replication.experiments.shared.dependence import corner_gap

SCORES = {"minibatch": "minibatch_scores", "full batch": "scores"}
NEURONS = {"minibatch": "minibatch_neurons", "full batch": "neurons"}

MODULAR = 0.9
NEAR_CHANCE = 0.1
ONE_CELL, MANY_CELLS = 1, 21
DEPTHS = 1, 6  # the sides of triangular corners of so many cells

recipe_claim = partial(Claim, readings={"recipe": tuple(SCORES)})


def with_one_hot_neurons(tables: Tables) -> Tables:
    neurons = tables["one_hot_neurons"].assign(manipulation="corner")
    return {**tables, **dict.fromkeys(NEURONS.values(), neurons)}


CORNER_FOR_DIAGONAL = Control(
    "the corner and the diagonal exchanged",
    swapped(SCORES.values(), "manipulation", "corner", "diagonal"),
)


@recipe_claim(
    "Fig 2",
    "A cut corner mixes what and where more than a removed diagonal",
    test="The paper's score, averaged over the shared range of multiinformation, is lower for "
    "corner",
    paper_value="corner falls to 0.56; diagonal stays at 0.98 or more",
    panels=("fig2b",),
    control=CORNER_FOR_DIAGONAL,
)
def corner_vs_diagonal(tables: Tables, recipe: str) -> Finding:
    return corner_scores_lower(tables[SCORES[recipe]], "diagonal")


@recipe_claim(
    "Fig 2",
    "A cut corner mixes what and where more than correlation does",
    test="The paper's score, averaged over the shared range of multiinformation, is lower for "
    "corner than for correlated",
    paper_value="corner falls to 0.56; correlated stays at 0.88 or more",
    panels=("fig2b",),
    control=Control(
        "the corner and correlation exchanged",
        swapped(SCORES.values(), "manipulation", "corner", "correlated"),
    ),
)
def corner_vs_correlated(tables: Tables, recipe: str) -> Finding:
    return corner_scores_lower(tables[SCORES[recipe]], "correlated")


@recipe_claim(
    "Fig 2",
    "What and where stay modular when the diagonals of their joint range are removed",
    test=f"The paper's score is above {MODULAR} at every level",
    paper_value="0.98 or more at every level",
    panels=("fig2b", "x5"),
    control=CORNER_FOR_DIAGONAL,
)
def diagonal_modular(tables: Tables, recipe: str) -> Finding:
    solved = SolvedRuns(tables[SCORES[recipe]].query("manipulation == 'diagonal'"))
    levels = [
        Value(f"score with {level} cells removed", proportion(own.paper_score)).above(MODULAR)
        for level, own in solved.table.groupby("level")
    ]
    return solved.finding(*sorted(levels, key=lambda value: value.estimate.mean))


@recipe_claim(
    "App F.3",
    "One missing corner point leaves what and where modular, and more mix them",
    test=f"The paper's score is above {MODULAR} with {ONE_CELL} cell cut, and lower with "
    f"{MANY_CELLS} than with {ONE_CELL}",
    paper_value="1.00 with 1 cell, and 0.84 with 21",
    panels=("fig2b",),
    control=Control(
        "the two cuts exchanged",
        swapped(SCORES.values(), "level", *DEPTHS),
    ),
)
def one_corner_point(tables: Tables, recipe: str) -> Finding:
    cuts = tables[SCORES[recipe]].query("manipulation == 'corner'")
    if not set(DEPTHS) <= set(cuts.level):
        raise Untested(f"It needs {DEPTHS[0]} and {DEPTHS[1]} among data.corner_depths.")
    solved = SolvedRuns(cuts[cuts.level.isin(DEPTHS)])
    one, many = (solved.table.paper_score[solved.table.level == depth] for depth in DEPTHS)
    return solved.finding(
        Value(f"score with {ONE_CELL} cell cut", proportion(one)).above(MODULAR),
        Value(f"change with {MANY_CELLS} cut", difference(many, one), "+.3f").negative(),
    )


def corner_scores_lower(scores: pd.DataFrame, other: str) -> Finding:
    solved = SolvedRuns(scores[scores.manipulation.isin(["independent", "corner", other])])
    paper = corner_gap(solved.table, other, "paper_score")
    conditional = corner_gap(solved.table, other, "conditional_score")
    return solved.finding(
        Value(f"score, corner less {other}", paper, "+.3f").negative(),
        Value("the same for the conditional score", conditional, "+.3f"),
    )


@Claim(
    "App F.2",
    "What and where modularise with nonnegativity and an energy cost, and not without",
    test=f"Conditional score above {MODULAR} with the constraints and, without, at most "
    f"{NEAR_CHANCE} above that of randomly rotated neurons, in each variant",
    paper_value="shown in pictures, without a number",
    panels=("fig10", "fig11"),
    control=Control(
        "the runs with and without the constraints exchanged",
        swapped("variants", "constrained", True, False),
    ),
)
def what_where_constraints(tables: Tables) -> Finding:
    solved, values = SolvedRuns(tables["variants"].merge(tables["rotations"])), []
    for name in tables["variants"].variant.unique():
        own = solved.table[solved.table.variant == name]
        held, free = own[own.constrained], own[~own.constrained]
        score = proportion(held.conditional_score)
        excess = estimate(free.conditional_score - free.rotated_score)
        values.append(Value(f"{name}: score with the constraints", score, ".2f").above(MODULAR))
        values.append(Value(f"{name}: without, less rotated", excess, "+.2f").below(NEAR_CHANCE))
    note = "Sources count as categories where the outputs are one-hot, and otherwise as numbers."
    return solved.finding(*values, note=note)


@recipe_claim(
    "App D.4",
    "Modular what-where neurons each encode half of one source",
    test=f"A bias-free ReLU of one centred source {WELL_DESCRIBED} neurons, on independent sources",
    paper_value="every neuron",
    panels=("fig8b",),
    control=Control(
        "the neurons after the deepest cut",
        swapped(NEURONS.values(), "manipulation", "independent", "corner"),
    ),
)
def half_planes(tables: Tables, recipe: str) -> Finding:
    return relus_describe(tables, recipe, "independent", "half_plane_fit")


@recipe_claim(
    "Fig 5f",
    "Mixed what-where neurons have the tuning that the theory predicts",
    test=f"After the deepest cut, the theory's ReLU {WELL_DESCRIBED} neurons",
    paper_value="shown in pictures, without a number",
    panels=("fig5f",),
    control=Control(
        "the neurons of networks with one-hot outputs, which need no linear code",
        with_one_hot_neurons,
    ),
)
def mixed_relus(tables: Tables, recipe: str) -> Finding:
    return relus_describe(tables, recipe, "corner", "theory_fit")


def relus_describe(tables: Tables, recipe: str, manipulation: str, fit: str) -> Finding:
    """The table of neurons has only the deepest level of a manipulation."""
    both = tables[NEURONS[recipe]], tables[SCORES[recipe]]
    neurons, runs = (table[table.manipulation == manipulation] for table in both)
    solved = SolvedRuns(runs[runs.level == runs.level.max()])
    neurons = solved.rows_in(neurons, on=["seed"])
    return solved.finding(
        share_described(neurons, fit),
        Value("the median neuron's R²", neurons[fit].median()),
        Value("active neurons a network", len(neurons) / len(solved.table), ".1f"),
    )
