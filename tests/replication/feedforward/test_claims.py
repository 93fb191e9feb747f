"""Each claim on made-up tables: where it must hold, where it must fail, and on its control."""

import pandas as pd
import pytest

from neuropriors.replication.core.claims import claims_in
from neuropriors.replication.experiments.feedforward.qlae import claims as qlae
from neuropriors.replication.experiments.feedforward.source_autoencoder import claims as autoencoder
from neuropriors.replication.experiments.feedforward.what_where import claims

SEEDS = range(30)
# The score at each level, where a level stands for its multiinformation too.
AS_THE_PAPER = {
    "independent": {0: 1.0},
    "corner": {1: 0.99, 6: 0.8, 8: 0.55},
    "diagonal": {1: 1.0, 6: 0.98, 17: 0.97},
    "correlated": {2: 0.98, 5: 0.9},
}


def scores(**changed):
    return pd.DataFrame(
        {"manipulation": name, "level": level, "seed": seed, "paper_score": score + seed / 10_000}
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


def autoencoders(start=0.3):
    """As in the paper from the small start, and with no gap and no halves from a larger one."""
    runs = scores().query("manipulation != 'diagonal'").eval("cinfom = paper_score")
    runs = runs.assign(condition=runs.manipulation + runs.level.astype(str), initial_scale=0.1)
    independent = runs.query("manipulation == 'independent'")
    halves = independent.assign(active=True, kink=0.0, explained_third=1.0)
    lines = halves.assign(kink=-0.5, explained_third=0.6)
    return {
        "scores": runs,
        "latents": halves,
        "unconstrained": independent.assign(cinfom=0.1),
        "unconstrained_latents": lines,
        "starts": runs.assign(initial_scale=start, cinfom=0.7),
        "start_latents": lines.assign(initial_scale=start),
    }


def images(stand_in, model="convolutional"):
    return {"scores": autoencoders()["scores"].assign(stand_in=stand_in, model=model)}


CASES = [
    *((test, tables) for test in claims_in(claims)),
    *((test, autoencoders) for test in claims_in(autoencoder)),
    (qlae.qlae_corner, lambda: images(stand_in=False)),
    (qlae.small_qlae_corner, lambda: images(stand_in=True)),
]
every_claim = pytest.mark.parametrize(("test", "made"), CASES, ids=[test.id for test, _ in CASES])


@every_claim
def test_a_claim_holds_of_the_papers_picture_and_fails_of_its_control(test, made):
    assert test.judge(made()).verdict == "holds"
    assert test.judge(test.claim.control.edit(made())).verdict == "fails"


def with_unsolved(tables, seeds):
    """The tables, with wild scores for these seeds' runs, which did not learn their task."""
    wild = {"paper_score": -99.0, "conditional_score": -99.0, "cinfom": -99.0, "solved": False}
    for name, table in tables.items():
        stray = table.seed.isin(seeds)
        changed = {
            key: table[key].mask(stray, value) for key, value in wild.items() if key in table
        }
        yield name, table.assign(**changed)


@every_claim
def test_a_few_unsolved_runs_change_no_verdict_and_many_leave_it_untested(test, made):
    few = test.judge(dict(with_unsolved(made(), [0])))
    assert few.verdict == "holds"
    assert all(finding.unsolved * len(SEEDS) == finding.runs for _, finding in few.counted())
    assert test.judge(dict(with_unsolved(made(), SEEDS[::4]))).verdict == "untested"


def test_a_larger_start_is_reported_and_does_not_decide():
    judged = autoencoder.autoencoder_halves.judge(autoencoders(start=1.0))
    verdicts = {reading["initial_scale"]: finding.verdict for reading, finding in judged.findings}
    assert (verdicts, judged.verdict) == ({0.1: "holds", 1.0: "fails"}, "holds")


def test_a_sweep_from_another_scale_is_not_the_authors_reading():
    made = autoencoders()
    made["scores"] = made["scores"].assign(initial_scale=2.0)
    assert autoencoder.autoencoder_corner.judge(made).verdict == "untested"


@pytest.mark.parametrize(
    ("stand_in", "model"), [(True, "convolutional"), (True, "perceptron"), (False, "perceptron")]
)
def test_only_the_authors_model_on_isaac3d_decides_their_claim(stand_in, model):
    assert qlae.qlae_corner(images(stand_in, model)).verdict == "untested"


def test_a_few_seeds_do_not_decide_the_small_qlaes_claim():
    few = images(stand_in=True)["scores"].query("seed < 8")
    assert qlae.small_qlae_corner({"scores": few}).verdict == "inconclusive"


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
        assert (judged.verdict, judged.depends_on) == ("depends", "recipe")
        assert test(tables(**{changed: table}), recipe=failing).verdict == "fails"
    assert test.judge(tables(**{name: table, f"minibatch_{name}": table})).verdict == "fails"


def test_the_corner_point_is_untested_without_its_two_cuts():
    shallow = tables(minibatch_scores=scores(corner={1: 1.0, 5: 0.8}))
    assert claims.one_corner_point(shallow, recipe="minibatch").verdict == "untested"


@pytest.mark.parametrize(
    ("held", "free", "verdict"),
    [(0.95, 0.3, "holds"), (0.95, 0.68, "holds"), (0.95, 0.76, "fails"), (0.8, 0.3, "fails")],
)
def test_the_constraints_claim_allows_for_chance(held, free, verdict):
    assert claims.what_where_constraints(variants(held, free)).verdict == verdict
