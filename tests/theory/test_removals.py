from itertools import combinations, product

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from neuropriors.errors import InputError
from neuropriors.theory import mixing
from neuropriors.theory import removals as module
from neuropriors.theory.removals import removals


def grid(*sizes):
    """Codes for scalars whose levels are 0, 1, 2 and so on, and every combination of them."""
    codes = [np.arange(size, dtype=float)[:, None] for size in sizes]
    return codes, np.array(list(product(*map(range, sizes))))


def saving_without(rows, cells, counts):
    trials = np.repeat(np.delete(cells, list(rows), axis=0), np.delete(counts, list(rows)), axis=0)
    try:
        return mixing(trials / np.maximum(trials.std(axis=0), 1e-9)).energy_saving
    except InputError:
        return 0


@settings(max_examples=8)
@given(st.sampled_from([(2, 3), (3, 3), (2, 2, 2)]), st.integers(0, 2**32))
def test_the_removal_mixes_the_design_and_no_smaller_set_does(sizes, seed):
    codes, cells = grid(*sizes)
    counts = np.random.default_rng(seed).integers(1, 9, len(cells))
    found = removals(codes, cells, counts)
    assert found.is_exhaustive
    assert found.energy_saving == pytest.approx(saving_without(found.rows, cells, counts), abs=1e-6)
    assert found.energy_saving >= 0.01
    for size in range(len(found.rows)):
        for rows in combinations(range(len(cells)), size):
            assert saving_without(rows, cells, counts) < 0.01


def test_a_mixed_design_needs_no_removal():
    codes, cells = grid(4, 4)
    assert removals(codes, cells[cells[:, 0] <= cells[:, 1]], np.ones(10)).rows == []


def test_three_conditions_that_mix_negligibly_are_beyond_help():
    codes, cells = grid(2, 2)
    found = removals(codes, cells[1:], np.array([1, 1, 100]))
    assert (found.rows, found.is_exhaustive) == (None, True)


def test_a_category_that_loses_a_level_is_standardised_without_it():
    # Were the third level left out, this would be three corners of a square.
    cells, counts = np.array([[0, 0], [0, 1], [1, 0], [2, 0]]), np.ones(4, dtype=int)
    search = module._Search([np.eye(3), np.eye(2)], cells, counts)
    assert search.saving(frozenset([3])) == pytest.approx(saving_without([3], cells, counts), 1e-4)


def test_a_search_cut_short_says_so(monkeypatch):
    monkeypatch.setattr(module, "WORK", 400_000_000)
    codes, cells = grid(5, 5)
    found = removals(codes, cells, np.ones(25, dtype=int))
    assert not found.is_exhaustive
    assert saving_without(found.rows, cells, np.ones(25, dtype=int)) >= 0.01
