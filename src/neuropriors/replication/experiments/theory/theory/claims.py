"""The claims of the range theory."""

import numpy as np
import pandas as pd

from neuropriors.replication.core.claims import Claim, Control, swapped
from neuropriors.replication.core.intervals import estimate
from neuropriors.replication.core.tables import Tables
from neuropriors.replication.core.verdicts import Finding, Value

ROUNDING = 1e-8
ONE = 1 + ROUNDING


def listed(values: pd.Series | pd.Index, spec: str = "g") -> str:
    return ", ".join(format(value, spec) for value in values)


@Claim(
    "range",
    "Sec 2",
    "Whether the best code is modular does not depend on the weight cost",
    test="The exact optimum is modular for the same designs at every lambda tried",
    paper_value="no dependence",
    panels=(),
)
def lambda_free(tables: Tables) -> Finding:
    angles = tables["weight_costs"].pivot(index="design", columns="weight_cost", values="angle_deg")
    modular = angles < 1e-6
    return Finding.of(
        Value("designs whose verdict changes", (modular.nunique(axis=1) > 1).sum(), ".0f").below(1),
        note=f"At lambda {listed(modular.columns)}; {modular.all(axis=1).sum()} of the "
        f"{len(modular)} designs are modular.",
    )


@Claim(
    "range",
    "Sec 2",
    "Removing a corner mixes more than removing as many random or central points",
    test="The exact mixing angle is larger for the corner at every cut that mixes",
    paper_value="a prediction, with no number",
    panels=(),
    control=Control(
        "central cuts in place of corners", swapped("cuts", "place", "corner", "centre")
    ),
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
        Value("least lead over the centre, in degrees", (corner - centre).min(), ".1f").above(0),
        Value("least lead over random cuts", closest, ".1f").above(0),
        note=f"Cuts of {listed(corner.index)} cells mix, by up to {corner.max():.1f}°. Of "
        f"{len(drawn)} single random cuts, {(leads.obj <= 0).sum()} mix as much as the corner.",
    )


@Claim(
    "range",
    "Sec 2",
    "Smaller corner cuts mix less, until the code is modular",
    test="On a 9x9 grid the energy that mixing saves falls with each smaller triangular cut, and "
    "is 0 below some size",
    paper_value="a prediction, with no number",
    panels=("x2",),
)
def cut_size(tables: Tables) -> Finding:
    saving = tables["cuts"].query("place == 'corner' and cells > 0").set_index("cells").saving
    mixed, modular = saving[saving > 0], saving[saving == 0]
    falls = len(mixed) and (np.diff(mixed) > 0).all() and saving.is_monotonic_increasing
    return Finding.of(
        Value("saving at the largest cut", saving.iloc[-1], ".2%").passes(falls),
        Value("cells in the largest modular cut", modular.index.max(), "g").passes(len(modular)),
        note=f"Mixing saves {listed(100 * mixed, '.2f')}% at {listed(mixed.index)} cells.",
    )


@Claim(
    "range",
    "Thm 2.2",
    "Two symmetric sources with all four corners modularise at any correlation",
    test="Ratio 1 for every weighting tried that keeps the ranges symmetric",
    paper_value="always modular",
    panels=(),
    control=Control(
        "supports with a corner missing", swapped("weightings", "all_corners", True, False)
    ),
)
def corners_two(tables: Tables) -> Finding:
    rows = tables["weightings"].query("all_corners")
    return Finding.of(
        Value("largest ratio", rows.ratio.max(skipna=False), ".6f").below(ONE),
        note=f"In {len(rows)} weightings, with correlations from {rows.correlation.min():.2f} to "
        f"{rows.correlation.max():.2f}.",
    )


SUPPORTS = 20


@Claim(
    "range",
    "Sec 2",
    "With a corner missing, some correlation makes symmetric sources mix",
    test="A weighting that keeps the ranges symmetric gives a ratio above 1, for each of "
    f"{SUPPORTS} such supports",
    paper_value="always possible",
    panels=(),
)
def corners_converse(tables: Tables) -> Finding:
    largest = tables["weightings"].query("not all_corners").groupby("support").ratio.max()
    finding = Finding.of(
        Value("least of the supports' largest ratios", largest.min(), ".2f").above(ONE),
        note=f"{(largest > ONE).sum()} of {len(largest)} supports can be made to mix.",
    )
    return finding.unless(len(largest) < SUPPORTS, f"The test needs {SUPPORTS} supports.")


@Claim(
    "range",
    "Thm 2.2",
    "Any number of sources modularise if every pair of them has all four corners",
    test="Ratio 1 for every such support of three binary sources",
    paper_value="always modular",
    panels=(),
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


FEWEST_ITEMS, MOST_ITEMS = 3, 6


@Claim(
    "range",
    "App A.6.1",
    "One-hot codes sampled without replacement mix",
    test=f"Ratio above 1 for {FEWEST_ITEMS} to {MOST_ITEMS} items",
    paper_value="mixed for any number of items",
    panels=("x3",),
)
def one_hot_mixes(tables: Tables) -> Finding:
    items = tables["items"].query("code == 'one-hot' and sampling == 'without replacement'")
    rows = items[items["count"].between(FEWEST_ITEMS, MOST_ITEMS)]
    proved = items["count"][items.verdict == "modular"]
    return Finding.of(
        *(
            Value(f"ratio for {count} items", ratio, ".2f").passes(verdict == "mixed")
            for count, ratio, verdict in zip(rows["count"], rows.ratio, rows.verdict, strict=True)
        ),
        note=f"Proved modular for {listed(proved) or 'no'} items.",
    )


HIGHEST = 20


@Claim(
    "range",
    "App A.6.2",
    "Harmonics mix and other rational pairs modularise",
    test=f"The ratio says so for all coprime p < q up to {HIGHEST}",
    paper_value="proved but for one case",
    panels=("fig7",),
)
def frequency_theory(tables: Tables) -> Finding:
    rows = tables["frequencies"]
    harmonic, other = rows.ratio[rows.p == 1], rows.ratio[rows.p > 1]
    finding = Finding.of(
        Value("least ratio of a harmonic", harmonic.min(skipna=False)).above(ONE),
        Value("largest of another pair", other.max(skipna=False), ".6f").below(ONE),
        note=f"Of {len(harmonic)} harmonics and {len(other)} other pairs.",
    )
    return finding.unless(rows.q.max() < HIGHEST, f"The test needs frequencies up to {HIGHEST}.")


LEAST_COST = 4


@Claim(
    "range",
    "App B",
    "Orthogonal codes minimise the recurrent weight cost",
    test=f"No random code has a squared norm below {LEAST_COST}, and the modular one reaches it",
    paper_value=f"at least {LEAST_COST}",
    panels=(),
)
def recurrent_cost(tables: Tables) -> Finding:
    costs = tables["recurrence"].set_index("code").cost
    random, modular = costs[["random"]], costs[["modular"]]
    reaches = (modular - LEAST_COST).abs().max() < ROUNDING
    return Finding.of(
        Value("least cost of a random code", random.min(), ".4f").above(LEAST_COST - ROUNDING),
        Value("the modular code's", modular.max(), ".4f").passes(reaches),
        note=f"Of {len(random)} random codes. The modular code gives each frequency's sine and "
        "cosine the same length.",
    )


@Claim(
    "range",
    "App C",
    "Under an L1 activity cost, full corners tie and any missing corner favours mixing",
    test="Along a corner-cut series, the L1-optimal energy equals the best modular one with no cut "
    "and is below it for every cut",
    paper_value="any missing corner mixes",
    panels=("x2",),
)
def l1_cost(tables: Tables) -> Finding:
    costs = tables["activity_costs"]
    whole, cut = costs[costs.cells == 0], costs[costs.cells > 0]
    # The reading that favours the paper: a cut counts if it mixes at any lambda.
    savings = cut.groupby(["corners", "cells"]).l1_saving.max()
    one, two = savings[1] > ROUNDING, savings[2] > ROUNDING
    return Finding.of(
        Value("share of cuts at which mixing saves energy", one.mean(), ".0%").passes(one.all()),
        Value("saving with no cut", whole.l1_saving.abs().max(), ".1%").below(ROUNDING),
        note=f"There are {len(one)} cuts. With two opposite corners cut, mixing saves at "
        f"{two.sum()} of {len(two)}. The L1 problem is not convex, so these are the best of many "
        "local searches.",
    )


NEAR_RELU = 0.01


@Claim(
    "range",
    "App D",
    "The cheapest linearly decodable tuning is a bias-free ReLU",
    test=f"The numerical optimum over free tuning curves is within {NEAR_RELU:.0%} of one, for one "
    "and two sources",
    paper_value="exactly a ReLU",
    panels=(),
)
def relu_optimal(tables: Tables) -> Finding:
    distance = tables["tuning"].groupby("sources").distance.max()
    return Finding.of(
        Value("largest relative distance for one source", distance[1], ".0e").below(NEAR_RELU),
        Value("for two", distance[2], ".0e").below(NEAR_RELU),
    )


LINEAR_CELLS, HALF_PLANE_CELLS = 5, 3


@Claim(
    "range",
    "App D.4",
    f"On a 9x9 grid linear codes mix after {LINEAR_CELLS} corner points go, half-plane codes "
    f"after {HALF_PLANE_CELLS}",
    test="The smallest staircase cuts that mix have those sizes",
    paper_value=f"{LINEAR_CELLS} and {HALF_PLANE_CELLS}",
    panels=("fig8a",),
)
def five_and_three(tables: Tables) -> Finding:
    rows = tables["staircases"]
    linear, pairs, single = (
        rows.cells[rows[f"{code}_ratio"] > ONE].min()
        for code in ("linear", "half_plane", "single_relu")
    )
    half_grid = tables["half_grid_staircases"].query("linear_ratio > @ONE").cells.min()
    half_planes = {
        "for opposite ReLUs": pairs,
        "by Eq. 106 for a single ReLU": single,
        "for a linear code of the five levels that a ReLU sees": half_grid,
    }
    any_reading = HALF_PLANE_CELLS in half_planes.values()
    finding = Finding.of(
        Value("cells for linear codes", linear, "g").passes(linear == LINEAR_CELLS),
        *(Value(name, cells, "g").passes(any_reading) for name, cells in half_planes.items()),
    )
    return finding.unless(np.isnan(linear), "No staircase tried is large enough to mix.")
