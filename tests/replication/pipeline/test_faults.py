"""Whatever goes wrong, no partial or stale output passes as finished, and nothing whole is lost."""

import json
import shutil
import subprocess
import time

import pandas as pd
import psutil
import pyarrow.parquet as pq
import pytest

from neuropriors.replication.pipeline.launch import commit

pytestmark = pytest.mark.xdist_group("tutorial")

MODELS = "results/quick/models/shrinkage/all/seeds-0-3.npz"
SLOPES = "results/quick/tables/shrinkage/slopes.parquet"
PANEL = "results/quick/panels/extra/x99"
REPORT = "results/quick/report.html"
FASTER = "experiments={shrinkage: {quick: {train: {lr: 2e-1}}}}"


def training_jobs(snakemake):
    for child in psutil.Process(snakemake.pid).children(recursive=True):
        try:
            words = child.cmdline()
        except psutil.Error:
            continue
        if "--output" in words and "/models/" in words[words.index("--output") + 1]:
            yield child, words[words.index("--output") + 1]


def test_after_a_killed_job_only_the_rest_is_done(project):
    config = ["seeds_per_job=2"]
    snakemake, seen = project.start(SLOPES, config=config), {}
    while len(seen) < 2:
        assert snakemake.poll() is None
        seen |= {output: job for job, output in training_jobs(snakemake)}
        time.sleep(0.01)
    finished, killed = seen
    seen[killed].kill()
    snakemake.communicate()
    assert snakemake.returncode == 1
    assert (project.root / finished).exists()
    assert not (project.root / killed).exists()
    left = {killed.removeprefix("results/quick/"), "tables/shrinkage/slopes.parquet"}
    assert project.planned(SLOPES, config=config) == left


def test_a_full_disk_leaves_no_half_file(project, built):
    table = project.root / SLOPES
    table.with_name(".slopes.parquet.partial").symlink_to("/dev/full")
    assert "No space left on device" in project.run(SLOPES, "--force", status=1)
    assert not list(project.root.glob("results/**/*slopes.parquet*"))
    project.run(SLOPES)
    pd.testing.assert_frame_equal(pd.read_parquet(table), pd.read_parquet(built.root / SLOPES))


@pytest.mark.parametrize("name", [MODELS, SLOPES, f"{PANEL}.png", f"{PANEL}.pdf", REPORT])
def test_a_truncated_file_is_named_with_the_command_that_rebuilds_it(project, name):
    path = project.root / name
    path.write_bytes(path.read_bytes()[:-100])
    output = project.run(status=2)
    assert f"rm {name} && neuropriors run {name} --cores 1" in output
    assert "Traceback" not in output


def test_copied_results_are_current_until_a_setting_changes(project):
    shutil.rmtree(project.root / ".snakemake")
    assert project.planned() == set()
    assert "models/shrinkage/all/seeds-0-3.npz" in project.planned(config=[FASTER])


def test_copied_tables_give_away_a_training_setting_without_their_models(project):
    shutil.rmtree(project.root / ".snakemake")
    shutil.rmtree(project.root / "results/quick/models")
    assert project.planned() == set()
    assert "tables/shrinkage/slopes.parquet" in project.planned(config=[FASTER])


def test_a_copied_report_gives_away_its_own_spec(project):
    shutil.rmtree(project.root / ".snakemake")
    project.edit(
        project.root / "src/neuropriors/replication/pipeline/stages/report/page.css", "h1", "h2"
    )
    assert project.planned() == {"report.html"}


def test_a_data_dir_that_does_not_exist_is_named(built):
    assert "data_dir 'dta' does not exist" in built.run("--dry-run", config=["data_dir=dta"])


def test_an_output_names_its_commit_only_in_a_checkout(tmp_path):
    assert commit(tmp_path) is None
    (tmp_path / "code.py").touch()
    git = ["git", "-C", tmp_path, "-c", "user.name=test", "-c", "user.email=test@example.org"]
    for words in (["init"], ["add", "."], ["commit", "-m", "Start"]):
        subprocess.run([*git, *words], check=True, capture_output=True)
    head = subprocess.check_output([*git, "rev-parse", "--short", "HEAD"], text=True).strip()
    assert commit(tmp_path) == head
    (tmp_path / "code.py").write_text("edited")
    assert commit(tmp_path) == f"{head}-dirty"


def test_a_newer_format_is_refused_and_left_alone(project):
    path = project.root / SLOPES
    table = pq.read_table(path)
    provenance = json.loads(table.schema.metadata[b"neuropriors"]) | {"format": 99}
    pq.write_table(table.replace_schema_metadata({"neuropriors": json.dumps(provenance)}), path)
    before = path.read_bytes()
    assert f"{SLOPES} has format version 99" in project.run("--forceall", status=2)
    assert path.read_bytes() == before


@pytest.mark.parametrize(
    ("arguments", "config", "message"),
    [
        (["results/quick/panels/extra/X99.png"], [], "mean 'extra/x99'?"),
        (["results/quick/tables/shrinkage/slope.parquet"], [], "mean 'shrinkage/slopes'?"),
        ([], ["presett=paper"], "no setting 'presett'. Did you mean 'preset'?"),
        (["results/quick/data/shrinkage/data.npz"], [], "shrinkage has no data.py"),
        (
            [],
            [
                "sweeps={s: {experiment: gem-weights, vary: {seeds: [998, 999, 1000]}}}",
                "seeds_per_job=1",
            ],
            "more than 10,000 training jobs",
        ),
    ],
)
def test_a_misspelt_name_or_too_many_jobs_stop_before_any_job(built, arguments, config, message):
    output = built.run(*arguments, config=config, status=2)
    assert message in output
    assert "Traceback" not in output
    assert "Execute" not in output
