import numpy as np
import pandas as pd
import pytest
from scipy.linalg import subspace_angles

from neuropriors.replication.experiments.memory.subspace_bias import claims, measure


@pytest.fixture
def settings(settings_of):
    return settings_of("subspace-bias", "smoke").measure


def test_the_planes_are_unit_vectors_at_the_angle_asked_for():
    first, second = measure.planes(72, 10, np.random.default_rng(0))
    assert np.degrees(subspace_angles(first.T, second.T)) == pytest.approx([72, 72])
    assert np.linalg.norm([first, second], axis=2) == pytest.approx(1)


def test_with_many_neurons_the_correlation_shrinks_by_the_share_of_signal(settings):
    # The noise on each unit vector has a squared length of 1.
    many = settings.model_copy(update={"neurons": 200, "noise_variance": 1 / 200})
    draws = pd.DataFrame(measure.noisy_planes(many, 60, seed) for seed in range(30))
    assert draws.exact_correlation.mean() == pytest.approx(0.5, abs=0.01)
    assert draws.correlation.mean() == pytest.approx(0.25, abs=0.03)


def test_only_the_difference_scheme_is_exact_without_replacement(settings):
    # Averaging over b != a adds -g2(a) / (Q - 1) to g1(a).
    errors = measure.additive_code(settings, items=5, seed=0)
    assert errors["averaging_error"] == pytest.approx(1 / 4)
    assert errors["difference_error"] < 1e-12


@pytest.mark.parametrize(
    ("change", "verdict"),
    [
        ({}, "holds"),
        ({"first_angle": 73}, "fails"),
        ({"second_angle": 71}, "fails"),
        ({"mean_angle": 86}, "fails"),
        ({"correlation": -0.1}, "fails"),
        ({"first_angle": 72}, "inconclusive"),
    ],
)
def test_angle_bias_needs_every_part(change, verdict):
    values = {"first_angle": 60, "second_angle": 80, "mean_angle": 70, "correlation": 0} | change
    draws = pd.DataFrame(
        {"angle": angle, "exact_correlation": 0.3} | {k: v + jitter for k, v in values.items()}
        for angle in measure.ANGLES
        for jitter in (-0.001, 0, 0.001)
    )
    assert claims.angle_bias({"noisy_planes": draws}).verdict == verdict


def test_angle_bias_fails_on_its_control(settings):
    tables = measure.estimates(settings)
    assert claims.angle_bias(claims.angle_bias.claim.control.edit(tables)).verdict == "fails"


@pytest.mark.parametrize(
    ("error", "verdict"), [(1e-15, "holds"), (1e-3, "fails"), (np.nan, "inconclusive")]
)
def test_one_inexact_code_spoils_the_difference_scheme(error, verdict):
    codes = pd.DataFrame({"items": 3, "difference_error": [0, error], "averaging_error": 0.5})
    assert claims.difference_scheme({"additive_codes": codes}).verdict == verdict
