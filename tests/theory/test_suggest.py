from itertools import combinations, permutations, product

import numpy as np
import pytest
from hypothesis import assume, given
from hypothesis import strategies as st

from neuropriors.theory import suggest as module
from neuropriors.theory.suggest import missing_corner, suggest
from neuropriors.theory.verdict import predict

HALF_FACTORIAL = np.array([cell for cell in product([0, 1], repeat=3) if sum(cell) % 2])


def lines(*sizes):
    """Codes for scalars whose levels are 0, 1, 2 and so on, so that a cell is its own sample."""
    return [np.arange(size, dtype=float)[:, None] for size in sizes]


def is_modular(cells, counts, added, trials):
    samples = np.vstack([cells, *added])
    return all(
        predict(samples, [*counts, *[each] * len(added)]).verdict == "modular"
        for each in {1, trials}
    )


@st.composite
def cut_grids(draw):
    sizes = draw(st.sampled_from([(3, 3), (3, 4), (2, 2, 2), (2, 2, 3)]))
    grid = list(product(*map(range, sizes)))
    cut = draw(st.sets(st.sampled_from(grid), min_size=2, max_size=5))
    cells = np.array([cell for cell in grid if cell not in cut])
    assume(np.linalg.matrix_rank(cells - cells[0]) == len(sizes))
    assume(all(len(set(column)) == size for column, size in zip(cells.T, sizes, strict=True)))
    counts = draw(st.lists(st.integers(1, 6), min_size=len(cells), max_size=len(cells)))
    return sizes, cells, np.array(counts), cut


@given(cut_grids())
def test_the_suggestion_mends_the_design_and_no_smaller_set_does(grid):
    sizes, cells, counts, cut = grid
    found = suggest(lines(*sizes), cells, counts)
    assert found.is_fewest
    assert set(found.cells) <= cut
    assert is_modular(cells, counts, found.cells, found.trials)
    for size in range(len(found.cells)):
        for added in combinations(cut, size):
            assert not is_modular(cells, counts, added, found.trials)


@given(cut_grids())
def test_a_witness_points_at_a_condition_that_is_absent(grid):
    sizes, cells, counts, cut = grid
    witness = predict(cells, counts).witness
    assume(witness is not None)
    assert missing_corner(lines(*sizes), witness) in cut


def test_one_condition_that_is_no_corner_can_stand_for_two_corners():
    # The edge from (0, 0, 0) to (0, 0, 2) is gone, but z is no part of the cause.
    cells = np.array([cell for cell in product([0, 1], [0, 1], [0, 1, 2]) if cell[:2] != (0, 0)])
    counts = np.ones(len(cells), dtype=int)
    assert suggest(lines(2, 2, 3), cells, counts).cells == [(0, 0, 1)]


def test_three_items_without_replacement_need_every_repeat():
    cells = np.array(list(permutations(range(3), 2)))
    found = suggest([np.eye(3)] * 2, cells, np.full(6, 10))
    assert (found.cells, found.is_fewest) == ([(0, 0), (1, 1), (2, 2)], True)


def test_a_search_cut_short_says_so_and_still_mends(monkeypatch):
    monkeypatch.setattr(module, "WORK", 0)
    found = suggest(lines(2, 2, 2), HALF_FACTORIAL, np.ones(4))
    assert not found.is_fewest
    assert is_modular(HALF_FACTORIAL, np.ones(4), found.cells, 1)


def test_nothing_is_suggested_that_was_not_checked(monkeypatch):
    monkeypatch.setattr(module, "WORK", 0)
    monkeypatch.setattr(module, "MAX_ADDED", 3)
    assert suggest(lines(2, 2, 2), HALF_FACTORIAL, np.ones(4)) is None


@pytest.mark.parametrize("variables", [2, 3])
def test_continuous_samples_are_mended_at_their_own_extremes(variables):
    samples = np.random.default_rng(0).normal(size=(200, variables))
    levels, cells = np.sort(samples, axis=0), samples.argsort(axis=0).argsort(axis=0)
    found = suggest(np.hsplit(levels, variables), cells, np.ones(200))
    added = np.take_along_axis(levels, np.array(found.cells), axis=0)
    assert len(added) <= 2**variables
    assert is_modular(samples, np.ones(200), added, 1)
