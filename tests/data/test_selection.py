from itertools import product

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import zscore

from neuropriors import load, predict
from neuropriors.data.selection import Selection, task_design
from neuropriors.errors import InputError


def design(*, categorical=(), periods=None, where=(), extra=None, **columns):
    """The design of these columns, each written as words separated by spaces."""
    cells = pd.DataFrame({name: text.split() for name, text in (columns | (extra or {})).items()})
    options = {"categorical": categorical, "circular": periods, "where": where}
    return task_design(cells, Selection.of(list(columns), **options))


def test_a_row_with_a_missing_value_goes_before_any_range_is_taken():
    found = design(a="1 1 2 2 -99 n/a", b="x y x y n/a z")
    assert [variable.levels.tolist() for variable in found.variables] == [[1, 2], ["x", "y"]]
    assert (found.rows.tolist(), found.dropped) == ([0, 1, 2, 3], 2)
    assert "'a' is missing in 1 of the rows." in found.notes


@pytest.mark.parametrize("level", ["None", "NA"])
def test_a_level_that_looks_missing_is_kept_with_a_note(level):
    found = design(drug=f"{level} {level} DA DA", b="1 2 1 2")
    assert found.variables[0].levels.tolist() == ["DA", level]
    assert f"`missing=['{level}']`" in found.notes[0]


def test_none_among_numbers_is_reported_as_missing_unless_they_are_labels():
    columns = {"dose": "None None 1 1 2 2", "b": "1 2 1 2 1 2"}
    assert design(**columns).notes == ("'dose' is missing ('None') in 2 of the rows.",)
    assert design(**columns, categorical=["dose"]).dropped == 0


def test_repeats_become_the_weights_of_conditions():
    found = design(a="1 1.0 1 2 2", b="x x y x y")
    assert found.cells.tolist() == [[0, 0], [0, 1], [1, 0], [1, 1]]
    assert found.counts.tolist() == [2, 1, 1, 1]
    assert found.condition.tolist() == [0, 0, 1, 2, 3]


def test_categories_are_equally_far_apart():
    found = design(a="1 1 1 2 2 30 30", b="x x y x y x y", categorical=["A"])
    code = found.codes[0]
    assert found.groups == [[0, 1], [2]]
    assert np.ptp([np.linalg.norm(code[i] - code[i - 1]) for i in range(3)]) < 1e-12


def test_angles_wrap_round():
    found = design(a="0 360 90 -270 180 -180 270 -90", b="x y " * 4, periods={"a": 360})
    assert found.variables[0].counts.tolist() == [2, 2, 2, 2]
    assert np.linalg.norm(found.codes[0], axis=1) == pytest.approx(2**0.5)


def test_a_code_keeps_only_the_dimensions_that_its_levels_reach():
    assert design(a="0 0 180 180", b="x y x y", periods={"a": 360}).groups == [[0], [1]]


def test_a_period_in_the_wrong_units_is_questioned():
    found = design(a="0 0 1.57 1.57 3.14 3.14", b="x y " * 3, periods={"a": 360})
    assert "period" in found.notes[0]


@pytest.mark.slow
@given(st.floats(1e-200, 1e200), st.lists(st.integers(1, 4), min_size=6, max_size=6))
def test_sources_are_standardised_whatever_the_units(unit, repeats):
    a, b = np.repeat(list(product([1, 2, 7], [0, 1])), repeats, axis=0).T
    found = design(a=" ".join(map(str, a * unit)), b=" ".join(map(str, b)))
    assert found.sources[found.condition, 0] == pytest.approx((a - a.mean()) / a.std())


def test_filters_allow_several_values_of_a_column_and_can_exclude():
    found = design(
        a="oops 1 1 2 2 7",
        b="x x y x y z",
        extra={"block": "0 1 1.0 2 2 2", "kind": "go Go Go Go Go Catch"},
        where=["block=1", "Block==2", "kind!=catch"],
    )
    assert (found.rows.tolist(), found.dropped) == ([1, 2, 3, 4], 0)


def test_a_half_factorial_is_a_valid_design():
    assert len(design(a="0 0 1 1", b="0 1 0 1", c="even odd odd even").counts) == 4


def test_letter_case_tells_levels_apart_once_the_user_says_so():
    found = design(a="q q Q Q", b="1 2 1 2", categorical=["a"])
    assert found.variables[0].levels.tolist() == ["Q", "q"]


@pytest.mark.parametrize(
    ("columns", "message"),
    [
        ({"a": "1 1 1 1"}, "'a' is constant"),
        ({"a": "0.3 0.30000000000000004 0.3 0.3"}, "'a' is constant"),
        ({"a": "0 360 720 0", "periods": {"a": 360}}, "'a' is constant"),
        ({"a": "32 50 32 50"}, "'a' is a linear function of 'b'"),
        ({"a": "1 1 2 2", "c": "2 3 3 4"}, "'c' is a linear function of 'b' and 'a'"),
        ({"a": "1 1 2 4", "c": "0.3333 0.3333 0.6667 1.3333"}, "'c' is a linear function of 'a',"),
        ({"a": "cat oak dog oak"}, "Part of 'a' is a linear function of 'b'"),
        ({"a": "1 2 oops 4"}, "row 2 .* 'oops'.*`categorical"),
        ({"a": "1,000.5 2,000.5 (3) 4"}, "row 0 .* not a plain number"),
        ({"a": "1 2 inf 4"}, "row 2 .* infinite"),
        ({"a": "1 2 n/a n/a"}, "Too few rows: .* has 2. 'a' is missing"),
        ({"a": "left left Left right"}, "both 'left' and 'Left'"),
        ({"a": "N E S W", "periods": {"a": 360}}, "'N', which is not a plain number"),
        ({"a": "1 1 2 2", "periods": {"a": 4}, "categorical": ["a"]}, "both categorical and circ"),
        ({"a": "1 1 2 2", "extra": {"c": "1 2 3 4"}, "categorical": ["c"]}, "not in `variables`"),
        ({"a": "go go stop stop", "where": "a=stpo"}, "Did you mean 'stop'"),
        ({"a": "1 1 2 2", "where": {"a": []}}, "`where` needs a value"),
        ({}, "needs 2 to 16 columns"),
        ({f"v{i}": "1 2 3 4" for i in range(16)}, "needs 2 to 16 columns"),
    ],
)
def test_a_design_that_can_not_be_judged_is_refused_with_the_cause(columns, message):
    with pytest.raises(InputError, match=message):
        design(b="1 2 1 2", **columns)


def test_an_identifier_is_refused_as_a_variable():
    with pytest.raises(InputError, match="202 levels, and the limit"):
        design(a=" ".join(f"image{i}" for i in range(202)), b="1 2 " * 101)


@pytest.mark.parametrize("written", ["0 25% 100%", "0ms 25ms 100ms", "$0 $25 $100", "0° 25° 100°"])
def test_amounts_in_one_unit_are_numbers(written):
    found = design(a=f"{written} {written}", b="x x x y y y")
    assert (found.variables[0].kind, found.variables[0].levels.tolist()) == (
        "numeric",
        [0, 25, 100],
    )


def test_a_filter_in_another_unit_than_its_column_is_refused():
    columns = {"a": "1s 2s 600s 700s " * 2, "b": "x x x x y y y y"}
    for where in "a>500s", "a>500":
        assert design(where=[where], **columns).variables[0].levels.tolist() == [600, 700]
    with pytest.raises(InputError, match="in the unit of 'a'"):
        design(where=["a>500ms"], **columns)


def test_sessions_that_write_a_variable_in_different_units_are_refused():
    def session(unit):
        delays = [f"{delay}{unit}" for delay in (1, 2, 1, 2)]
        return pd.DataFrame({"delay": delays, "side": list("LLRR"), "unit_0": [3, 1, 4, 2]})

    found = load([session("s"), session(" s")], ["delay", "side"], neurons="unit_*")
    assert set(found.samples.delay) == {1, 2}
    with pytest.raises(InputError, match="not a plain number"):
        load([session("s"), session("ms")], ["delay", "side"], neurons="unit_*")


def test_amounts_in_several_units_are_refused_and_numbered_names_are_categories():
    with pytest.raises(InputError, match="'500ms', which is not a plain number"):
        design(a="500ms 1s 2s " * 2, b="x x x y y y")
    assert design(a="1a 2a 3a " * 2, b="x x x y y y").variables[0].kind == "categorical"


def test_full_width_digits_are_numbers():
    assert design(a="\uff11 1 \uff12\uff0e5 2.5", b="x y x y").variables[0].levels.tolist() == [
        1,
        2.5,
    ]


@pytest.mark.parametrize("mark", ["<undefined>", "<missing>"])
def test_matlabs_marks_are_missing(mark):
    assert design(a=f"l l r r {mark}", b="1 2 1 2 1").dropped == 1


def test_degrees_with_a_period_in_radians_are_questioned():
    assert "degrees" in design(a="0 0 90 90 135 135", b="x y " * 3, periods={"a": np.pi}).notes[0]
    assert not design(a="0 0 45 45 315 315", b="x y " * 3, periods={"a": 180}).notes


@pytest.mark.parametrize(
    ("column", "word"), [("llrr", "null"), ([1, 1, 2, 2], "?"), ([1, 1, 2, 2], -99)]
)
def test_the_users_own_marks_are_missing(column, word):
    trials = pd.DataFrame({"a": [*column, word], "b": [1, 2, 1, 2, 1]})
    found = predict(trials, ["a", "b"], missing=[str(word).upper()])
    assert (found.verdict, found.trials_dropped) == ("modular", 1)


def test_fill_gives_empty_cells_a_meaning_and_the_refusal_offers_it():
    trials = pd.DataFrame({"left": [0, 1, None, None, 9], "right": [None, None, 0, 1, None]})
    with pytest.raises(InputError, match=r"`fill={'left': 0, 'right': 0}`"):
        predict(trials, ["left", "right"])
    found = predict(trials, ["left", "right"], fill={"Left": 0, "right": 0}, missing=[9])
    assert found.design.cells[found.design.condition].tolist() == [[0, 0], [1, 0], [0, 0], [0, 1]]
    assert trials["left"].isna().sum() == 2


@pytest.mark.parametrize("slip", ["Main", "main."])
def test_a_filter_that_misses_a_row_by_its_spelling_says_so(slip):
    extra = {"block": f"main main main {slip}"}
    found = design(a="1 1 2 2", b="x y x y", extra=extra, where="block=main")
    assert f"tells {slip!r} from 'main'" in found.notes[0]


@pytest.mark.parametrize(
    ("where", "rows"),
    [
        ("speed>3", [3, 4, 5]),
        ("speed >= 3", [2, 3, 4, 5]),
        ("speed<4", [0, 1, 2]),
        (["speed>1", "speed<=5"], [1, 2, 3, 4]),
    ],
)
def test_inequalities_keep_no_row_that_lacks_the_value(where, rows):
    found = design(
        a="1 2 1 2 1 2 1", b="x x y y x x y", extra={"speed": "1 2 3 4 5 6 n/a"}, where=where
    )
    assert found.rows.tolist() == rows


@pytest.mark.parametrize(
    ("where", "message"),
    [("b>x", "needs a number"), ("b>1", "not a plain number"), ("a", "needs a")],
)
def test_an_inequality_needs_numbers(where, message):
    with pytest.raises(InputError, match=message):
        design(a="1 2 1 2", b="x x y y", where=where)


def test_single_precision_is_the_number_that_was_typed():
    trials = pd.DataFrame({"a": [0.1, 0.1, 0.3, 0.3, 0.7, -9.9], "b": [1, 2] * 3})
    single = trials.astype("float32")
    assert predict(pd.concat([trials, single]), ["a", "b"]).variables["a"]["levels"] == 4
    for options in {"where": ["a=0.1", "a=0.3"]}, {"where": "a<=0.3", "missing": [-9.9]}:
        assert predict(single, ["a", "b"], **options).trials_used == 4


@pytest.mark.parametrize("code", [-999, 999, -99, 99, -9999, 65535])
def test_a_code_far_from_the_other_values_is_asked_about(code):
    trials = pd.DataFrame({"a": [1, 1, 2, 2, code], "b": [1, 2, 1, 2, 1]})
    with pytest.raises(InputError, match=rf"`missing=\[{code}\]`.*`accept=\['codes'\]`"):
        predict(trials, ["a", "b"])
    assert predict(trials, ["a", "b"], missing=[code]).verdict == "modular"
    assert predict(trials, ["a", "b"], accept="codes").verdict == "mixed"


@pytest.mark.parametrize("levels", ["0 50 99", "-99 0 99", "-1 0 1", "333 666 999"])
def test_nines_among_their_like_are_values(levels):
    assert design(a=f"{levels} {levels}", b="x x x y y y").dropped == 0


def test_a_variable_of_several_columns_may_mix_them():
    # x and y fill a triangle, which would be mixed if they were two variables.
    places = [(0, 0), (0, 1), (1, 0)]
    trials = pd.DataFrame([(*at, cue) for at in places for cue in "lr"], columns=["x", "y", "cue"])
    assert predict(trials, ["x", "y", "cue"]).verdict == "mixed"
    for variables in {"place": ["x", "y"], "side": "cue"}, ["place=x,Y", "side=cue"]:
        found = predict(trials.assign(y=1000 * trials["y"]), variables)
        assert (found.verdict, list(found.variables)) == ("modular", ["place", "side"])
        sources = found.design.sources[found.design.condition]
        assert sources[:, :2] == pytest.approx(zscore(trials[["x", "y"]]))
    named = predict(trials, ["place=x,y", "cue"], categorical="place").design.variables[0]
    assert named.levels.tolist() == ["0, 0", "0, 1", "1, 0"]


@pytest.mark.parametrize(
    ("variables", "message"),
    [
        (["p=x,twice", "cue"], "linear function"),
        (["p=x,one", "cue"], "'one' is constant"),
        (["p=x,y", "x"], "names 'x' twice"),
        (["p=x,z", "cue"], "no column 'z'"),
    ],
)
def test_each_column_of_a_variable_must_add_something(variables, message):
    trials = pd.DataFrame(product([0, 1, 2], [0, 1], "lr"), columns=["x", "y", "cue"])
    with pytest.raises(InputError, match=message):
        predict(trials.assign(twice=2 * trials["x"], one=1), variables)
