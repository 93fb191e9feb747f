"""The claims of the range theory."""

import numpy as np
import pandas as pd

from neuropriors.replication.core.tables import Tables
from neuropriors.replication.core.verdicts import Finding, all_of, estimate, exactly

ROUNDING = 1e-8
ONE = 1 + ROUNDING


def lambda_free(tables: Tables) -> Finding:
    modular = tables["weight_costs"].pivot(index="design", columns="weight_cost").angle_deg < 1e-6
    same = modular.nunique(axis=1) == 1
    return Finding(
        exactly(same.all()),
        f"the same at lambda {listed(modular.columns)} for {same.sum()} of {len(same)} designs",
        f"{modular.all(axis=1).sum()} of the designs are modular.",
    )


def corner_not_centre(tables: Tables) -> Finding:
    cuts = tables["cuts"]
    corner = cuts[(cuts.place == "corner") & (cuts.ratio > ONE)].set_index("cells").angle_deg
    centre = cuts[cuts.place == "centre"].set_index("cells").angle_deg[corner.index]
    drawn = cuts[(cuts.place == "random") & cuts.cells.isin(corner.index)]
    random = {cells: estimate(rows.angle_deg) for cells, rows in drawn.groupby("cells")}
    return Finding(
        all_of(exactly((corner > centre).all()), *(random[n].below(corner[n]) for n in random)),
        f"corner {corner.min():.1f}° to {corner.max():.1f}°; centre at most {centre.max():.1f}°; "
        f"random at most {max(angle.mean for angle in random.values()):.1f}° on average",
        f"Cuts of {listed(corner.index)} cells mix. Of {len(drawn)} single random cuts, "
        f"{(drawn.angle_deg >= drawn.cells.map(corner)).sum()} mix as much as the corner.",
    )


def cut_size(tables: Tables) -> Finding:
    saving = tables["cuts"].query("place == 'corner' and cells > 0").set_index("cells").saving
    mixed, modular = saving[saving > 0], saving[saving == 0]
    falls = (np.diff(mixed) > 0).all() and saving.is_monotonic_increasing
    return Finding(
        exactly(falls and len(mixed) and len(modular)),
        f"saves {listed(100 * mixed, '.2f')}% at {listed(mixed.index)} cells, "
        f"and 0 at {listed(modular.index)}",
    )


def corners_two(tables: Tables) -> Finding:
    rows = tables["weightings"].query("all_corners")
    return Finding(
        exactly((rows.ratio <= ONE).all()),
        f"largest ratio {rows.ratio.max():.6f} in {len(rows)} weightings",
        f"Correlations from {rows.correlation.min():.2f} to {rows.correlation.max():.2f}.",
    )


def corners_converse(tables: Tables) -> Finding:
    largest = tables["weightings"].query("not all_corners").groupby("support").ratio.max()
    finding = Finding(
        exactly((largest > ONE).all()),
        f"{(largest > ONE).sum()} of {len(largest)} supports can be made to mix",
        f"Each support's largest ratio is between {largest.min():.2f} and {largest.max():.2f}.",
    )
    return finding.unless(len(largest) < 20, "The test needs 20 supports.")


def corners_pairwise(tables: Tables) -> Finding:
    rows = tables["binary_supports"]
    symmetric = rows[rows.symmetric]
    worst = symmetric.loc[symmetric.ratio.idxmax()]
    return Finding(
        exactly((rows.ratio <= ONE).all()),
        f"{(rows.ratio > ONE).sum()} of {len(rows)} supports mix",
        f"So do {(symmetric.ratio > ONE).sum()} of the {len(symmetric)} with symmetric ranges, "
        f"as the theorem asks. The corners {worst.corners} give a ratio of {worst.ratio:.2f}.",
    )


def one_hot_mixes(tables: Tables) -> Finding:
    items = tables["items"].query("code == 'one-hot' and sampling == 'without replacement'")
    rows = items[items["count"].between(3, 6)]
    return Finding(
        exactly((rows.verdict == "mixed").all()),
        f"ratios {listed(rows.ratio, '.2f')} for {listed(rows['count'])} items",
        f"Proved modular for {listed(items['count'][items.verdict == 'modular']) or 'no'} items.",
    )


def frequency_theory(tables: Tables) -> Finding:
    rows = tables["frequencies"]
    harmonic, other = rows.ratio[rows.p == 1], rows.ratio[rows.p > 1]
    finding = Finding(
        exactly((harmonic > ONE).all() and (other <= ONE).all()),
        f"{len(harmonic)} harmonics: {harmonic.min():.3f} to {harmonic.max():.3f}; "
        f"{len(other)} other pairs: at most {other.max():.6f}",
    )
    return finding.unless(rows.q.max() < 20, "The test needs frequencies up to 20.")


def recurrent_cost(tables: Tables) -> Finding:
    costs = tables["recurrence"].set_index("code").cost
    random, modular = costs[["random"]], costs[["modular"]]
    return Finding(
        exactly(random.min() >= 4 - ROUNDING and (modular - 4).abs().max() < ROUNDING),
        f"least of {len(random)} random codes {random.min():.4f}; modular {modular.max():.4f}",
        "The modular code gives each frequency's sine and cosine the same length.",
    )


def l1_cost(tables: Tables) -> Finding:
    costs = tables["activity_costs"]
    whole, cut = costs[costs.cells == 0], costs[costs.cells > 0]
    # The reading that favours the paper: a cut counts if it mixes at any lambda.
    savings = cut.groupby(["corners", "cells"]).l1_saving.max()
    one, two = savings[1] > ROUNDING, savings[2] > ROUNDING
    return Finding(
        exactly(whole.l1_saving.abs().max() < ROUNDING and one.all()),
        f"mixing saves energy at {one.sum()} of {len(one)} cuts, "
        f"and {max(whole.l1_saving.max(), 0):.1%} with no cut",
        f"With two opposite corners cut, it saves at {two.sum()} of {len(two)} cuts. The L1 "
        "problem is not convex, so these are the best of many local searches.",
    )


def relu_optimal(tables: Tables) -> Finding:
    distance = tables["tuning"].groupby("sources").distance.max()
    return Finding(
        exactly((distance < 0.01).all()),
        f"largest relative distance {distance[1]:.0e} for one source and {distance[2]:.0e} for two",
    )


def five_and_three(tables: Tables) -> Finding:
    rows = tables["staircases"]
    linear, pairs, single = (
        rows.cells[rows[f"{code}_ratio"] > ONE].min()
        for code in ("linear", "half_plane", "single_relu")
    )
    finding = Finding(
        exactly(linear == 5 and 3 in (pairs, single)),
        f"linear codes mix after {linear:g} cells, half-plane codes after {pairs:g}",
        f"Eq. 106 for a single ReLU, in place of an opposite pair, gives {single:g}.",
    )
    return finding.unless(np.isnan(linear), "No staircase tried is large enough to mix.")


def listed(values: pd.Series | pd.Index, spec: str = "g") -> str:
    return ", ".join(format(value, spec) for value in values)
