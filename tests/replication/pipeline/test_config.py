from contextlib import nullcontext
from functools import partial
from pathlib import Path

import pytest
import yaml

from neuropriors.errors import InputError
from neuropriors.replication.pipeline.config import load, merged, refuse_repeats

DEFAULTS = yaml.load((Path(__file__).parents[3] / "config.yaml").read_bytes(), yaml.CSafeLoader)


def overlaid(text):
    return merged(DEFAULTS, yaml.safe_load(text))


def test_a_users_preset_extends_another_and_changes_nothing_else():
    presets = load(
        overlaid("""
        presets: {mine: {extends: smoke}}
        experiments: {what-where: {mine: {seeds: "3", train: {lr: 1e-3, steps: 1e3}}}}
        """)
    )[1]
    mine, smoke = (presets[name].experiments["what-where"] for name in ("mine", "smoke"))
    assert (mine.seeds, mine.train.lr, mine.train.steps) == (3, 0.001, 1000)
    assert mine.data == smoke.data
    assert smoke == load(DEFAULTS)[1]["smoke"].experiments["what-where"]
    assert not presets["mine"].decides_claims


@pytest.mark.parametrize(
    ("overlay", "message"),
    [
        ("datadir: x", "no setting 'datadir'. Did you mean 'data_dir'"),
        ("preset: Quik", "no preset 'Quik'. Did you mean 'quick'"),
        ("device: gpu", "at device: .*cuda.* but it is 'gpu'"),
        ("only: [whatwhere]", "no experiment 'whatwhere'. Did you mean 'what-where'"),
        ("experiments: {what_where: {paper: {}}}", "Did you mean 'what-where'"),
        ("experiments: {what-where: {train: {lr: 1}}}", "no preset 'train' under experiments.what"),
        ("experiments: {what-where: {quick: {train: {step: 1}}}}", "quick.train: .* mean 'steps'"),
        ("experiments: {what-where: {paper: {train: {lr: fast}}}}", "paper.train.lr: .* 'fast'"),
        ("experiments: {what-where: {paper: {train: {lr: .nan}}}}", "train.lr: .*finite"),
        ("experiments: {what-where: {paper: {seeds: 2.5}}}", "paper.seeds: .*integer"),
        ("experiments: {what-where: {paper: {seeds: yes}}}", "seeds: this is not a yes-or-no"),
        ("experiments: {what-where: {paper: {seeds: 100000000}}}", "seeds: .* equal to 1000"),
        (
            "experiments: {crossing: {paper: {train: {cost_falls_between: [0.8, 0.5]}}}}",
            r"cost_falls_between is reversed. Write \[0.5, 0.8\]",
        ),
        ("keep_models: whatwhere", "for keep_models. Did you mean 'what-where'"),
        ("only: []", "at only: the list is empty"),
        ("data_dir: 2024_01_15", "read as the number 20240115. Start it with ./"),
        ("presets: {mine: {extends: smok}}", "for 'mine' to extend. Did you mean 'smoke'"),
        ("presets: {a: {extends: b}, b: {extends: a}}", "extends itself"),
        ("presets: {'a,b': {extends: quick}}", "presets.a,b"),
    ],
)
def test_a_fault_is_named(overlay, message):
    with pytest.raises(InputError, match=message):
        load(overlaid(overlay))


def test_any_span_of_an_experiments_seeds_names_a_shard(plan_of):
    shard = partial(plan_of(preset="paper").shard, "", "what-where")
    assert shard("sweep/seeds-3-9")[1] == range(3, 10)
    with pytest.raises(InputError, match=r"what-where/sweep/seeds-3-10 needs 11 .* --configfile"):
        shard("sweep/seeds-3-10")
    for name in "sweep/seeds-4-3", "sweeps/seeds-0-4", "sweep/0-4":
        with pytest.raises(InputError, match=f"no shard '{name}'. Did you mean 'sweep/seeds-"):
            shard(name)


@pytest.mark.parametrize(
    ("stored", "spans"),
    [([], "0-1 2-3 4-4"), (["0-0", "0-4"], "0-4"), (["1-3"], "0-0 1-3 4-4")],
)
def test_shards_are_the_stored_ones_and_blocks_of_seeds_per_job_between_them(stored, spans):
    config, presets = load(
        overlaid("{seeds_per_job: 2, experiments: {linear-autoencoder: {smoke: {seeds: 5}}}}")
    )
    settings = presets["smoke"].experiments["linear-autoencoder"]
    shards = config.shards(settings, [f"all/seeds-{span}" for span in stored])
    assert shards == [f"all/seeds-{span}" for span in spans.split()]


@pytest.mark.parametrize(
    ("text", "command", "repeated"),
    [
        ("preset: a\nonly: b\npreset: c", "", "preset"),
        ("experiments:\n  a: {quick: {lr: 1, lr: 2}}", "", "experiments.a.quick.lr"),
        ("", "--config preset=a only=b preset=c", "preset"),
        ("", "--config presets={a:,a:}", "presets.a"),
        ("", "--config preset=a --cores 1 -C only=b", "--config"),
        ("", "--configfile=a.yaml --configfiles b.yaml", "--configfile"),
        ("a: {lr: 1}\nb: {lr: 2}", "--config preset=a experiments={a:} experiments={b:}", None),
    ],
)
def test_a_key_given_twice_is_refused(tmp_path, text, command, repeated):
    (tmp_path / "mine.yaml").write_text(text)
    entries = [word for word in command.split() if "=" in word and not word.startswith("-")]
    with pytest.raises(InputError, match=f"^{repeated} is given") if repeated else nullcontext():
        refuse_repeats([tmp_path / "mine.yaml"], entries, command.split())


def test_a_data_dir_that_looks_like_a_number_must_be_a_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "2024").mkdir()
    assert load(overlaid("data_dir: 2024"))[0].data_folder == Path("2024")
    assert load(overlaid("data_dir: ./2024_01_15"))[0].data_folder == Path("2024_01_15")
