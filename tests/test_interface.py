"""`neuropriors.predict` and `neuropriors.measure`, beside the commands that call them."""

import ast
import doctest
import json
import re
import shlex
import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import neuropriors
from neuropriors.cli.main import main, parser
from neuropriors.cli.terminal import with_flags
from neuropriors.errors import InputError

TRIALS = pd.DataFrame({"a": [0, 0, 1, 1] * 2, "b": ["<i>", "y"] * 4})
ACTIVITY = pd.DataFrame({"n1": TRIALS["a"], "n2": TRIALS["b"] == "y"})


def printed(capsys, *words):
    assert main([*map(str, words), "--json"]) == 0
    return json.loads(capsys.readouterr().out)


def numbers(keys):
    return {key: value for key, value in keys.items() if key not in ("provenance", "notes")}


@pytest.mark.slow
def test_measure_gives_the_commands_json_on_the_it_recordings(shared, capsys):
    path, task = shared / "data/neural/it_cortex_wide.csv", ["object", "position"]
    table = pd.read_csv(path)
    found = neuropriors.measure(table[task], task, table.filter(like="spk"), interleaved=True)
    options = "--vars", *task, "--ignore", "rep", "--interleaved"
    assert numbers(found.to_dict()) == numbers(printed(capsys, "measure", path, *options))
    assert found.neurons_total == 132


@pytest.mark.parametrize(
    ("name", "task"),
    [
        ("gambles", ["gain", "loss"]),
        ("faces", ["face_type", "rep_status"]),
        ("posner", ["Object_Cond", "Validity_Cond"]),
    ],
)
def test_predict_gives_the_commands_json_on_the_trial_tables(shared, capsys, name, task):
    path = shared / f"data/trials/{name}_events.tsv"
    found = neuropriors.predict(pd.read_csv(path, sep="\t"), task, suggest=True)
    assert found.to_dict() == printed(capsys, "predict", path, "--vars", *task, "--suggest")


@pytest.mark.slow
def test_a_result_has_its_keys_as_attributes_and_shows_itself():
    forecast = neuropriors.predict(TRIALS, ["a", "b"])
    measurement = neuropriors.measure(TRIALS, ["a", "b"], ACTIVITY, by=["<b>", "V2"])
    for found in forecast, measurement:
        assert all(hasattr(found, key) for key in json.loads(json.dumps(found.to_dict())))
        assert len(repr(found)) < 100
        assert found.plot().axes
    assert forecast.to_frame()["verdict"].tolist() == ["modular"]
    assert "&lt;b&gt;" in measurement._repr_html_()


def test_where_takes_a_mapping_or_text():
    trials = pd.concat([TRIALS.assign(block=block) for block in (1, 2, 3)]).set_index("block")
    for where in {"block": [1, 2.0]}, ["block=1", "block=2"], "block!=3":
        assert neuropriors.predict(trials, ["a", "b"], where=where).trials_used == 16


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"trials": np.eye(3)}, "must be a DataFrame or a path"),
        ({"variables": "a"}, "`variables` needs 2 to 16 columns"),
        ({"circular": {"a": 0}}, "`circular` needs a positive period"),
        ({"circular": ["a"]}, "`circular` needs a positive period"),
    ],
)
def test_an_error_names_the_python_argument(arguments, message):
    with pytest.raises(InputError, match=message):
        neuropriors.predict(**{"trials": TRIALS, "variables": ["a", "b"]} | arguments)


def test_a_users_own_text_is_never_taken_for_an_argument():
    message = "It can't find '`step=f(`' or `step=f(`. Add `categorical=['a `b` c']`."
    assert with_flags(message) == (
        "It can't find '`step=f(`' or `step=f(`. Add --categorical 'a `b` c'."
    )


def test_nothing_below_the_commands_names_a_flag():
    commands = parser()._subparsers._group_actions[0].choices.values()
    flags = {flag for each in commands for flag in each._option_string_actions if len(flag) > 2}
    package = Path(neuropriors.__file__).parent
    for folder in "analysis", "data", "io", "metrics", "theory", "plotting":
        for path in (package / folder).rglob("*.py"):
            assert not flags & set(re.findall(r"--[\w-]+", path.read_text(encoding="utf-8"))), path


@pytest.mark.slow
def test_the_import_loads_no_library_and_the_functions_neither_torch_nor_snakemake():
    code = """
import sys, neuropriors
assert not {"numpy", "pandas"} & sys.modules.keys()
import pandas as pd
trials = pd.DataFrame({"a": [0, 0, 1, 1] * 2, "b": [0, 1] * 4})
assert neuropriors.predict(trials, ["a", "b"]).verdict == "modular"
assert neuropriors.measure(trials, ["a", "b"], trials).score > 0.999
assert not {"torch", "snakemake", "matplotlib"} & sys.modules.keys()
"""
    subprocess.run([sys.executable, "-c", code], check=True)


@pytest.mark.slow
@pytest.mark.parametrize("name", ["predict", "measure", "theory", "metrics", "tutorials/recording"])
def test_the_pages_in_python_run(name, tmp_path, monkeypatch):
    page = (Path(__file__).parents[1] / f"docs/{name}.md").read_text(encoding="utf-8")
    monkeypatch.chdir(tmp_path)
    session = doctest.DocTestParser().get_doctest(page.replace("```", ""), {}, name, None, 0)
    assert doctest.DocTestRunner().run(session) == (0, len(session.examples))


def test_no_function_of_the_analysis_but_load_takes_over_a_dozen_arguments():
    package = Path(neuropriors.__file__).parent
    for path in package.rglob("*.py"):
        if not {"replication", "nn"} & set(path.parts) and path != package / "analysis/load.py":
            for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
                if isinstance(node, ast.arguments):
                    assert len([*node.posonlyargs, *node.args, *node.kwonlyargs]) <= 12, path


def test_each_command_on_the_page_on_data_parses():
    page = (Path(__file__).parents[1] / "docs/data.md").read_text(encoding="utf-8")
    commands = re.findall(r"\| `(.* --vars .*)` \|", page)
    assert len(commands) >= 5
    assert all(parser().parse_args(["measure", *shlex.split(each)]).trials for each in commands)
