import numpy as np
import pytest

from neuropriors.replication.experiments.calibration.theory_calibration import populations
from neuropriors.replication.experiments.calibration.theory_calibration.measure import power


@pytest.mark.parametrize(
    ("population", "sign"), [(populations.EQUALLY, -1), (populations.OPPOSITE, 1)]
)
def test_a_third_of_the_triangles_neurons_are_mixed_with_the_stated_signs(population, sign):
    curves = populations.tuning_curves("triangle", population, 3000, np.random.default_rng(0))
    conditions = populations.DESIGNS["triangle"].assign(constant=1)
    x, y, _ = np.linalg.lstsq(conditions, curves)[0].round(6)
    assert set(np.sign(x * y)) == {0, sign}
    assert np.mean(x * y != 0) == pytest.approx(1 / 3, abs=0.03)
    assert np.ptp(curves, axis=0) == pytest.approx(1)


def test_the_reported_power_is_near_the_share_of_real_tests_that_succeed(settings_of):
    sizes = {"designs": ("triangle",), "experiments": 50, "power_sizes": ((30, 10),)}
    settings = settings_of("theory-calibration", "paper").measure.model_copy(update=sizes)
    size = power(settings, {}, [])["power"].iloc[0]
    assert 0.2 < size.power < 0.8
    assert size.succeeded == pytest.approx(size.power, abs=0.2)  # three standard errors
