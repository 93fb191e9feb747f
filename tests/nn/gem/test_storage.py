import copy
import json
import os
import stat

import pytest
import torch
from safetensors import safe_open
from safetensors.torch import load_file, save_file
from torch import nn
from torch.testing import assert_close

from neuropriors.errors import InputError
from neuropriors.nn.gem import count_parameters, encode, load, save, summary

INPUTS = torch.linspace(-1, 1, 72).view(2, 36)


def mlp(inputs=36):
    return nn.Sequential(nn.Linear(inputs, 16), nn.BatchNorm1d(16), nn.Linear(16, 3))


@pytest.fixture
def path(tmp_path):
    return tmp_path / "model.safetensors"


@pytest.mark.parametrize(
    ("kind", "options"),
    [
        ("gem", {"shared_rule": False, "learn_readout": False}),
        ("sgem", {"grids": [(4, 9), None, (1, 3)], "width": 0.7, "learn_gaussians": False}),
        ("random_basis", {"exclude": "2"}),
    ],
)
def test_a_file_brings_its_own_arguments_and_what_was_frozen(kind, options, path):
    model = mlp()
    model[0].bias.requires_grad_(False)
    encode(model, kind, 3, **options)
    model(INPUTS)
    save(model, str(path))
    with torch.device("meta"):
        empty = mlp()
    blanks, generator = [mlp(), empty, encode(mlp(), kind, 3, **options)], torch.get_rng_state()
    for blank in blanks:
        assert load(blank, path) is blank
        assert torch.equal(blank.eval()(INPUTS), model.eval()(INPUTS))
        assert summary(blank).equals(summary(model))
    assert torch.equal(torch.get_rng_state(), generator)
    assert [*path.parent.iterdir()] == [path]


def test_branches_keep_their_own_genomes_and_a_shared_tensor_is_stored_once(path):
    def branches():
        return nn.ModuleDict({"a": mlp(), "b": nn.Linear(36, 16), "c": mlp()})

    model = branches()
    encode(model["a"], "gem", 2)
    model["b"] = encode(model["b"], "sgem", 4)
    encode(model, "random_basis", 5, include="c")
    save(model, path)
    reloaded = load(branches(), path)
    assert_close(reloaded.state_dict(), model.state_dict(), atol=0, rtol=0)
    assert count_parameters(reloaded) == count_parameters(model)
    save(reloaded["a"], path.with_name("branch"))
    assert "a.0.rule" in load_file(path) and "a.2.rule" not in load_file(path)


@pytest.mark.parametrize(
    ("kind", "blank", "message"),
    [
        ("gem", mlp(25), "size mismatch"),
        ("sgem", mlp(25), r"25 neurons, which don't fit the grid \[6, 6\]"),
        ("gem", mlp()[:2], "no layer '2'"),
        ("gem", mlp().insert(0, nn.ReLU()), "'0' is a ReLU"),
        ("gem", mlp().append(nn.Linear(3, 3)), "Missing key"),
    ],
)
def test_a_model_that_does_not_fit_is_left_alone(kind, blank, message, path):
    save(encode(mlp(), kind, 3), path)
    before = copy.deepcopy(blank.state_dict())
    with pytest.raises(InputError, match=message):
        load(blank, path)
    assert_close(blank.state_dict(), before, atol=0, rtol=0)


def from_the_future(path):
    with safe_open(path, "pt") as file:
        record = json.loads(file.metadata()["neuropriors"]) | {"format": 2}
    save_file({"0.rule": torch.ones(1)}, path, {"neuropriors": json.dumps(record)})


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda path: path.unlink(), "There is no file"),
        (lambda path: path.write_bytes(path.read_bytes()[:-9]), "not a whole safetensors file"),
        (lambda path: torch.save(mlp().state_dict(), path), "call load_state_dict"),
        (lambda path: save_file(mlp().state_dict(), path), "no encoding arguments"),
        (from_the_future, "has format 2"),
    ],
)
def test_another_file_is_refused(spoil, message, path):
    save(encode(mlp(), "gem", 3), path)
    spoil(path)
    with pytest.raises(InputError, match=message):
        load(mlp(), path)


@pytest.mark.slow
def test_no_changed_byte_goes_unnoticed(path):
    save(encode(nn.Linear(6, 4), "gem", 1), path)
    whole, blank = path.read_bytes(), nn.Linear(6, 4)
    for place in range(len(whole)):
        path.write_bytes(whole[:place] + bytes([whole[place] ^ 1]) + whole[place + 1 :])
        with pytest.raises(InputError):
            load(blank, path)


@pytest.mark.parametrize("precision", [torch.bfloat16, torch.float64])
def test_a_model_keeps_its_precision(precision, path):
    model = encode(mlp(), "sgem", 3).to(precision)
    save(model, path)
    assert_close(load(mlp().to(precision), path).state_dict(), model.state_dict(), atol=0, rtol=0)


@pytest.mark.skipif(os.name != "posix", reason="needs POSIX permissions")
def test_a_file_has_the_permissions_of_any_other_or_of_the_one_it_replaces(path):
    other = path.with_name("other")
    other.touch()
    save(encode(mlp(), "gem", 3), path)
    assert path.stat().st_mode == other.stat().st_mode
    path.chmod(0o640)
    save(encode(mlp(), "gem", 3), path)
    assert stat.S_IMODE(path.stat().st_mode) == 0o640


@pytest.mark.slow
@pytest.mark.parametrize("kind", ["sgem", "random_basis"])
def test_a_file_passes_between_plain_compiled_and_distributed_models(kind, distribute, path):
    def compiled(model):
        return torch.compile(model, backend="eager")

    def in_part(model):
        model[1] = compiled(model[1])
        return model

    wrappers = [lambda model: model, compiled, in_part, nn.DataParallel]
    for wrap in [*wrappers, distribute, lambda model: compiled(distribute(model))]:
        model = mlp()
        model[0].bias.requires_grad_(False)
        encode(model, kind, 3)
        expected = model.eval()(INPUTS)
        save(wrap(model), path)
        for wrap_blank in wrappers:
            blank = mlp()
            load(wrap_blank(blank), path)
            assert not blank[0].bias.requires_grad
            assert torch.equal(blank.eval()(INPUTS), expected)
        resumed = load(distribute(encode(mlp(), kind, 3)), path)
        assert torch.equal(resumed.eval()(INPUTS), expected)


def test_layers_are_not_replaced_behind_the_back_of_distributed_training(distribute, path):
    save(encode(mlp(), "gem", 3), path)
    for replace in (lambda model: load(model, path), lambda model: encode(model, "gem", 3)):
        with pytest.raises(InputError, match="and then wrap it"):
            replace(distribute(mlp()))


def test_what_could_not_be_loaded_is_not_saved(path):
    path.write_text("earlier")
    with pytest.raises(InputError, match="not encoded"):
        save(mlp(), path)
    with pytest.raises(InputError, match="moved or removed"):
        save(encode(mlp(), "gem", 3)[:1], path)
    with pytest.raises(InputError, match="a folder that exists"):
        save(encode(mlp(), "gem", 3), path.parent / "missing" / "model")
    assert path.read_text() == "earlier"
