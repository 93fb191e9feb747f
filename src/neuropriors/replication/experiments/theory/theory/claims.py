"""The claims of the range theory."""

from collections.abc import Callable
from functools import partial

import numpy as np
import pandas as pd

from neuropriors.replication.core.claims import Claim, Control, swapped
from neuropriors.replication.core.intervals import estimate
from neuropriors.replication.core.tables import Tables
from neuropriors.replication.core.verdicts import Finding, Value

ROUNDING = 1e-8
ONE = 1 + ROUNDING
SUPPORTS = 20
FEWEST_ITEMS, MOST_ITEMS = 3, 6
HIGHEST = 20  # frequency
LEAST_COST = 4  # of the recurrent weights
NEAR_RELU = 0.01
LINEAR_CELLS, HALF_PLANE_CELLS = 5, 3
# What App. D.4 may mean by a half-plane code, each with the table and column of its ratio.
HALF_PLANE_CODES = {
    "opposite ReLUs": ("staircases", "half_plane_ratio"),
    "one ReLU, by Eq. 106": ("staircases", "single_relu_ratio"),
    "linear, on the five levels that a ReLU sees": ("half_grid_staircases", "linear_ratio"),
}
CENTRAL = Control("central cuts in place of corners", swapped("cuts", "place", "corner", "centre"))
EXCHANGED = Control(
    "supports with and without every corner exchanged",
    swapped("weightings", "all_corners", True, False),
)

theory_claim = partial(Claim, panels=())


def replaced(table: str, **columns: Callable[[pd.DataFrame], object]) -> Callable[[Tables], Tables]:
    """The edit of a control that computes some columns anew."""
    return lambda tables: {**tables, table: tables[table].assign(**columns)}


def with_pairs_that_lack_a_corner(tables: Tables) -> Tables:
    pairs = tables["weightings"].query("not all_corners")
    return {**tables, "binary_supports": pairs.assign(corners="of a pair", symmetric=True)}


def listed(values: pd.Series | pd.Index, spec: str = "g") -> str:
    return ", ".join(format(value, spec) for value in values)


@theory_claim(
    "Sec 2",
    "Whether the best code is modular does not depend on the weight cost",
    test="The exact optimum is modular for the same designs at every lambda tried",
    paper_value="no dependence",
    control=Control(
        "each design's codes mixed up with the next design's",
        replaced("weight_costs", angle_deg=lambda rows: np.roll(rows.angle_deg, 1)),
    ),
)
def lambda_free(tables: Tables) -> Finding:
    angles = tables["weight_costs"].pivot(index="design", columns="weight_cost", values="angle_deg")
    modular = angles < 1e-6
    return Finding.of(
        Value("designs whose verdict changes", (modular.nunique(axis=1) > 1).sum(), ".0f").below(1),
        note=f"At lambda {listed(modular.columns)}; {modular.all(axis=1).sum()} of the "
        f"{len(modular)} designs are modular.",
    )


@theory_claim(
    "Sec 2",
    "Removing a corner mixes more than removing as many random or central points",
    test="The exact mixing angle is larger for the corner at every cut that mixes",
    paper_value="a prediction, with no number",
    control=CENTRAL,
)
def corner_not_centre(tables: Tables) -> Finding:
    cuts = tables["cuts"]
    cuts = cuts[cuts.cells.isin(cuts.cells[(cuts.place != "random") & (cuts.ratio > ONE)])]
    corner, centre = (
        cuts[cuts.place == place].set_index("cells").angle_deg for place in ("corner", "centre")
    )
    drawn = cuts[cuts.place == "random"]
    leads = (drawn.cells.map(corner) - drawn.angle_deg).groupby(drawn.cells)
    closest = min((estimate(lead) for _, lead in leads), key=lambda lead: lead.low)
    return Finding.of(
        Value("least lead over the centre, in degrees", (corner - centre).min(), ".1f").positive(),
        Value("least lead over random cuts", closest, ".1f").positive(),
        note=f"Cuts of {listed(corner.index)} cells mix, by up to {corner.max():.1f}°. Of "
        f"{len(drawn)} single random cuts, {(leads.obj <= 0).sum()} mix as much as the corner.",
    )


@theory_claim(
    "Sec 2",
    "Smaller corner cuts mix less, until the code is modular",
    test="On a 9x9 grid the energy that mixing saves falls with each smaller triangular cut, and "
    "is 0 below some size",
    paper_value="a prediction, with no number",
    panels=("x2",),
    control=CENTRAL,
)
def cut_size(tables: Tables) -> Finding:
    saving = tables["cuts"].query("place == 'corner' and cells > 0").set_index("cells").saving
    mixed = saving[saving > 0]
    rises = saving.diff()[saving.cummax() > 0]
    return Finding.of(
        Value("least rise in the saving with the cut", rises.min(), ".2%").positive(),
        Value("saving at the largest cut", saving.iloc[-1], ".2%").positive(),
        Value("cuts that stay modular", len(saving) - len(mixed), "g").above(0),
        note=f"Mixing saves {listed(100 * mixed, '.2f')}% at {listed(mixed.index)} cells.",
    )


@theory_claim(
    "Thm 2.2",
    "Two symmetric sources with all four corners modularise at any correlation",
    test="Ratio 1 for every weighting tried that keeps the ranges symmetric",
    paper_value="always modular",
    control=EXCHANGED,
)
def corners_two(tables: Tables) -> Finding:
    rows = tables["weightings"].query("all_corners")
    return Finding.of(
        Value("largest ratio", rows.ratio.max(skipna=False), ".6f").below(ONE),
        note=f"In {len(rows)} weightings, with correlations from {rows.correlation.min():.2f} to "
        f"{rows.correlation.max():.2f}.",
    )


@theory_claim(
    "Sec 2",
    "With a corner missing, some correlation makes symmetric sources mix",
    test="A weighting that keeps the ranges symmetric gives a ratio above 1, for each of "
    f"{SUPPORTS} such supports",
    paper_value="always possible",
    control=EXCHANGED,
)
def corners_converse(tables: Tables) -> Finding:
    largest = tables["weightings"].query("not all_corners").groupby("support").ratio.max()
    finding = Finding.of(
        Value("least of the supports' largest ratios", largest.min(), ".2f").above(ONE),
        note=f"{(largest > ONE).sum()} of {len(largest)} supports can be made to mix.",
    )
    return finding.unless(len(largest) < SUPPORTS, f"The test needs {SUPPORTS} supports.")


@theory_claim(
    "Thm 2.2",
    "Any number of sources modularise if every pair of them has all four corners",
    test="Ratio 1 for every such support of three binary sources",
    paper_value="always modular",
    control=Control("two sources that lack a corner", with_pairs_that_lack_a_corner),
)
def corners_pairwise(tables: Tables) -> Finding:
    rows = tables["binary_supports"]
    symmetric = rows[rows.symmetric]
    worst = symmetric.loc[symmetric.ratio.idxmax()]
    return Finding.of(
        Value("largest ratio", rows.ratio.max(skipna=False), ".2f").below(ONE),
        note=f"{(rows.ratio > ONE).sum()} of {len(rows)} supports mix. So do "
        f"{(symmetric.ratio > ONE).sum()} of the {len(symmetric)} with the symmetric ranges "
        f"that the theorem assumes. The corners {worst.corners} give a ratio of {worst.ratio:.2f}.",
    )


@theory_claim(
    "App A.6.1",
    "One-hot codes sampled without replacement mix",
    test=f"Ratio above 1 for {FEWEST_ITEMS} to {MOST_ITEMS} items",
    paper_value="mixed for any number of items",
    panels=("x3",),
    control=Control(
        "items with replacement",
        swapped("items", "sampling", "with replacement", "without replacement"),
    ),
)
def one_hot_mixes(tables: Tables) -> Finding:
    items = tables["items"].query("code == 'one-hot' and sampling == 'without replacement'")
    rows = items[items["count"].between(FEWEST_ITEMS, MOST_ITEMS)]
    proved = items["count"][items.verdict == "modular"]
    ratios = rows.set_index("count").ratio.items()
    finding = Finding.of(
        *(Value(f"ratio for {count} items", ratio, ".2f").above(ONE) for count, ratio in ratios),
        note=f"Proved modular for {listed(proved) or 'no'} items.",
    )
    return finding.unless((rows.verdict == "undecided").any(), "The search left a case undecided.")


@theory_claim(
    "App A.6.2",
    "Harmonics mix and other rational pairs modularise",
    test=f"The ratio says so for all coprime p < q up to {HIGHEST}",
    paper_value="proved but for one case",
    panels=("fig7",),
    control=Control("pairs 2 : q in place of harmonics", swapped("frequencies", "p", 1, 2)),
)
def frequency_theory(tables: Tables) -> Finding:
    rows = tables["frequencies"]
    harmonic, other = rows.ratio[rows.p == 1], rows.ratio[rows.p > 1]
    finding = Finding.of(
        Value("least ratio of a harmonic", harmonic.min(skipna=False)).above(ONE),
        Value("largest ratio of another pair", other.max(skipna=False), ".6f").below(ONE),
        note=f"Of {len(harmonic)} harmonics and {len(other)} other pairs.",
    )
    return finding.unless(rows.q.max() < HIGHEST, f"The test needs frequencies up to {HIGHEST}.")


@theory_claim(
    "App B",
    "Orthogonal codes minimise the recurrent weight cost",
    test=f"No random code has a squared norm below {LEAST_COST}, and the modular one reaches it",
    paper_value=f"at least {LEAST_COST}",
    control=Control(
        "random codes as modular ones", swapped("recurrence", "code", "modular", "random")
    ),
)
def recurrent_cost(tables: Tables) -> Finding:
    costs = tables["recurrence"].set_index("code").cost
    random, modular = costs[["random"]], costs[["modular"]]
    gap = (modular - LEAST_COST).abs().max()
    return Finding.of(
        Value("least cost of a random code", random.min(), ".4f").above(LEAST_COST - ROUNDING),
        Value(f"the modular code's distance from {LEAST_COST}", gap, ".0e").below(ROUNDING),
        note=f"Of {len(random)} random codes. The modular code gives each frequency's sine and "
        "cosine the same length.",
    )


@theory_claim(
    "App C",
    "Under an L1 activity cost, full corners tie and any missing corner favours mixing",
    test="Along a corner-cut series, the L1-optimal energy equals the best modular one with no cut "
    "and is below it for every cut",
    paper_value="any missing corner mixes",
    panels=("x2",),
    control=Control(
        "the L2 cost", replaced("activity_costs", l1_saving=lambda rows: rows.l2_saving)
    ),
)
def l1_cost(tables: Tables) -> Finding:
    costs = tables["activity_costs"]
    whole, cut = costs[costs.cells == 0], costs[costs.cells > 0]
    # The reading that favours the paper: a cut counts if it mixes at any lambda.
    savings = cut.groupby(["corners", "cells"]).l1_saving.max()
    one, two = savings[1] > ROUNDING, savings[2] > ROUNDING
    return Finding.of(
        Value("cuts at which mixing saves nothing", (~one).sum(), "g").below(1),
        Value("saving with no cut", whole.l1_saving.abs().max(), ".1%").below(ROUNDING),
        note=f"There are {len(one)} cuts. With two opposite corners cut, mixing saves at "
        f"{two.sum()} of {len(two)}. The L1 problem is not convex, so these are the best of many "
        "local searches.",
    )


@theory_claim(
    "App D",
    "The cheapest linearly decodable tuning is a bias-free ReLU",
    test=f"The numerical optimum over free tuning curves is within {NEAR_RELU:.0%} of one, for one "
    "and two sources",
    paper_value="exactly a ReLU",
    control=Control(
        "straight lines", replaced("tuning", distance=lambda rows: rows.linear_distance)
    ),
)
def relu_optimal(tables: Tables) -> Finding:
    distance = tables["tuning"].groupby("sources").distance.max()
    return Finding.of(
        Value("largest relative distance for one source", distance[1], ".0e").below(NEAR_RELU),
        Value("largest relative distance for two", distance[2], ".0e").below(NEAR_RELU),
    )


@theory_claim(
    "App D.4",
    f"On a 9x9 grid linear codes mix after {LINEAR_CELLS} corner points go, half-plane codes "
    f"after {HALF_PLANE_CELLS}",
    test="The smallest staircase cuts that mix have those sizes",
    paper_value=f"{LINEAR_CELLS} and {HALF_PLANE_CELLS}",
    panels=("fig8a",),
    readings={"half_plane_code": tuple(HALF_PLANE_CODES)},
    control=Control(
        "half-plane codes in place of linear ones",
        replaced("staircases", linear_ratio=lambda rows: rows.half_plane_ratio),
    ),
)
def five_and_three(tables: Tables, half_plane_code: str) -> Finding:
    linear, half_plane = (
        tables[table].cells[tables[table][column] > ONE].min()
        for table, column in [("staircases", "linear_ratio"), HALF_PLANE_CODES[half_plane_code]]
    )
    return Finding.of(
        first_mixing("linear", linear, LINEAR_CELLS),
        first_mixing("half-plane", half_plane, HALF_PLANE_CELLS),
    ).unless(np.isnan(linear), "No staircase tried is large enough to mix.")


def first_mixing(code: str, ours: float, theirs: int) -> Value:
    value = Value(f"cells cut when {code} codes first mix", ours, "g")
    return value.between(theirs - 0.5, theirs + 0.5)
