from itertools import combinations

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import truncnorm

from neuropriors.replication.experiments.gem.gene_tiling import measure as rules
from neuropriors.replication.experiments.gem.gene_tiling.claims import four_genes
from neuropriors.replication.experiments.gem.gene_tiling.measure import cells, sheet, tiling

places = st.floats(-1, 1).map(np.array)


@pytest.fixture
def settings(settings_of):
    return settings_of("gene-tiling", "paper").measure.model_copy(update={"other_widths": ()})


@given(places, places, st.floats(0.1, 2))
def test_rules_have_the_chances_of_independent_genes(x, y, width):
    levels = rules.expression(x, y, offset=0.5, width=width)
    blue, red, green, yellow = levels.values()
    expected = {
        "blue and red": blue * red * (1 - green) * (1 - yellow),
        "blue or green": 1 - (1 - blue) * (1 - green),
        "blue, red or green, not yellow": (1 - (1 - blue) * (1 - red) * (1 - green)) * (1 - yellow),
    }
    for name, chance in expected.items():
        assert rules.chance((rules.AND_RULES | rules.OR_RULES)[name], levels) == pytest.approx(
            chance
        )


def test_all_four_genes_meet_in_a_central_gaussian_of_half_the_width():
    x, y = sheet(9)
    chance = rules.chance(rules.AND_RULES["all four"], rules.expression(x, y, 0.5, width=0.6))
    assert chance / chance.max() == pytest.approx(np.exp(-(x**2 + y**2) / (2 * 0.3**2)))


def test_the_rival_shapes_differ_and_each_covers_half_of_the_sheet():
    shapes = rules.shapes(*sheet(200)).values()
    assert [shape.mean() for shape in shapes] == pytest.approx([0.5] * 10, abs=0.005)
    assert not any(np.array_equal(*pair) for pair in combinations(shapes, 2))


def test_blue_cells_lie_as_a_gaussian_cut_off_by_the_sheet(settings):
    many = settings.model_copy(update={"cells_per_side": 200, "offset": 0.5, "width": 0.6})
    blue = cells(many).query("blue")
    mean = truncnorm.mean(-1.5 / 0.6, 0.5 / 0.6, loc=0.5, scale=0.6)
    assert [blue.x.mean(), blue.y.mean()] == pytest.approx([-mean, mean], abs=0.015)


def test_the_claim_holds_for_spread_genes_and_fails_for_genes_piled_in_the_middle(settings):
    assert four_genes(tiling(settings)).verdict == "holds"
    piled = settings.model_copy(update={"offset": 0.01})
    assert four_genes(tiling(piled)).verdict == "fails"


def test_the_claim_fails_on_its_control(settings):
    tables = tiling(settings.model_copy(update={"other_widths": (0.2,)}))
    assert four_genes(four_genes.claim.control.edit(tables)).verdict == "fails"
