"""Each claim on made-up tables: where it must hold, where it must fail, and on its control."""

import pandas as pd
import pytest

from neuropriors.replication.core.claims import claims_in
from neuropriors.replication.experiments.feedforward.what_where import claims

SEEDS = range(3)
# The score at each level, where a level stands for its multiinformation too.
AS_THE_PAPER = {
    "independent": {0: 1.0},
    "corner": {1: 0.99, 6: 0.8, 8: 0.55},
    "diagonal": {1: 1.0, 6: 0.98, 17: 0.97},
    "correlated": {2: 0.98, 5: 0.9},
}


def scores(**changed):
    return pd.DataFrame(
        {"manipulation": name, "level": level, "seed": seed, "paper_score": score + seed / 1000}
        for name, curve in (AS_THE_PAPER | changed).items()
        for level, score in curve.items()
        for seed in SEEDS
    ).assign(multiinformation=lambda runs: runs.level, conditional_score=1.0, solved=True)


def neurons(half_planes=(1,) * 10, mixed=(1,) * 10):
    """The fits of each network's neurons: on the full grid, and after the deepest cut."""
    rows = [("independent", fit, 1) for fit in half_planes] + [
        ("corner", 0.5, fit) for fit in mixed
    ]
    one = pd.DataFrame(rows, columns=["manipulation", "half_plane_fit", "theory_fit"])
    return pd.concat(one.assign(seed=seed) for seed in SEEDS)


def variants(held=0.95, free=0.68):
    """Only the variant with two outputs varies, and its chance level is above a half."""
    rows = {"one-hot": (1.0, 0.3, 0.3), "two-outputs": (held, free, 0.64)}
    runs = pd.DataFrame(
        (f"{name}/{constrained}", name, constrained, seed, score, chance)
        for name, (*pair, chance) in rows.items()
        for constrained, score in zip((True, False), pair, strict=True)
        for seed in SEEDS
    ).set_axis(
        ["condition", "variant", "constrained", "seed", "conditional_score", "rotated_score"],
        axis=1,
    )
    return {
        "variants": runs.drop(columns="rotated_score").assign(solved=True),
        "rotations": runs[["condition", "seed", "rotated_score"]],
    }


def tables(**changed):
    by_recipe = {"scores": scores(), "neurons": neurons()}
    by_recipe |= {f"minibatch_{name}": table for name, table in by_recipe.items()}
    return by_recipe | variants() | {"one_hot_neurons": neurons((), [0.2] * 10)} | changed


@pytest.mark.parametrize("test", claims_in(claims), ids=lambda test: test.id)
def test_a_claim_holds_of_the_papers_picture_and_fails_of_its_control(test):
    assert test.judge(tables()).verdict == "holds"
    assert test.judge(test.claim.control.edit(tables())).verdict == "fails"


@pytest.mark.parametrize(
    ("test", "name", "table"),
    [
        (claims.corner_vs_diagonal, "scores", scores(diagonal={1: 0.5, 17: 0.5})),
        (claims.corner_vs_correlated, "scores", scores(correlated={2: 0.5, 5: 0.5})),
        (claims.diagonal_modular, "scores", scores(diagonal={1: 1.0, 6: 0.85, 17: 1.0})),
        (claims.one_corner_point, "scores", scores(corner={1: 0.85, 6: 0.8})),
        (claims.one_corner_point, "scores", scores(corner={1: 0.95, 6: 0.99})),
        (claims.half_planes, "neurons", neurons(half_planes=[1] * 7 + [0.89] * 3)),
        (claims.mixed_relus, "neurons", neurons(mixed=[1] * 7 + [0.89] * 3)),
    ],
)
def test_a_claim_fails_under_both_recipes_or_depends_on_them(test, name, table):
    for changed, failing in [(name, "full batch"), (f"minibatch_{name}", "minibatch")]:
        judged = test.judge(tables(**{changed: table}))
        assert (judged.verdict, judged.depends_on) == ("inconclusive", "recipe")
        assert test(tables(**{changed: table}), recipe=failing).verdict == "fails"
    assert test.judge(tables(**{name: table, f"minibatch_{name}": table})).verdict == "fails"


@pytest.mark.parametrize("test", [test for test in claims_in(claims) if test.claim.readings])
def test_unsolved_runs_leave_a_claim_open(test):
    unsolved = tables(minibatch_scores=scores().assign(solved=False))
    assert test(unsolved, recipe="minibatch").verdict == "inconclusive"


def test_the_corner_point_is_untested_without_its_two_cuts():
    shallow = tables(minibatch_scores=scores(corner={1: 1.0, 5: 0.8}))
    assert claims.one_corner_point(shallow, recipe="minibatch").verdict == "untested"


@pytest.mark.parametrize(
    ("held", "free", "first", "revised"),
    [
        (0.95, 0.3, "holds", "holds"),
        (0.95, 0.68, "fails", "holds"),
        (0.95, 0.76, "fails", "fails"),
        (0.8, 0.3, "fails", "fails"),
    ],
)
def test_only_the_revised_test_of_the_constraints_allows_for_chance(held, free, first, revised):
    test = claims.what_where_constraints
    assert test.claim.first.function(variants(held, free)).verdict == first
    assert test(variants(held, free)).verdict == revised
