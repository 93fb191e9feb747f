import numpy as np
import pandas as pd
import pytest

from neuropriors import measure
from neuropriors.analysis.alignment import alignments
from neuropriors.cli.main import main
from neuropriors.errors import InputError

pytestmark = pytest.mark.usefixtures("no_cinfom")

FIRST, SECOND = ["left", "right"], ["difference", "sum"]


def task(band=3):
    trials = pd.DataFrame(np.random.default_rng(0).integers(4, size=(700, 2)), columns=FIRST)
    trials = trials[(trials.left - trials.right).abs() <= band].reset_index(drop=True)
    return trials.assign(difference=trials.left - trials.right, sum=trials.left + trials.right)


def counts(trials, weights):
    drive = trials[FIRST].to_numpy() @ np.transpose(weights)
    return np.random.default_rng(1).poisson(2 + 6 * (drive - drive.min(0)) / np.ptp(drive, axis=0))


def test_on_a_square_the_alignment_is_the_squared_cosine_rescaled_from_its_mean():
    x, y = np.indices((3, 3)).reshape(2, -1, 1) - 1.0
    angles = np.linspace(0, np.pi / 4, 5)
    neurons = x * np.cos(angles) + y * np.sin(angles)
    chance = 1 / 2 + 1 / np.pi
    expected = (np.cos([angles, angles[::-1]]) ** 2 - chance) / (1 - chance)
    found = alignments([[x, y], [x - y, x + y]], np.ones(9), neurons)
    assert found == pytest.approx(expected, abs=0.06)


@pytest.mark.parametrize(
    ("weights", "winner"), [([(1, 0), (0, 1)], "variables"), ([(1, 1), (1, -1)], "versus")]
)
def test_the_neurons_align_with_the_set_that_they_follow(weights, winner):
    trials = task()
    found = measure(trials, FIRST, counts(trials, 15 * weights), versus=SECOND).alignment
    assert found["aligned_with"] == winner
    assert found[winner]["alignment"] == pytest.approx(1, abs=0.1)
    assert [found[name]["verdict"] for name in ("variables", "versus")] == ["modular", "mixed"]
    # The best code for a diamond lies along its sides, which are left and right again.
    assert found["versus"]["expected"]["variables"] > 0.9


def test_random_neurons_align_with_neither_set_although_one_is_correlated():
    trials = task(band=1)
    whiten = np.linalg.inv(np.linalg.cholesky(trials[FIRST].cov()))
    angles = np.linspace(0, np.pi, 80, endpoint=False)
    weights = np.column_stack([np.cos(angles), np.sin(angles)]) @ whiten
    found = measure(trials, FIRST, counts(trials, weights), versus=SECOND).alignment
    assert found["aligned_with"] is None
    assert abs(found["variables"]["alignment"]) < 0.1


def test_too_few_neurons_get_no_alignment():
    trials = task()
    found = measure(trials, FIRST, counts(trials, 4 * [(1, 0)]), versus=SECOND).alignment
    assert (found["aligned_with"], found["versus"]["alignment"]) == (None, None)


def test_the_second_set_is_not_read_as_neurons_and_can_be_categorical(tmp_path, capsys):
    trials = task()
    wide = trials.join(pd.DataFrame(counts(trials, 6 * [(1, 0), (0, 1)])).add_prefix("unit"))
    wide.assign(difference=np.sign(wide.difference)).to_csv(tmp_path / "wide.csv", index=False)
    options = ["--vars", *FIRST, "--versus", *SECOND, "--categorical", "difference"]
    assert main(["measure", str(tmp_path / "wide.csv"), *options]) == 0
    out = capsys.readouterr().out
    assert "The neurons align with left and right, not with difference and sum." in out
    assert "12 of 12 neurons" in out


@pytest.mark.parametrize(
    ("versus", "message"),
    [
        (["sum"], "`versus` needs 2 to"),
        (["right", "Left"], "differs from"),
        (["sum", "speed"], "'speed' differs between trials"),
        (["sum", "diference"], "Did you mean 'difference'"),
    ],
)
def test_a_bad_second_set_is_refused(versus, message):
    trials = task().assign(speed=np.arange(700) % 3)
    with pytest.raises(InputError, match=message):
        measure(trials, FIRST, counts(trials, [(1, 0)]), versus=versus)
