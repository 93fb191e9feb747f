"""The released functions: their arguments, their results' fields, and values known by hand."""

import inspect

import numpy as np
import pandas as pd
import pytest
import torch
from pytest import approx
from torch import nn

from neuropriors import metrics, theory
from neuropriors.errors import InputError
from neuropriors.nn import gem

# Each released signature, written as a lambda's.
SIGNATURES = {
    theory.predict: lambda sources, weights=None, groups=None, weight_cost=0.1: ...,
    theory.mixing: lambda sources, weights=None, groups=None, weight_cost=0.1: ...,
    theory.optimum: lambda sources, weights=None, weight_cost=0.1: ...,
    metrics.cinfom: lambda activity, sources, *, discrete=False, neighbours=3, noise=0.0: ...,
    metrics.infom: lambda activity, sources, *, discrete=False, neighbours=3, noise=0.0: ...,
    metrics.linear_cinfom: lambda activity, sources, weights=None, *, conditional=False: ...,
    metrics.linear_cinfom_discrete: lambda activity, sources: ...,
    metrics.multiinformation: lambda sources, weights=None: ...,
    metrics.tuning_modularity: lambda activity, sources, *, progress=False: ...,
    metrics.difference_scheme: lambda activity, items: ...,
    metrics.principal_angles: lambda first, second, dimensions=None: ...,
    metrics.subspace_correlation: lambda first, second: ...,
    metrics.split_half_correlation: lambda half, other_half: ...,
    metrics.size_ratio: lambda first, second: ...,
    metrics.half_neuron_spread: lambda measure, first, second, seed=0: ...,
    gem.encode: lambda model, kind, genes, *, learn_readout=True, learn_gaussians=True, shared_rule=True, grids=None, width=0.3: ...,  # noqa: E501
    gem.count_parameters: lambda model: ...,
    gem.to_dense: lambda model: ...,
}  # fmt: skip
SQUARE = [[0, 0], [0, 1], [1, 0], [1, 1]]
GRID = pd.DataFrame(np.indices((4, 4)).reshape(2, -1).T, columns=["what", "where"])


@pytest.mark.parametrize("function", SIGNATURES, ids=lambda function: function.__name__)
def test_each_argument_keeps_its_name_place_and_default(function):
    then = inspect.signature(SIGNATURES[function]).parameters
    now = inspect.signature(function).parameters
    for place, (name, old) in enumerate(then.items()):
        assert now[name].kind in (old.kind, old.POSITIONAL_OR_KEYWORD)
        assert old.kind == old.KEYWORD_ONLY or list(now)[place] == name
        assert old.default is old.empty or now[name].default == old.default
    inspect.signature(function).bind(
        **{n: 0 for n, old in then.items() if old.default is old.empty}
    )


def test_bad_input_raises_an_input_error_which_is_a_value_error():
    assert issubclass(InputError, ValueError)
    for call in (
        lambda: theory.predict([[0, 0], [1, np.inf], [1, 0]]),
        lambda: metrics.linear_cinfom(np.eye(3), SQUARE),
        lambda: gem.encode(nn.Linear(4, 4), "no such kind", 3),
    ):
        with pytest.raises(InputError):
            call()


def test_a_prediction():
    found = theory.predict(SQUARE[:3])
    assert isinstance(found, theory.Prediction)
    assert (found.verdict, found.on_boundary) == ("mixed", False)
    assert (found.ratio, found.ratio_bound) == approx((4, 4))
    assert found.witness == approx([-(0.5**0.5)] * 2)
    assert found.form == approx(np.full((2, 2), 1 / 9))
    modular = theory.predict(SQUARE, [1, 2, 3, 4], [[0], [1]], 0.5)
    assert (modular.verdict, modular.ratio, modular.witness) == ("modular", 1, None)


def test_an_optimum():
    found = theory.optimum(SQUARE)
    assert isinstance(found, theory.Optimum)
    assert (found.energy, found.gap) == approx((4 * 0.06**0.5, 0), abs=1e-8)
    assert found.encoder.T @ found.encoder == approx(np.eye(2) / 6**0.5)
    assert found.bias == approx(np.abs(found.encoder).sum(axis=1) / 2)


def test_a_mixing():
    found = theory.mixing(SQUARE[:3])
    assert isinstance(found, theory.Mixing)
    assert isinstance(found.prediction, theory.Prediction)
    assert isinstance(found.code, theory.Optimum)
    assert found.modular_energy == approx(4 * (0.1 * (1 / 3 + 0.1)) ** 0.5)
    assert found.code.energy == approx((2 / 3) ** 0.5)
    saving = 1 - found.code.energy / found.modular_energy
    assert (found.energy_saving, found.saving_bound) == approx((saving, saving))
    assert found.angle_deg == approx(9, abs=1e-3)


@pytest.mark.parametrize(
    ("metric", "options"),
    [
        (metrics.cinfom, {"discrete": True}),
        (metrics.cinfom, {"neighbours": 2, "noise": 0.01}),
        (metrics.infom, {"discrete": True}),
        (metrics.linear_cinfom, {}),
        (metrics.linear_cinfom, {"weights": np.ones(16), "conditional": True}),
        (metrics.linear_cinfom_discrete, {}),
    ],
)
def test_a_modularity(metric, options):
    activity = pd.DataFrame({"a": GRID["what"], "b": GRID["where"], "silent": 0})
    found = metric(activity, GRID, **options)
    assert found.score == approx(1, abs=0.1 if "noise" in options else 1e-3)
    assert found.matrix.shape == (2, 3)
    assert found.used.tolist() == [True, True, False]
    frame = found.to_frame().set_index(["source", "neuron"])
    assert frame["information"]["where", "b"] == found.matrix[1, 1] > 0.3
    assert frame["used"]["what"].tolist() == [True, True, False]


def test_a_tuning_modularity():
    rng = np.random.default_rng(0)
    trials = pd.concat([GRID] * 20, ignore_index=True)
    what, where = trials.to_numpy().T
    modular, mixed, untuned = (
        metrics.tuning_modularity(rng.poisson(np.column_stack(rates * 10)), trials, progress=False)
        for rates in (
            [2 + 4 * what, 2 + 4 * where],
            [2 + 3 * (what + where), 11 + 3 * (what - where)],
            [np.full(len(trials), 5)],
        )
    )
    assert modular.score > 0.9 and mixed.score < 0.15 and untuned.score is None
    low, high = modular.interval
    assert low <= modular.score <= high
    assert modular.reference["modular"] > 0.9 and modular.reference["mixed"] < 0.2
    assert modular.matrix.shape == (2, 20)
    assert modular.used.tolist() == [True] * 20
    frame = modular.to_frame()
    assert frame["preferred"].tolist() == ["what", "where"] * 10
    assert set(frame) >= {"neuron", "status", "trials", "p_value", "selectivity", "noise_bias"}
    assert set(frame) >= {"variance_what", "variance_where"}


def test_multiinformation():
    assert metrics.multiinformation(SQUARE) == approx(0)
    assert metrics.multiinformation(SQUARE, [1, 0, 0, 1]) == approx(0.5)


def test_the_subspace_measures():
    code = np.random.default_rng(0).normal(size=(4, 12))
    code -= code.mean(axis=0)
    items = GRID.to_numpy()
    first, second = metrics.difference_scheme(code[items[:, 0]] - 2 * code[items[:, 1]], items)
    assert np.stack([first, second]) == approx(np.stack([code, -2 * code]))
    assert metrics.principal_angles(first, second, 2) == approx([0, 0], abs=1e-4)
    assert metrics.principal_angles([[1, 0], [-1, 0]], [[1, 1], [-1, -1]]) == approx([45])
    assert metrics.subspace_correlation(first, second) == approx(-1)
    assert metrics.split_half_correlation((first, second), (first, second)) == approx(-1)
    assert metrics.size_ratio(first, second) == approx(0.5)
    assert metrics.half_neuron_spread(metrics.size_ratio, first, second, 1) == approx((0.5, 0))


@pytest.mark.parametrize(
    ("name", "kind", "options", "parameters"),
    [
        ("gem", "gem", {}, 112),
        ("gem-own-rules", "gem", {"shared_rule": False, "learn_readout": False}, 122),
        ("sgem", "sgem", {}, 77),
        (
            "sgem-fixed",
            "sgem",
            {"learn_gaussians": False, "width": 0.5, "grids": [(1, 9), None, None]},
            67,
        ),
        ("random-basis", "random_basis", {}, 5),
    ],
)
def test_a_stored_state_dict_loads_whole_and_gives_its_outputs(
    released, name, kind, options, parameters
):
    with np.load(released / "encoded.npz") as archive:
        stored = {key: torch.from_numpy(array) for key, array in archive.items()}
    prefix = f"{name}/state/"
    state = {key.removeprefix(prefix): stored[key] for key in stored if key.startswith(prefix)}
    model = nn.Sequential(nn.Linear(9, 4), nn.Tanh(), nn.Linear(4, 3))
    assert gem.encode(model, kind, 5, **options) is model
    model.load_state_dict(state, strict=True)
    dense = gem.to_dense(model)

    assert gem.count_parameters(model) == parameters
    assert type(dense[0]) is nn.Linear
    torch.testing.assert_close(model[0].weight, dense[0].weight)
    for network in model, dense:
        torch.testing.assert_close(network(stored["inputs"]), stored[f"{name}/outputs"])
    if kind != "random_basis":
        model[0].bias.requires_grad_(False)
        assert gem.count_parameters(model) == parameters - 4
