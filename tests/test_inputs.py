"""Every public function takes arrays as Python users hold them."""

import numpy as np
import pandas as pd
import pytest
import torch
from scipy.sparse import csr_array

import neuropriors
from neuropriors import metrics, theory
from neuropriors.errors import InputError

RNG = np.random.default_rng(0)
SOURCES = RNG.permutation([(0, 0), (0, 1), (1, 0), (1, 1), (0, 1)] * 12)
# Zeros and ones, which every form below holds exactly.
ACTIVITY = (RNG.random((60, 6)) < 0.05 + 0.9 * np.tile(SOURCES, 3)).astype(int)
TRIALS = pd.DataFrame(SOURCES, columns=["a", "b"])

FORMS = {
    "masked": lambda values: np.ma.masked_array(values, False),
    "sparse": csr_array,
    "boolean": lambda values: values.astype(bool),
    "nullable": lambda values: pd.DataFrame(values, dtype="boolean"),
    "gradient": lambda values: torch.tensor(values, dtype=torch.float32, requires_grad=True),
    "bfloat16": lambda values: torch.tensor(values, dtype=torch.bfloat16),
    "sparse tensor": lambda values: torch.tensor(values).to_sparse(),
    "rows with gradients": lambda values: list(torch.tensor(1.0 * values, requires_grad=True)),
}
# Each takes a function that puts its arrays into some form.
CALLS = {
    "predict": lambda f: theory.predict(f(SOURCES[SOURCES.sum(axis=1) < 2])).ratio,
    "optimum": lambda f: theory.optimum(f(SOURCES)).energy,
    "mixing": lambda f: theory.mixing(f(SOURCES)).modular_energy,
    "cinfom": lambda f: metrics.cinfom(f(ACTIVITY), f(SOURCES)).score,
    "infom": lambda f: metrics.infom(f(ACTIVITY), f(SOURCES), discrete=True).score,
    "linear": lambda f: metrics.linear_cinfom(f(ACTIVITY), f(SOURCES)).score,
    "logistic": lambda f: metrics.linear_cinfom_discrete(f(ACTIVITY[:, :1]), f(SOURCES)).score,
    "multiinformation": lambda f: metrics.multiinformation(f(SOURCES)),
    "tuning": lambda f: metrics.tuning_modularity(f(ACTIVITY), f(SOURCES)).score,
    "difference": lambda f: metrics.difference_scheme(f(ACTIVITY), f(SOURCES))[0].sum(axis=1)[0],
    "angles": lambda f: metrics.principal_angles(f(ACTIVITY[:5].T), f(ACTIVITY[5:10].T))[-1],
    "correlation": lambda f: metrics.subspace_correlation(f(ACTIVITY[:9]), f(ACTIVITY[9:18])),
    "size": lambda f: metrics.size_ratio(f(ACTIVITY[:9]), f(ACTIVITY[9:18])),
    "measure": lambda f: neuropriors.measure(TRIALS, ["a", "b"], f(ACTIVITY)).score,
}


@pytest.mark.parametrize("call", CALLS)
def test_every_form_of_an_array_gives_the_same_number(call):
    expected = CALLS[call](np.asarray)
    assert np.isfinite(expected)
    assert {name: CALLS[call](form) for name, form in FORMS.items()} == pytest.approx(
        dict.fromkeys(FORMS, expected)
    )


@pytest.mark.parametrize("call", CALLS)
@pytest.mark.parametrize(
    ("form", "message"),
    [
        (lambda values: values + 1j, "complex"),
        (lambda values: pd.DataFrame(values + 1j), "complex"),
        (lambda values: [*values.tolist()[:-1], [0] * 99], "different lengths"),
    ],
)
def test_complex_and_ragged_input_is_refused(call, form, message):
    with pytest.raises(InputError, match=message):
        CALLS[call](form)


@pytest.mark.parametrize("call", CALLS)
def test_a_masked_value_is_a_missing_value(call):
    def outcome(fill):
        def form(values):
            is_hidden = np.arange(values.size).reshape(values.shape) == 1
            return values if values is SOURCES and call == "tuning" else fill(values, is_hidden)

        try:
            return CALLS[call](form)
        except InputError as error:
            return str(error)

    masked = outcome(lambda values, mask: np.ma.masked_array(np.where(mask, 999, values), mask))
    assert masked == outcome(lambda values, mask: np.where(mask, np.nan, values))


def test_frames_in_different_orders_are_refused():
    shuffled = pd.DataFrame(ACTIVITY).sample(frac=1, random_state=0)
    code = pd.DataFrame(ACTIVITY[:9])
    for call in (
        lambda: metrics.tuning_modularity(shuffled, TRIALS),
        lambda: metrics.cinfom(shuffled, TRIALS),
        lambda: metrics.linear_cinfom(ACTIVITY, TRIALS, shuffled[0]),
        lambda: metrics.multiinformation(TRIALS, shuffled[0]),
        lambda: metrics.subspace_correlation(code, code[::-1]),
        lambda: metrics.subspace_correlation(code, code.iloc[:, ::-1]),
        lambda: theory.predict(TRIALS, shuffled[0]),
        lambda: neuropriors.measure(TRIALS, ["a", "b"], shuffled),
    ):
        with pytest.raises(InputError, match="different orders"):
            call()


def test_a_frame_without_labels_of_its_own_is_paired_by_position():
    kept = TRIALS.set_axis(2 * TRIALS.index)
    expected = metrics.linear_cinfom(ACTIVITY, SOURCES).score
    assert metrics.linear_cinfom(pd.DataFrame(ACTIVITY), kept).score == pytest.approx(expected)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: theory.predict(SOURCES, weight_cost=None), "weight_cost"),
        (lambda: theory.optimum(SOURCES, weight_cost=[1, 2]), "weight_cost"),
        (lambda: theory.mixing(SOURCES, weight_cost="low"), "weight_cost"),
        (lambda: metrics.cinfom(ACTIVITY, SOURCES, neighbours=2.5), "whole number"),
        (lambda: metrics.infom(ACTIVITY, SOURCES, noise=None), "noise"),
        (lambda: metrics.principal_angles(ACTIVITY, ACTIVITY, 1.5), "whole number"),
        (lambda: metrics.cinfom(RNG.normal(size=60), SOURCES, discrete=True), "not discrete"),
    ],
)
def test_a_setting_of_the_wrong_kind_is_refused(call, message):
    with pytest.raises(InputError, match=message):
        call()


def test_the_seed_chooses_the_added_noise():
    first, again, other = (
        metrics.cinfom(ACTIVITY, SOURCES, noise=0.5, seed=seed).score for seed in (1, 1, 2)
    )
    assert first == again != other
