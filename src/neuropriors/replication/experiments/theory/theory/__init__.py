"""The range theory's own claims, computed exactly. Nothing is trained."""

from typing import Annotated

from pydantic import Field, PositiveFloat, PositiveInt

from neuropriors.replication.core.manifest import Analysis, Manifest, Panel, Resources, Score
from neuropriors.replication.core.settings import Experiment, Slice


class Measure(Slice):
    weight_cost: PositiveFloat
    weight_costs: tuple[PositiveFloat, ...] = Field(min_length=1)  # where lambda is varied
    random_designs: PositiveInt
    random_cuts: PositiveInt  # for each size of the corner cut
    supports: PositiveInt  # with and without all four corners
    weightings: PositiveInt  # of each support that has them all
    most_staircase_cells: Annotated[int, Field(ge=1, le=20)]
    most_items: Annotated[int, Field(ge=6, le=12)]
    highest_frequency: Annotated[int, Field(ge=3)]
    random_codes: PositiveInt
    l1_starts: PositiveInt


class Settings(Experiment):
    measure: Measure


ANALYSES = {
    "grid_cuts": Analysis(
        cuts="One cut of a 9 x 9 grid: its ratio, energy saving and mixing angle.",
        activity_costs="What mixing saves under L1 and L2, for one cut and one lambda.",
        staircases="One staircase cut: its ratio for linear and half-plane codes.",
        half_grid_staircases="One staircase cut of a 5 x 5 grid, and its ratio.",
        module="cuts",
    ),
    "corners": Analysis(
        weightings="One symmetric weighting of a random support, and its ratio.",
        binary_supports="One support of three binary sources with all pairwise corners.",
        weight_costs="The optimal code's mixing angle for one design and one lambda.",
    ),
    "appendices": Analysis(
        items="The verdict on two remembered items, for one code, count and sampling.",
        circles="The cosines of two items drawn from a circle without replacement.",
        frequencies="The ratio of one pair of coprime frequencies.",
        waves="Two cosines at one moment.",
        readouts="One encoding or readout vector at one angle, and the readout's cost.",
        recurrence="The recurrent weight cost of one code of two frequencies.",
        tuning="The distance from the best free tuning curve to a bias-free ReLU.",
    ),
}

PANELS = {
    "fig6": Panel(
        "Aligned encodings cost more to read out",
        "Unit encoding vectors u and v, and the readout vectors of least norm, each orthogonal to "
        "the other source's encoding. Their squared norm is least at a right angle (Eq. 14).",
        ("readouts",),
        size=(7.0, 2.6),
        settings=(),
    ),
    "fig7": Panel(
        "Joint ranges of two frequencies",
        "Two cosines at the phase that most favours mixing. The code is modular if their hull "
        "holds the unit circle. Below, the ratio of every coprime pair: only harmonics mix.",
        ("waves", "frequencies"),
        size=(7.2, 4.2),
        settings=("measure.highest_frequency",),
    ),
    "fig8a": Panel(
        "Where linear and half-plane codes begin to mix",
        "The smallest staircase cut from a 9 × 9 grid that mixes each kind of code, and the "
        "largest ratio over all staircases of each size. The half-plane code is of opposite ReLUs, "
        "one of three readings. Open diamonds are the sizes that the paper gives.",
        ("staircases",),
        size=(7.0, 2.6),
        settings=("measure.most_staircase_cells",),
    ),
    "fig16": Panel(
        "Two of six points on a circle",
        "The cosines of two different items. Two corners are missing, but samples still lie "
        "beyond the critical line.",
        ("circles",),
        size=(3.0, 3.3),
        settings=("measure.weight_cost",),
    ),
    "fig17": Panel(
        "Two of four points on a circle",
        "The cosines of two different items. No sample reaches the critical line, so a neuron "
        "that sums the two cosines saves energy.",
        ("circles",),
        size=(3.0, 3.3),
        settings=("measure.weight_cost",),
    ),
    "x2": Panel(
        "L1 against L2 activity cost",
        "The share of the best modular energy that mixing saves on a 9 × 9 grid, as triangles are "
        "cut from one corner or from two opposite corners. L2 is exact; L1 is the best of many "
        "local searches.",
        ("activity_costs",),
        size=(6.2, 2.9),
        settings=("measure.weight_costs", "measure.l1_starts"),
    ),
    "x3": Panel(
        "The verdict on two remembered items",
        "The ratio for two items, each a multidimensional source, by the number of items, their "
        "code and their sampling. The monkeys' code is derived from Xie et al. (2022), by way of "
        "the range paper's authors.",
        ("items",),
        size=(6.4, 2.3),
        settings=("measure.most_items", "measure.weight_cost"),
    ),
}

MANIFEST = Manifest(
    ANALYSES,
    PANELS,
    claim_tables=tuple(table for analysis in ANALYSES.values() for table in analysis.tables),
    resources=Resources(mem_mb=500, minutes=5),
    score=Score("cuts", "saving", "share of the energy saved by mixing", by=("place",)),
)
