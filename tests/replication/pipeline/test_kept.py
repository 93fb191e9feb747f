"""`keep_models` uses stored models whatever code made them, but never passes off other settings."""

from copy import deepcopy
from pathlib import Path

import pytest

from neuropriors.errors import InputError
from neuropriors.replication.pipeline import jobs, storage, stored

KEEP = "keep_models: all"


def store(job, **settings):
    """Write a job's output as other code would have, with these settings changed or removed."""
    spec = deepcopy(job.spec) | {"code": "another"} if job.stage == "train" else job.spec
    then = spec["arguments"]["settings"] | settings
    spec["arguments"]["settings"] = {name: v for name, v in then.items() if v is not ...}
    path = Path(job.outputs[0])
    path.parent.mkdir(parents=True, exist_ok=True)
    storage.write_arrays(path, {}, stored.record(spec))


def sweep(plan):
    return jobs.train(plan, "", "what-where", "sweep", "seeds-0-1")


def test_models_of_the_same_settings_are_kept_with_the_usual_caveat(plan_of):
    store(sweep(plan_of()))
    plan = plan_of(KEEP)
    assert sweep(plan).spec["code"] == "another"
    assert "kept" not in jobs.panel(plan, "range", "fig2b").arguments["caveat"]


def test_models_of_another_value_are_refused(plan_of):
    store(sweep(plan_of()), lr=7)
    with pytest.raises(InputError, match="made with lr = 7"):
        sweep(plan_of(KEEP)).spec_file()


@pytest.mark.parametrize("settings", [{"lr": ...}, {"momentum": 0.9}])
def test_a_setting_that_only_one_side_has_is_named_on_all_that_shows_the_models(plan_of, settings):
    store(sweep(plan_of()), **settings)
    plan = plan_of(KEEP)
    for job in jobs.panel(plan, "range", "fig2b"), jobs.report(plan):
        assert job.arguments["caveat"].endswith(f"kept models that differ in {min(settings)}")
    assert "kept" not in jobs.panel(plan, "range", "fig2a").arguments["caveat"]


def test_models_that_were_trained_on_other_data_are_refused(plan_of):
    store(sweep(plan_of("experiments: {what-where: {smoke: {data: {corner_depths: [2]}}}}")))
    with pytest.raises(InputError, match="other data"):
        sweep(plan_of(KEEP)).spec_file()


def test_data_from_a_users_table_are_refused_once_it_has_changed(plan_of):
    own = "experiments: {what-where: {smoke: {data: {counts: mine.csv}}}}"
    Path("mine.csv").write_text("what,where,count\n1,1,2\n")
    store(jobs.data(plan_of(own), "", "what-where"))
    Path("mine.csv").write_text("what,where,count\n1,1,3\n")
    with pytest.raises(InputError, match="other data"):
        jobs.data(plan_of(f"{{{KEEP}, {own}}}"), "", "what-where").spec_file()


def test_shards_from_before_an_experiment_had_groups_are_kept(plan_of):
    Path("results/smoke/models/frequency/all").mkdir(parents=True)
    Path("results/smoke/models/frequency/all/seeds-0-0.npz").touch()
    assert "all/seeds-0-0" not in plan_of().of_shards("", "frequency")
    assert {shard[:4] for shard in plan_of(KEEP).of_shards("", "frequency")} == {"all/"}
    assert jobs.train(plan_of(KEEP), "", "frequency", "all", "seeds-0-0").kept
