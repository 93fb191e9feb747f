import csv
import gzip
import tempfile
import tracemalloc
import zipfile
from pathlib import Path

import numpy as np
import openpyxl
import pandas as pd
import pytest
from hypothesis import assume, example, given
from hypothesis import strategies as st
from scipy.io import savemat

from neuropriors.errors import InputError
from neuropriors.io import delimited
from neuropriors.io.formats import read_table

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
    "spaces": CLEAN.replace(",", " "),
    "aligned": "  gain  loss  face\n   0.5    -2   old\n  1.25     3   new\n 10  0  old\n",
    "trailing spaces": CLEAN.replace(",", " ").replace("\n", " \n"),
    "a title with the names": "On gain and loss\n" + CLEAN,
    "a title that lists the names": "gain,loss\n\n" + CLEAN,
    "a padded title that lists them in other columns": "Variables:,gain,loss\nday,7,\n" + CLEAN,
    "a title that lists them between commas": "gain, loss\n" + CLEAN.replace(",", "\t"),
    "R's row names": '"gain" "loss" "face"\n"1" 0.5 -2 "old"\n"2" 1.25 3 "new"\n"7" 10 0 "old"\n',
    "R's row names, and an empty column": (
        "gain\tloss\tface\tnote\n1\t0.5\t-2\told\t\n2\t1.25\t3\tnew\t\n3\t10\t0\told\t\n"
    ),
    "trial numbers, and trailing tabs": (
        "trial\tgain\tloss\tface\n1\t0.5\t-2\told\t\n2\t1.25\t3\tnew\t\n3\t10\t0\told\t\n"
    ),
    "header as a comment": "# " + CLEAN,
    "header as a comment, with spaces": "# " + CLEAN.replace(",", " "),
    "joined, with byte-order marks": "\ufeff"
    + CLEAN.replace("new\n", "new\n\ufeffgain,loss,face\n"),
    "UTF-16": CLEAN.replace(",", "\t").encode("utf-16"),
    "units": CLEAN.replace("face\n", "face\n(ml),€,\n"),
    "total": CLEAN + "Total,1,\n",
    "summaries after a gap": CLEAN + "\nMean:,0.33,\nSD,2.5,\n",
    "a mean in French": "n,gain,loss,face\n1,0.5,-2,old\n2,1.25,3,new\n3,10,0,old\nMoy.,4,0",
    "subtotal": CLEAN.replace("new\n", "new\nBlock 1 total,1,\n"),
    "a note on two lines": 'gain,loss,face,note\n0.5,-2,old,"a, b\nc"\n1.25,3,new\n10,0,old\n',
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


def test_parquet_keeps_an_index_that_is_only_in_its_metadata(tmp_path):
    pd.DataFrame(NUMBERS, pd.RangeIndex(5, 8, name="trial"), ["gain", "loss"]).to_parquet(
        tmp_path / "t.pq"
    )
    assert read_table(tmp_path / "t.pq", ["gain"]).text("trial").tolist() == ["5", "6", "7"]


@pytest.mark.slow
def test_a_hidden_sheet_and_formatted_empty_cells_are_no_part_of_a_workbook(tmp_path):
    book = openpyxl.Workbook()
    for title, gain in ("old", 1), ("monday", 2), ("tuesday", 3):
        sheet = book.create_sheet(title)
        sheet.append(["gain", "loss"])
        sheet.append([gain, 0])
        sheet["ZZ1000000"].number_format = "0.0"
    book["old"].sheet_state = "hidden"
    book.save(path := tmp_path / "t.xlsx")
    table = read_table(path, ["gain", "loss"])
    assert table.numbers(["gain"]).tolist() == [[2]]
    assert "t.xlsx:tuesday" in table.notes[0]
    assert read_table(path, ["gain"], "tuesday").numbers(["gain"]).tolist() == [[3]]
    book["monday"]["XFD1000000"] = 1
    book.save(path)
    with pytest.raises(InputError, match="cells in a sheet, and the limit"):
        read_table(path, ["gain"])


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


@pytest.mark.slow
@given(
    st.lists(st.tuples(*[st.floats(allow_nan=False, allow_infinity=False)] * 2), min_size=1),
    st.text(st.characters(codec="utf-8", exclude_characters="\0")),
    st.sampled_from(",;\t"),
)
@example([(0.0, 1.0)], "on two\nlines", ",")
def test_numbers_survive_exactly_whatever_text_is_beside_them(rows, note, separator):
    # Such a cell can't be told from rows that a stray quote has swallowed, and may be refused.
    assume(not (separator in note and {"\n", "\r"} & set(note)))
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


def test_a_trial_whose_values_are_names_of_columns_is_no_header(tmp_path):
    table = read(tmp_path, "gain,loss,cue,choice\n1,2,gain,loss\n3,4,loss,loss\n5,6,gain,gain\n")
    assert table.numbers(["gain"]).tolist() == [[1], [3], [5]]


def test_a_header_whose_neurons_are_numbers_is_found_below_a_title(tmp_path):
    table = read(tmp_path, "gain,loss,,\n0,1,gain,loss\n7,8,1,2\n")
    assert table.numbers(["gain", "1"]).tolist() == [[1, 8]]


def test_an_exact_name_wins_over_one_in_another_case(tmp_path):
    table = read(tmp_path, "gain,Gain\n1,2\n")
    assert table.numbers(["Gain", "gain"]).tolist() == [[2, 1]]


@pytest.mark.slow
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
        (CLEAN.replace("-2,old", '-2,"old').replace("0,old", '0,"old"'), "row 2 .* spans 3 lines"),
        ('note,gain,loss,\nfine,1,2,\n""Go," I said",3,4,\n', "Row 3 .* more cells"),
        ("gain loss face\n1 2 old\n3 new\n5 6 old\n", "Row 3 .* or fewer"),
        ("cue,gain,loss\n1,5,6,\n2,5,7,\n3,8,6,\n", "may be 'cue' or a row name"),
        (CLEAN + "\nface,rt,gain\nold,1,2\n", "second table.* row 6"),
        (CLEAN + "loss,gain,face\n1,2,old\n", "second table.* row 5"),
        (CLEAN.partition("\n")[2], "has no header"),
        (CLEAN + "\ngain,loss,face,rt\n" + "1,2,old,3\n" * 9, "second table.* row 6"),
        ("loss,gain,\n" + "day,7,\n" * 3 + CLEAN, "row 5 .* no title that lists"),
        ('gain,loss,"face\n1,2,old\n', "a quote in its header is never closed"),
        ("gain\tloss\n" + "".join(f"r{at}\t1\t2\n" for at in range(300)) + "1\t2", "302 .* fewer"),
        ("gain loss face \n1 2 old \n3 new \n5 6 old \n", "Row 3 .* or fewer"),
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
        file.truncate(delimited.MAX_TEXT_BYTES + 1)
    with pytest.raises(InputError, match="the limit is 1,000,000,000"):
        read_table(tmp_path / "huge.csv", ["gain"])


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16", "cp1252"])
def test_accents_survive_each_encoding(tmp_path, encoding):
    table = read(tmp_path, "gain,loss,côté\n1,2,5 µl à 30°\n".encode(encoding))
    assert table.text("côté").tolist() == ["5 µl à 30°"]


@pytest.mark.parametrize(
    ("text", "rows"),
    [
        ("cue,gain,loss\na,1,1\nb,1,2\na,2,1\nb,2,2\nTotal,6,6\n", 4),
        ("cue,gain,loss\na,1,1\nb,1,2\na,2,1\nb,2,2\n,6,6\n", 4),
        ("cue,gain,loss\nmin,1,1\nmax,1,2\nmin,2,1\nmax,2,2\n", 4),
        ("gain,loss\n1,1\n2,1\nall,1\n1,2\n2,2\nall,2\n", 6),
        ("text,gain,loss\nlook left,1,1\nwait,1,2\ncount all of them,2,2\n", 3),
        ("gain,loss\nnone,none\n1,1\n1,2\n2,1\n", 4),
    ],
)
def test_a_summary_is_left_out_with_a_note_and_a_level_is_not(tmp_path, text, rows):
    table = read(tmp_path, text)
    assert (len(table), len(table.notes)) == (rows, text.count("\n") - 1 - rows)


@pytest.mark.parametrize("name", ["t.csv.gz", "t.csv.bz2", "t.csv.xz", "t.zip", "t.pqt", "t.xls"])
def test_other_kinds_of_file(tmp_path, name):
    frame = pd.DataFrame(NUMBERS, columns=["gain", "loss"]).assign(face=FACES)
    (frame.to_parquet if name == "t.pqt" else frame.to_csv)(tmp_path / name)
    assert_clean(read_table(tmp_path / name, ["gain", "loss"]))
    with pytest.raises(InputError):
        read(tmp_path, (tmp_path / name).read_bytes()[:12], name).numbers(["gain", "loss"])


def test_an_open_document_spreadsheet(tmp_path):
    def cell(value):
        if isinstance(value, str):
            return f'<table:table-cell office:value-type="string" office:string-value="{value}"/>'
        return f'<table:table-cell office:value-type="float" office:value="{value}"/>'

    rows = [
        ["Title"],
        ["gain", "loss", "face"],
        *([*n, f] for n, f in zip(NUMBERS, FACES, strict=True)),
    ]
    body = "".join(f"<table:table-row>{''.join(map(cell, row))}</table:table-row>" for row in rows)
    with zipfile.ZipFile(tmp_path / "t.ods", "w") as archive:
        archive.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
        archive.writestr("META-INF/manifest.xml", "<manifest:manifest/>")
        archive.writestr("content.xml", f'<table:table table:name="A">{body}</table:table>')
    table = read_table(tmp_path / "t.ods", ["gain", "loss"])
    assert_clean(table)
    assert table.text("loss").to_dict() == {3: "-2", 4: "3", 5: "0"}


def test_a_formula_with_no_value_is_named_once_its_column_is_used(tmp_path):
    book = openpyxl.Workbook()
    for row in ["gain", "loss", "net"], [1, 2, "=A2-B2"]:
        book.active.append(row)
    book.save(tmp_path / "t.xlsx")
    table = read_table(tmp_path / "t.xlsx", ["gain"])
    assert table.numbers(["gain"]).tolist() == [[1]]
    with pytest.raises(InputError, match=r"'net' holds a formula with no stored value, in row 2"):
        table.numbers(["net"])


def test_a_spreadsheets_error_is_no_empty_cell(tmp_path):
    book = openpyxl.Workbook()
    for row in ["gain", "loss"], [1, "#N/A"], ["#DIV/0!", "#N/A"]:
        book.active.append(row)
    book.save(tmp_path / "t.xlsx")
    table = read_table(tmp_path / "t.xlsx", ["gain"])
    assert np.isnan(table.numbers(["loss"])).all()
    with pytest.raises(InputError, match=r"row 3 .* '#DIV/0!'"):
        table.numbers(["gain"])


def test_an_accent_is_the_same_however_it_was_typed(tmp_path):
    table = read(tmp_path, "gain,loss,face\n1,2,n\u00e9\n1,2,ne\u0301\n")
    assert table.text("face").nunique() == 1


def test_trials_in_matlabs_vectors_structs_and_struct_arrays(tmp_path):
    gain, loss = np.array(NUMBERS).T
    columns = {"gain": gain, "loss": loss[:, None], "face": np.array(FACES, object), "rate": 30}
    rows = np.array(
        list(zip(gain, loss, FACES, strict=True)), [(name, "O") for name in list(columns)[:3]]
    )
    for content in columns, {"exp": {"trials": columns}}, {"trial": rows}:
        savemat(tmp_path / "t.mat", content)
        assert_clean(read_table(tmp_path / "t.mat", ["gain", "loss"]))
    savemat(tmp_path / "t.mat", {"main": columns, "practice": columns | {"gain": -gain}})
    with pytest.raises(InputError, match="both 'main' and 'practice'"):
        read_table(tmp_path / "t.mat", ["gain", "loss"])
    assert_clean(read_table(tmp_path / "t.mat", ["gain", "loss"], "main"))


@pytest.mark.slow
def test_a_file_that_unpacks_past_the_limit_is_refused_without_being_held(tmp_path, monkeypatch):
    monkeypatch.setattr(delimited, "MAX_TEXT_BYTES", 2 * 10**7)
    (tmp_path / "t.csv.gz").write_bytes(gzip.compress(bytes(10**6)) * 21)
    tracemalloc.start()
    with pytest.raises(InputError, match="the limit is 20,000,000 bytes, unpacked"):
        read_table(tmp_path / "t.csv.gz", ["gain"])
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 5 * 10**6
