"""A job reruns when its own settings or the code that it imports change, and at no other time."""

import os
import shutil

import numpy as np
import pandas as pd
import pytest

pytestmark = pytest.mark.xdist_group("tutorial")

SCORES = "results/smoke/tables/what-where/scores.parquet"
SLOPES = "results/quick/tables/shrinkage/slopes.parquet"
SHRINKAGE_MODELS = "models/shrinkage/all/seeds-0-3.npz"


def retrained(project, config=()):
    return {job for job in project.planned("all", SCORES, config=config) if "models/" in job}


def test_tutorial_finds_the_closed_form_and_reports_it(built):
    slopes = pd.read_parquet(built.root / SLOPES)
    assert slopes.slope.to_numpy() == pytest.approx(1 / (1 + slopes.cost), abs=1e-3)
    claims = pd.read_parquet(built.root / "results/quick/claims.parquet")
    assert claims[["claim", "verdict"]].to_numpy().tolist() == [["cost-shrinks", "holds"]]
    assert (
        "A cost on weights shrinks them" in (built.root / "results/quick/report.html").read_text()
    )


def test_comments_messages_paths_and_resources_rerun_nothing(project):
    source = project.root / "src/neuropriors"
    project.edit(source / "errors.py", "Did you mean", "Perhaps you meant")
    project.edit(source / "replication/training/progress.py", "EVERY_S = 15", "EVERY_S = 5")
    project.edit(source / "replication/training/ensemble.py", "no such GPU", "no GPU")
    train = project.experiments / "shrinkage/train.py"
    project.edit(
        train, "    runs = shard", '    """A docstring."""\n    # A comment.\n    runs = shard'
    )
    manifest = project.experiments / "shrinkage/manifest.py"
    project.edit(manifest, "MANIFEST = ", "# Another comment.\nMANIFEST = ")
    assert project.planned("all", SCORES, config=["data_dir=elsewhere", "device=cuda"]) == set()


def test_editing_a_panel_redraws_without_training(project):
    project.edit(project.experiments / "shrinkage/panels.py", "fitted slope", "slope")
    redrawn = {"panels/extra/x99.png", "figures/extra/x99.png", "report.html"}
    assert project.planned("all", SCORES) == redrawn


def test_local_jobs_are_not_rate_limited(project):
    log = project.run("--forcerun", "claims", "--max-jobs-per-timespan", "1/60s")
    assert "5 of 5 steps" in log and "rate limit" not in log


def test_editing_a_setting_retrains_only_its_experiment(project):
    project.edit(project.root / "config.yaml", "steps: 300, lr: 0.1}", "steps: 300, lr: 0.2}")
    assert retrained(project) == {SHRINKAGE_MODELS}


def test_editing_an_imported_module_retrains_only_its_importers(project):
    project.edit(
        project.root / "src/neuropriors/replication/training/perceptron.py",
        "uniform(-1, 1",
        "uniform(0, 1",
    )
    assert retrained(project) == {"models/what-where/sweep/seeds-0-1.npz"}


def test_more_seeds_train_only_the_new_shard(project):
    more = "experiments={shrinkage: {quick: {seeds: 6, seeds_per_job: 4}}}"
    assert retrained(project, [more]) == {"models/shrinkage/all/seeds-4-5.npz"}


def test_a_rebuild_from_nothing_gives_equal_tables(project, built):
    shutil.rmtree(project.root / "results")
    project.run(SCORES, SLOPES)
    for table in (SCORES, SLOPES):
        first, second = (pd.read_parquet(copy.root / table) for copy in (built, project))
        pd.testing.assert_frame_equal(first, second, check_exact=True)


def test_one_panel_needs_only_its_own_tables(project):
    assert project.planned("results/paper/panels/range/fig2a.png") == {
        "data/what-where/data.npz",
        "tables/what-where/distributions.parquet",
        "panels/range/fig2a.png",
    }


def test_panels_target_lists_captions(built):
    assert "extra/x99 (shrinkage): Shrinkage. Slope against cost." in built.run("panels")


def test_snakemakes_own_report_has_captions_and_categories(project):
    project.run("--report", "own.html")
    page = (project.root / "own.html").read_text()
    assert "Slope against cost." in page
    assert '"Figures"' in page


def test_a_users_counts_are_an_input_whose_content_is_on_record(project):
    data, counts = "results/smoke/data/what-where/data.npz", project.root / "my counts.csv"
    config = ["experiments={what-where: {smoke: {data: {counts: my counts.csv}}}}"]
    counts.write_text("what,where,count\n1,1,2\n9,9,3\n")
    project.run(data, config=config)
    with np.load(project.root / data) as arrays:
        assert arrays["counts"][-1][[0, -1]].tolist() == [2, 3]
    assert project.planned(data, config=config) == set()
    project.edit(counts, "9,9,3", "9,9,4")
    os.utime(counts, (0, 0))
    assert project.planned(data, config=config) == {"data/what-where/data.npz"}
