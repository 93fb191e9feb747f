import numpy as np
import pytest

from neuropriors.replication.experiments.memory import tasks
from neuropriors.replication.experiments.memory.object_tracking import task as objects
from neuropriors.replication.experiments.shared import item_codes


def test_the_monkeys_code_has_the_recorded_similarity():
    code = item_codes.location_code("monkey")
    assert code.shape == (6, 5)
    assert code @ code.T == pytest.approx(item_codes.MONKEY_SIMILARITY, abs=2e-4)


@pytest.mark.parametrize(
    ("sampling", "pairs", "correlation"),
    [("with replacement", 16, 0), ("without replacement", 12, -1 / 3), ("correlated", 16, -1 / 5)],
)
def test_samplings_of_four_colours(sampling, pairs, correlation):
    shown, shares = tasks.shown_pairs(4, sampling)
    first, second = item_codes.circle(4)[shown.T]
    assert len(shown) == pairs
    assert shares @ (first * second).sum(axis=1) == pytest.approx(correlation)


def test_a_sequence_is_reported_three_steps_after_it_is_shown():
    trials = tasks.sequence_task(np.eye(6), "correlated")
    assert (np.roll(trials.inputs, 3, axis=1) == trials.targets).all()
    assert trials.inputs.sum(axis=(0, 2)).tolist() == [36, 36, 0, 0, 0]


def test_each_cue_asks_for_its_own_colour():
    trials = tasks.cued_task("with replacement", biases=True)
    east_above_north = trials.inputs[:, 0, 1] == 1
    assert trials.actions[east_above_north, 1].tolist() == [0, 1]
    assert trials.targets[east_above_north, 1] == pytest.approx(np.eye(2))


def test_a_fifth_of_rooms_are_lined_up_on_purpose_and_every_room_occurs():
    shares, line = objects.room_probabilities(0.8), objects.lined_up(objects.ROOMS)
    assert line.sum() == 9
    assert objects.lined_up(np.array([[0, 1], [2, 0], [1, 2]]))
    assert shares[line].sum() == pytest.approx(0.2 + 0.8 * 9 / 729)
    assert shares.min() == pytest.approx(0.8 / 729)


def test_walking_north_moves_every_object_south_and_wraps():
    room = np.array([[[0, 0], [1, 2], [2, 1]]])
    seen = objects.walks(room, np.zeros((1, 3), dtype=int), np.ones(1)).targets
    places = seen.reshape(4, 3, 9).argmax(axis=2)
    assert places.tolist() == [[0, 5, 7], [2, 4, 6], [1, 3, 8], [0, 5, 7]]
