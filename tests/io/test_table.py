import csv
import tempfile
from pathlib import Path

import numpy as np
import openpyxl
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from neuropriors.errors import InputError
from neuropriors.io import formats
from neuropriors.io.table import read_table

CLEAN = "gain,loss,face\n0.5,-2,old\n1.25,3,new\n10,0,old\n"
NUMBERS = [[0.5, -2], [1.25, 3], [10, 0]]
FACES = ["old", "new", "old"]
SEMICOLONS = CLEAN.replace(",", ";")

AS_SAVED = {
    "clean": CLEAN,
    "tabs": CLEAN.replace(",", "\t"),
    "semicolons": SEMICOLONS,
    "semicolons and decimal commas": SEMICOLONS.replace(".", ","),
    "tabs and decimal commas": CLEAN.replace(",", "\t").replace(".", ","),
    "quoted decimal commas": 'gain,loss,face\n"0,5",-2,old\n"1,25",3,new\n10,0,old\n',
    "byte-order mark": "\ufeff" + CLEAN,
    "CRLF": CLEAN.replace("\n", "\r\n"),
    "CR": CLEAN.replace("\n", "\r"),
    "title": "Gambles, day 1, room 2, rig 4\n\n" + CLEAN,
    "title padded by a spreadsheet": "Gambles,,\n,,\n" + CLEAN,
    "title on two lines": '"Gambles\nday 1",,\n' + CLEAN,
    "settings above the header": "subject,7\ngain,high\n" * 5 + CLEAN,
    "separator hint": "sep=;\n" + SEMICOLONS,
    "empty rows": CLEAN.replace("old\n", "old\n\n,,\n  \n"),
    "trailing separators": CLEAN.replace("\n", ",\n"),
    "trailing separators below the header": CLEAN.replace("old", "old,").replace("new", "new,"),
    "quoted lists": 'xy,gain,loss,face\n"[1, 2]",0.5,-2,old\n"[3; 4]",1.25,3,new\n"[]",10,0,old\n',
    "lists between tabs": "gain\tloss\tface\txy\n0.5\t-2\told\t1,2,3,4,5\n1.25\t3\tnew\n10\t0\told",
    "names in capitals, with spaces": CLEAN.replace("gain,loss,face", " GAIN,Loss ,Fa ce"),
    "spaces round values": CLEAN.replace(",", " , "),
    "header repeated": CLEAN.replace("new\n", "new\ngain,loss,face\n"),
    "exponents and typographic minus": CLEAN.replace("0.5,-2", "5E-01,−2.0"),
}


def read(tmp_path, text, name="trials.csv"):
    path = tmp_path / name
    path.write_bytes(text if isinstance(text, bytes) else text.encode())
    return read_table(path, ["gain", "loss"])


def assert_clean(table):
    assert table.numbers(["gain", "loss"]).tolist() == NUMBERS
    assert table.text("face").tolist() == FACES


@pytest.mark.parametrize("form", AS_SAVED)
def test_a_file_as_people_save_it_reads_like_the_clean_one(tmp_path, form):
    assert_clean(read(tmp_path, AS_SAVED[form]))


def test_parquet_keeps_its_types_and_its_index(tmp_path):
    frame = pd.DataFrame(NUMBERS, columns=["gain", "loss"]).astype({"loss": "Int8"})
    frame = frame.assign(face=pd.Categorical(FACES), spikes=[[1, 2], [], None])
    frame.insert(0, "uuid", [b"\xff", b"", None])
    frame.set_index("gain").to_parquet(tmp_path / "t.parquet")
    assert_clean(read_table(tmp_path / "t.parquet", ["gain"]))


def test_a_workbook_is_read_from_the_sheet_with_the_columns(tmp_path):
    book = openpyxl.Workbook()
    book.active.append(["Notes on the gain"])
    sheet = book.create_sheet("Trials")
    for row in ["Title"], [], ["gain", "loss", "face"], [0.5, -2, "old"], ["1.25", 3], [], [10, 0]:
        sheet.append(row)
    sheet.merge_cells("C4:C5")
    book.save(tmp_path / "t.XLSX")
    table = read_table(tmp_path / "t.XLSX", ["gain", "loss"])
    assert table.numbers(["gain", "loss"]).tolist() == NUMBERS
    assert table.text("face").to_dict() == {4: "old", 5: "old", 7: ""}
    assert "sheet 'Trials'" in table.name


@given(
    st.lists(st.tuples(*[st.floats(allow_nan=False, allow_infinity=False)] * 2), min_size=1),
    st.text(st.characters(codec="utf-8", exclude_characters="\0")),
    st.sampled_from(",;\t"),
)
def test_numbers_survive_exactly_whatever_text_is_beside_them(rows, note, separator):
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "t.csv")
        with path.open("w", newline="", encoding="utf-8") as file:
            writer = csv.writer(file, delimiter=separator)
            writer.writerows([("gain", "note", "loss")] + [(a, note, b) for a, b in rows])
        table = read_table(path, ["gain", "loss"])
    assert table.numbers(["gain", "loss"]).tolist() == [list(row) for row in rows]


def test_marks_for_a_missing_number_are_nan(tmp_path):
    marks = ["n/a", "NA", "NaN", "None", "NULL", "#N/A", ""]
    table = read(tmp_path, "gain,loss\n" + "".join(f"{mark},1\n" for mark in marks))
    assert np.isnan(table.numbers(["gain"])).tolist() == [[True]] * len(marks)


def test_an_exact_name_wins_over_one_in_another_case(tmp_path):
    table = read(tmp_path, "gain,Gain\n1,2\n")
    assert table.numbers(["Gain", "gain"]).tolist() == [[2, 1]]


def test_a_row_wider_than_the_csv_modules_limit_on_a_cell(tmp_path):
    names = ["gain", "loss"] + [f"{i:0>1000}" for i in range(140)]
    table = read(tmp_path, ",".join(names) + "\n" + ",".join(map(str, range(142))))
    assert table.numbers(names).tolist() == [list(range(142))]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("Title\n\n" + CLEAN.replace("1.25", "oops"), "row 5 .* 'gain' holds 'oops'"),
        (CLEAN.replace("3", "-Inf"), "row 3 .* 'loss' holds '-Inf', which is infinite"),
        (CLEAN.replace("3", "1e999"), "infinite"),
        ('gain,loss\n"1,250",1\n500,2\n', "'1,250', which is not a plain number"),
        ("gain;loss\n1.250;0,5\n500;2\n", "'1.250', which is not a plain number"),
        (CLEAN.replace("1.25", "1,25"), "Row 3 .* more cells than the header"),
        ("Title\ngain,loss\n" + "1,2\n" * 600 + "1,5,2,5\n", "Row 603 .* more cells"),
        ("gain,loss\nrow1,1,2\nrow2,3,4\n", "Row 2 .* more cells than the header"),
        (CLEAN.replace("gain", "gains"), "no column 'gain'. Did you mean 'gains'"),
        ("Title\ngains;losses\n1,5;2,5\n3,5;4,5\n", "no column 'gain'. Did you mean 'gains'"),
        (CLEAN.replace("face", "gain"), "2 columns called 'gain'"),
        (CLEAN.replace("new", '"new'), "damaged"),
        ("", "is empty"),
        ("gain,loss\n\n", "no rows below its header"),
        ("Dear all,\nthe rig is down.\nSorry.\n", "not a table"),
        (b"\x89PNG\r\n\x1a\n", "not a table"),
        (b"\0" * 100, "not a table"),
        (CLEAN.encode("utf-16"), "CSV UTF-8"),
    ],
)
def test_a_bad_file_is_refused_with_the_cause(tmp_path, text, message):
    with pytest.raises(InputError, match=message):
        read(tmp_path, text).numbers(["gain", "loss"])


@pytest.mark.parametrize("suffix", [".xlsx", ".parquet"])
def test_a_file_that_is_not_what_its_name_says_is_refused(tmp_path, suffix):
    with pytest.raises(InputError, match=f"not a {suffix} table"):
        read(tmp_path, CLEAN, "trials" + suffix)


def test_a_damaged_workbook_is_refused(tmp_path):
    openpyxl.Workbook().save(tmp_path / "t.xlsx")
    data = bytearray((tmp_path / "t.xlsx").read_bytes())
    start = data.index(b"sheet1.xml") + len("sheet1.xml")
    data[start : start + 8] = b"\xff" * 8
    with pytest.raises(InputError, match="damaged"):
        read(tmp_path, bytes(data), "t.xlsx")


@pytest.mark.parametrize("name", ["absent.csv", "absent.xlsx", "absent.parquet", "."])
def test_a_path_that_is_no_file_is_refused(tmp_path, name):
    with pytest.raises(InputError, match="Can't read"):
        read_table(tmp_path / name, ["gain"])


def test_a_file_past_the_limit_is_refused_unread(tmp_path):
    with (tmp_path / "huge.csv").open("wb") as file:
        file.truncate(formats.MAX_TEXT_BYTES + 1)
    with pytest.raises(InputError, match="the limit is 1,000,000,000"):
        read_table(tmp_path / "huge.csv", ["gain"])
