"""A job reruns when its own settings or the code that it imports change, and at no other time."""

import json
import shutil

import pandas as pd
import pyarrow.parquet as pq
import pytest

pytestmark = [pytest.mark.slow, pytest.mark.xdist_group("tutorial")]

SLOPES = "results/quick/tables/shrinkage/slopes.parquet"
PANEL = "results/quick/panels/extra/x99.png"
MODELS = "models/shrinkage/all/seeds-0-3.npz"
FASTER = "experiments={shrinkage: {quick: {train: {lr: 2e-1}}}}"


def test_tutorial_finds_the_closed_form_and_reports_it(built):
    slopes = pd.read_parquet(built.root / SLOPES)
    assert slopes.slope.to_numpy() == pytest.approx(1 / (1 + slopes.cost), abs=1e-3)
    claims = pd.read_parquet(built.root / "results/quick/claims.parquet")
    assert claims[["claim", "verdict"]].to_numpy().tolist() == [["cost-shrinks", "holds"]]
    page = (built.root / "results/quick/report.html").read_text()
    assert "A cost on weights shrinks them" in page


def test_a_table_names_its_own_libraries_and_those_that_trained_its_models(built):
    made = json.loads(pq.read_schema(built.root / SLOPES).metadata[b"neuropriors"])
    assert made["libraries"]["pandas"] == pd.__version__ and "torch" not in made["libraries"]
    assert {"torch", "numba", "pandas"} <= set(made["versions"])


def test_comments_messages_captions_paths_and_devices_rebuild_only_the_report(project):
    project.edit(project.shrinkage / "__init__.py", "Slope against cost.", "Another caption.")
    project.edit(
        project.shrinkage / "train.py", "    runs = ", '    """Words."""\n    # More.\n    runs = '
    )
    with (project.root / "src/neuropriors/errors.py").open("a") as file:
        file.write("HINT = 'Perhaps you meant'\n")
    assert project.planned(config=["data_dir=elsewhere", "device=cuda"]) == {"report.html"}


def test_editing_a_module_that_training_imports_retrains(project):
    with (project.root / "src/neuropriors/replication/training/adam.py").open("a") as file:
        file.write("EPSILON = 1\n")
    assert MODELS in project.planned()


def test_editing_a_panel_redraws_it_and_so_does_copying_the_old_one_back(project, built):
    project.edit(project.shrinkage / "panels.py", "fitted slope", "slope")
    assert project.run(PANEL).count("Finished jobid") == 1
    shutil.copy(built.root / PANEL, project.root / PANEL)
    assert project.planned() == {"panels/extra/x99.png", "figures/extra/x99.png", "report.html"}


def test_more_seeds_train_only_the_new_shard(project):
    more = "experiments={shrinkage: {quick: {seeds: 6, seeds_per_job: 4}}}"
    trained = {path for path in project.planned(config=[more]) if path.startswith("models/")}
    assert trained == {"models/shrinkage/all/seeds-4-5.npz"}


def test_copied_tables_give_away_a_setting_without_their_models_and_a_dry_run_is_harmless(project):
    shutil.rmtree(project.root / ".snakemake")
    shutil.rmtree(project.root / "results/quick/models")
    assert {MODELS, "tables/shrinkage/slopes.parquet"} <= project.planned(config=[FASTER])
    assert project.planned() == set()


def test_kept_models_outlast_an_edit_and_another_split_but_not_another_setting(project):
    project.edit(project.shrinkage / "train.py", "size=1", "size=(1,)")
    project.edit(project.shrinkage / "measure.py", '"slope"][0]', '"slope"].item()')
    keep = ["keep_models=shrinkage", "seeds_per_job=1"]
    before = (project.root / "results/quick" / MODELS).read_bytes()
    assert project.run(SLOPES, "--forceall", config=keep).count("Finished jobid") == 1
    assert (project.root / "results/quick" / MODELS).read_bytes() == before
    assert project.planned(SLOPES, config=keep) == set()
    assert "lr = 0.1, but the config has 0.2" in project.run(config=[*keep, FASTER], status=2)


def test_a_sweep_uses_the_presets_own_models_and_a_new_value_trains_alone(project):
    def sweep(values):
        return [f"sweeps={{s: {{experiment: shrinkage, vary: {{train.lr: {values}}}}}}}"]

    project.run("sweeps", config=sweep([0.1, 1e-9]))
    swept = pd.read_parquet(project.root / "results/quick/sweeps/s/slopes.parquet")
    usual, idle = (swept[swept["train.lr"] == lr].drop(columns="train.lr") for lr in (0.1, 1e-9))
    pd.testing.assert_frame_equal(usual, pd.read_parquet(project.root / SLOPES))
    assert idle.slope.to_numpy() != pytest.approx(usual.slope, abs=0.1)
    assert project.planned("sweeps", config=sweep([0.01, 0.1, 1e-9])) == {
        f"sweeps/s/train.lr=0.01/{MODELS}",
        "sweeps/s/train.lr=0.01/tables/shrinkage/slopes.parquet",
        "sweeps/s/slopes.parquet",
        "sweeps/s.png",
    }


def test_snakemakes_own_report_and_the_list_of_panels_have_the_captions(project):
    project.run("--report", "own.html")
    assert "Slope against cost." in (project.root / "own.html").read_text()
    assert "extra/x99 (shrinkage): Shrinkage. Slope against cost." in project.run("panels")
