"""The family's claims, on tables made up as the supplement describes its results."""

from importlib import import_module
from itertools import product

import numpy as np
import pandas as pd
import pytest

from neuropriors.replication.core.claims import claims_in
from neuropriors.replication.experiments.gem.training_structure.claims import trough_over_peak
from neuropriors.replication.experiments.gem.transfer import ARMS

CURVES = {
    "direct": {"q": [0.05, 0.08, 0.12, 0.08], "within": [1, 5, 4, 3]},
    "gem-3": {"q": [0.30, 0.30, 0.30, 0.30], "within": [5, 5, 5, 5]},
    "gem-10": {"q": [0.15, 0.22, 0.18, 0.16], "within": [2, 5, 4, 3]},
    "sgem-10": {"q": [0.40, 0.45, 0.40, 0.40], "between": [1, 9, 8, 6]},
}
OTHERWISE = {"accuracy": [0.1, 0.6, 0.9, 0.97], "within": [1, 4, 4, 4], "between": [1, 9, 9, 9]}
# In the order of ARMS.
TRANSFER = {
    "digits": [0.67, 0.72, 0.75, 0.82, 0.88, 0.92, 0.96],
    "shapes": [0.62, 0.68, 0.70, 0.77, 0.79, 0.82, 0.86],
}


def over_seeds(rows, seeds):
    """Each row for each seed, with a little noise on its floats."""
    table = pd.DataFrame(rows).merge(pd.DataFrame({"seed": range(seeds)}), how="cross")
    floats = table.select_dtypes(float)
    noisy = floats * np.random.default_rng(0).normal(1, 0.003, floats.shape)
    return table.assign(**noisy, solved=True, images="mnist")


def training_structure(seeds):
    parts = []
    for condition, curves in CURVES.items():
        kind, _, genes = condition.partition("-")
        about = {"condition": condition, "kind": kind, "genes": int(genes or 0)}
        about["initialisation"] = "wrapper" if kind == "gem" else ""
        values = pd.DataFrame(OTHERWISE | curves, dtype=float)
        parts.append(values.assign(batches=[1, 10, 100, 10_000], positive_q=values.q, **about))
    table = over_seeds(pd.concat(parts), seeds)
    return {
        "representation": table.drop(columns=["q", "positive_q"]),
        "modularity": pd.concat([table, table], ignore_index=True).drop(
            columns=["solved", "within"]
        ),
        "z_scored": table.drop(columns="solved"),
    }


def transfer(seeds):
    rows = [
        {"condition": arm, "protocol": protocol, "task": task, "accuracy": mean, "best_check": mean}
        for protocol, (task, means) in product(("authors", "controlled"), TRANSFER.items())
        for arm, mean in zip(ARMS, means, strict=True)
    ]
    scores = over_seeds(rows, seeds).assign(live_units=40, hidden_units=784, converged=True)
    more = scores[(scores.protocol == "authors") & ~scores.condition.str.startswith("mlp")]
    return {"scores": scores, "more_genes": more.assign(genes=100, usual_genes=30)}


def denoising(seeds):
    columns = {
        "condition": ["direct", "gem", "sgem"],
        "parameters": [157_684, 17_674, 5_884],
        "bce": [0.1, 0.11, 0.115],
        "moran_within": [0.2, 0.3, 0.8],
        "moran_across": [0.0, 0.1, 0.7],
    }
    runs = over_seeds(columns, seeds).assign(floor=0.058)
    layers = [runs.assign(layer=layer) for layer in ("hidden", "output")]
    return {"scores": runs, "smoothness": pd.concat(layers, ignore_index=True)}


def gem_weights(seeds):
    kinds = ["direct", "random_basis", "gem", "sgem"]
    return {"scores": over_seeds({"condition": kinds, "moran_across": [0, 0, 0.1, 0.6]}, seeds)}


def compression(seeds):
    columns = {"condition": ["a", "b"], "genes": "trained", "size": [3, 9], "held": 0.8}
    return {"pca": over_seeds(columns, seeds)}


CLAIMS = {
    test.id: (test, make)
    for make in (training_structure, transfer, denoising, gem_weights, compression)
    for test in claims_in(
        import_module(f"neuropriors.replication.experiments.gem.{make.__name__}.claims")
    )
}


def made_up(claim, seeds=5):
    test, make = CLAIMS[claim]
    return test, make(seeds)


def change(tables, query, column, value):
    """Set a column in the rows that a query names. A list has a value a snapshot."""
    for table in tables.values():
        rows = table.query(query)
        steps = rows.batches.rank(method="dense").astype(int) - 1 if "batches" in rows else 0
        noise = 1 + 1e-3 * rows.seed
        table.loc[rows.index, column] = np.atleast_1d(value)[steps] * noise
    return tables


@pytest.mark.parametrize("claim", CLAIMS)
def test_a_claim_holds_as_described_and_fails_on_its_control(claim):
    test, tables = made_up(claim)
    assert test.judge(tables).verdict == "holds"
    assert test.claim.control or test.claim.kind != "paper"
    if test.claim.control:
        assert test.judge(test.claim.control.edit(tables)).verdict == "fails"


@pytest.mark.slow
@pytest.mark.parametrize("claim", CLAIMS)
def test_one_unsolved_run_in_a_hundred_changes_no_verdict(claim):
    test, tables = made_up(claim, seeds=100)
    for table in tables.values():
        table.loc[table.seed == 0, table.select_dtypes(float).columns] = np.nan
        if "solved" in table:
            table["solved"] = table.seed > 0
    assert test.judge(tables).verdict == "holds"


@pytest.mark.parametrize(
    ("claim", "condition", "where", "column", "value"),
    [
        ("q-rises-falls", "direct", "", "q", [0.13, 0.10, 0.09, 0.08]),
        ("q-accuracy", "gem-10", "", "q", [0.15, 0.16, 0.18, 0.22]),
        ("gem-q", "gem-3", "", "q", [0.1, 0.3, 0.3, 0.3]),
        ("gem-q", "gem-10", "", "q", [0.04, 0.22, 0.18, 0.16]),
        ("gem-q-relaxes", "gem-3", "", "q", [0.3, 0.5, 0.3, 0.3]),
        ("sgem-q", "sgem-10", "", "q", [0.4, 0.45, 0.1, 0.4]),
        ("within-distance", "gem-10", "", "within", [2, 5, 5, 4.8]),
        ("within-distance", "sgem-10", "", "within", [1, 5, 4, 3]),
        ("between-distance", "sgem-10", "", "between", [1, 9, 9, 8.5]),
        ("mlp-transfer", "mlp-transfer", "task == 'shapes' and ", "best_check", 0.66),
        ("sgem-transfer", "sgem-learning", "task == 'digits' and ", "best_check", 0.79),
        ("sgem-beats-mlp", "sgem-learning", "task == 'shapes' and ", "best_check", 0.6),
        ("sgem-beats-tuned-mlp", "mlp-transfer", "task == 'digits' and ", "accuracy", 0.93),
        ("untrained-sgem", "untrained-evolution", "task == 'digits' and ", "best_check", 0.6),
        ("direct-training", "mlp-direct", "task == 'digits' and ", "best_check", 0.89),
        ("equal-denoising", "sgem", "", "bce", 0.125),
        ("local-filters", "direct", "", "moran_within", 0.9),
        ("spatial-weights", "direct", "", "moran_across", 0.7),
        ("gem-pca", "b", "", "held", 0.2),
    ],
)
def test_one_part_that_is_contradicted_fails_a_reading(claim, condition, where, column, value):
    test, tables = made_up(claim)
    change(tables, f"{where}condition == '{condition}'", column, value)
    assert test.judge(tables).findings[0][1].verdict == "fails"


def test_a_count_that_is_off_by_ten_fails():
    test, tables = made_up("parameter-counts")
    assert test({"scores": tables["scores"].replace(17_674, 17_664)}).verdict == "fails"


def test_transfer_is_judged_on_the_best_check_under_each_count_of_genes():
    test, tables = made_up("sgem-transfer")
    assert test.judge(change(tables, "seed >= 0", "accuracy", 0.5)).verdict == "holds"
    tables["scores"]["best_check"] = 0.5
    assert test.judge(tables).depends_on == "genes"


def test_an_sgem_is_paired_with_its_untrained_self():
    test, tables = made_up("untrained-sgem")
    for table in tables.values():
        table["best_check"] += 0.2 * table.seed * ~table.condition.str.startswith("mlp")
        table.loc[table.condition == "mlp-transfer", "best_check"] = 0.0
    assert test.judge(tables).verdict == "holds"


def test_each_initialisation_is_a_reading_of_its_own():
    test, tables = made_up("gem-q-relaxes")
    rising = test.claim.control.edit(tables)
    for name, table in rising.items():
        other = table.assign(initialisation="mnist-scripts", condition=table.condition + "-large")
        tables[name] = pd.concat([tables[name], other[other.kind == "gem"]], ignore_index=True)
    assert test.judge(tables).depends_on == "initialisation"


def test_a_peak_within_the_spread_of_restarts_is_no_peak():
    test, tables = made_up("q-rises-falls")
    q = tables["modularity"].q
    tables["modularity"]["q"] = q + np.repeat([-0.05, 0.05], len(q) // 2)
    assert test(tables, graph="absolute weights").verdict == "fails"


@pytest.mark.parametrize("claim", ["q-rises-falls", "sgem-q", "mlp-transfer"])
def test_stand_in_images_decide_nothing(claim):
    test, tables = made_up(claim)
    reduced = {name: table.assign(images="digits") for name, table in tables.items()}
    assert test.judge(reduced).verdict == "inconclusive"


def test_a_network_that_never_learns_leaves_untested_only_the_claims_about_it():
    test, tables = made_up("between-distance")
    tables["representation"]["solved"] = tables["representation"].kind != "sgem"
    assert test.judge(tables).verdict == "untested"
    assert CLAIMS["q-rises-falls"][0].judge(tables).verdict == "holds"


@pytest.mark.slow
def test_noise_alone_seldom_makes_a_level_curve_fall():
    noisy = np.random.default_rng(0).uniform(0.85, 1.15, (40, 10, 55))
    assert sum(trough_over_peak(pd.DataFrame(curve)).mean < 0.9 for curve in noisy) <= 2
