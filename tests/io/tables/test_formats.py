"""Workbooks, columnar and statistical files, archives, and files that cannot be read."""

import datetime
import decimal
import gzip
import io
import pickle
import zipfile

import msgspec
import pandas as pd
import pyarrow as pa
import pyarrow.parquet
import pyreadstat
import pytest

from scoredesk.core.errors import ScoreDeskError
from scoredesk.io import DATA_SUFFIXES
from scoredesk.io.tables import archives, load_table, read_table
from scoredesk.project.read_options import AmbiguousFile, ReadOptions

CSV = "home,income,age,opened\nrent,1250.75,31,2015-11-27\nown,,45,2016-01-02\n"
ROWS = [
    ["home", "income", "age", "opened"],
    ["rent", 1250.75, 31, datetime.date(2015, 11, 27)],
    ["own", None, 45, datetime.date(2016, 1, 2)],
]
WRITERS = {
    ".parquet": lambda frame, path: frame.set_axis([7, 40]).to_parquet(path),
    ".feather": pd.DataFrame.to_feather,
    ".sav": pyreadstat.write_sav,
    ".zsav": lambda frame, path: pyreadstat.write_sav(frame, path, compress=True),
    ".dta": pyreadstat.write_dta,
    ".xpt": pyreadstat.write_xport,
    **dict.fromkeys(
        [".csv.gz", ".csv.bz2", ".csv.xz", ".csv.zip"],
        lambda frame, path: frame.to_csv(path, index=False),
    ),
}


def zipped(files):
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return packed.getvalue()


@pytest.mark.parametrize("suffix", WRITERS)
def test_every_format_gives_the_same_table(load, tmp_path, suffix):
    clean, path = load(CSV).frame, tmp_path / f"贷款{suffix}"
    WRITERS[suffix](clean, path)
    pd.testing.assert_frame_equal(read_table(path), clean)


@pytest.mark.parametrize("corner", [(0, 0), (4, 2)])
def test_a_workbook_gives_the_same_table(load, workbook, corner):
    table = load(workbook(corner, Loans=ROWS), "data.xlsx")
    pd.testing.assert_frame_equal(table.frame, load(CSV).frame)
    assert (table.options.header_row, table.notices) == (corner[0] + 1, ())


def test_the_content_outranks_the_suffix(load, workbook):
    assert load(workbook(Loans=ROWS), "data.csv").frame.equals(load(CSV, "data.xls").frame)


def test_choice_of_sheet(load, workbook):
    book = workbook(Cover=[["Loans of 2024"]], Empty=[], Loans=ROWS, Key=[["code"], ["a"]])
    table = load(book, "data.xlsx")
    assert (table.options.sheet, table.sheets) == ("Loans", ("Cover", "Empty", "Loans", "Key"))
    assert table.notices == ("Read the sheet 'Loans', not 'Cover', 'Key'.",)
    assert list(load(book, "data.xlsx", sheet="Key").frame) == ["code"]
    with pytest.raises(ScoreDeskError, match="Did you mean 'Loans'"):
        load(book, "data.xlsx", sheet="loan")


def test_numbers_and_text_in_one_column_of_a_sheet(load, workbook):
    rows = [["x", "code"], [1.125, "007"], ["1.250,75", 7], [3, "A"]]
    frame = load(workbook(Loans=rows), "data.xlsx").frame
    assert frame.to_dict("list") == {"x": [1.125, 1250.75, 3], "code": ["007", "7", "A"]}


def test_parquet_types(tmp_path):
    late = pd.Timestamp("2024-01-31 23:30", tz="America/New_York")
    columns = {
        "amount": [decimal.Decimal("0.30")],
        "level": pa.array(["rent"]).dictionary_encode(),
        "when": [late],
        "key": [2**60 + 1],
        "flag": [True],
        "tags": [[1, 2]],
        "wait": [datetime.timedelta(hours=36)],
    }
    pa.parquet.write_table(pa.table(columns), tmp_path / "data.parquet")
    row = load_table(tmp_path / "data.parquet").frame.iloc[0].tolist()
    assert row == [0.3, "rent", late.tz_localize(None), str(2**60 + 1), True, "[1, 2]", 1.5]


def test_stata_special_missing_values(tmp_path):
    frame = pd.DataFrame({"x": pd.Series([5.0, None, "a", "b"], dtype=object)})
    pyreadstat.write_dta(frame, tmp_path / "data.dta", missing_user_values={"x": ["a", "b"]})
    table = load_table(tmp_path / "data.dta")
    assert table.special == {"x": (-999_999_001, -999_999_002)}
    assert table.frame["x"].fillna(0).tolist() == [5, 0, *table.special["x"]]


@pytest.mark.parametrize("version", [5, 8])
def test_sas_special_missing_values_in_a_transport_file(tmp_path, load, version):
    path = tmp_path / "written.xpt"
    frame = pd.DataFrame({"home": ["A", "B", "own", "A"], "x": [5, None, 1001, 1002]})
    pyreadstat.write_xport(frame, path, file_format_version=version)
    # 1001 and 1002 as IBM floats, each replaced by a letter and seven zeros.
    content = path.read_bytes().replace(b"\x43\x3e\x90", b"A\0\0")
    table = load(content.replace(b"\x43\x3e\xa0", b"B\0\0"), "data.xpt")
    assert table.special == {"x": (-999_999_001, -999_999_002)}
    assert table.frame["x"].fillna(0).tolist() == [5, 0, *table.special["x"]]
    assert table.frame["home"].tolist() == frame["home"].tolist()


def test_spss_labels_and_missing_ranges(tmp_path):
    path = tmp_path / "data.sav"
    pyreadstat.write_sav(
        pd.DataFrame({"age": [30, 99, -2.0], "home": [1, 2, None], "bad": [0, 1, 1.0]}),
        path,
        column_labels={"age": "Age in years"},
        missing_ranges={"age": [99, {"lo": -9, "hi": -1}]},
        variable_value_labels={
            "age": {99: "refused"},
            "home": {1: "rent", 2: "own"},
            "bad": {0: "no", 1: "yes"},
        },
    )
    table = load_table(path)
    assert table.frame.fillna("").to_dict("list") == {
        "age": [30, 99, -2],
        "home": ["rent", "own", ""],
        "bad": [0, 1, 1],
    }
    assert (table.special, table.descriptions) == ({"age": (-2, 99)}, {"age": "Age in years"})
    assert load_table(path, ReadOptions(value_labels=True)).frame["bad"].tolist() == [
        "no",
        "yes",
        "yes",
    ]
    assert read_table(path, value_labels=False)["home"][0] == 1


def test_choice_of_file_in_an_archive(load):
    extras = {"readme.txt": "Loans", "__MACOSX/._a.csv": "x"}
    assert len(load(zipped({"a.csv": CSV, **extras}), "data.zip").frame) == 2
    both = zipped({"a.csv": CSV, "b.csv": "x\n1\n"})
    with pytest.raises(AmbiguousFile, match=r"--sheet 'b\.csv'"):
        load(both, "data.zip")
    assert list(load(both, "data.zip", sheet="b.csv").frame) == ["x"]


@pytest.mark.parametrize("name", ["data.zip", "data.csv.gz"])
def test_an_archive_that_unpacks_to_far_more(load, monkeypatch, name):
    monkeypatch.setattr(archives, "ALWAYS_ALLOWED", 1000)
    content = b"0\n" * 1_000_000
    with pytest.raises(ScoreDeskError, match="unpacks to over 200 times"):
        load(zipped({"a.csv": content}) if "zip" in name else gzip.compress(content), name)


@pytest.mark.parametrize(
    ("content", "options", "message"),
    [
        ("", {}, "is empty"),
        (" \n\n", {}, "is empty"),
        ("a,b\n", {}, "no rows of data"),
        ("a,b", {}, "no rows of data"),
        ("<html><table>", {}, "HTML"),
        (b"\xef\xbb\xbfa,b\n1,\xff\n", {"encoding": "utf-8"}, "not all utf-8 text"),
        (CSV, {"encoding": "klingon"}, "no encoding 'klingon'"),
        (CSV, {"encoding": "zip"}, "no encoding 'zip'"),
        (CSV, {"header_row": 9}, "cannot be the header"),
        (CSV, {"text_columns": ["hom"]}, "Did you mean 'home'"),
        (CSV, {"separator": "::"}, "one character"),
        (CSV, {"decimal": "x"}, "decimal mark"),
    ],
)
def test_mistakes_are_named(load, content, options, message):
    with pytest.raises(ScoreDeskError, match=message):
        load(content, **options)


@pytest.mark.parametrize("suffix", DATA_SUFFIXES)
def test_junk_is_refused_in_one_line(load, suffix):
    with pytest.raises(ScoreDeskError, match=r"\ACannot read [^\n]*\Z"):
        load(bytes(range(256)) * 8, f"data{suffix}")


@pytest.mark.parametrize("suffix", [".parquet", ".feather", ".sav", ".dta", ".csv.gz", ".csv.zip"])
def test_a_file_cut_short(load, tmp_path, suffix):
    path = tmp_path / f"whole{suffix}"
    WRITERS[suffix](load(CSV).frame, path)
    with pytest.raises(ScoreDeskError, match="damaged"):
        load(path.read_bytes()[: path.stat().st_size * 3 // 4], f"cut{suffix}")


def test_paths_that_are_not_files(tmp_path):
    with pytest.raises(ScoreDeskError, match="is a folder"):
        read_table(tmp_path)
    for path in (tmp_path / "gone.csv", f"file://{__file__}"):
        with pytest.raises(ScoreDeskError, match="no such file"):
            read_table(path)


def test_read_table_warns_of_repairs_and_gives_a_frame_to_edit(tmp_path):
    (tmp_path / "data.csv").write_text(f"Loans\n{CSV}")
    with pytest.warns(UserWarning, match="above the header"):
        frame = read_table(tmp_path / "data.csv")
    frame.loc[0, "age"] = 32
    assert frame["age"].tolist() == [32, 45]
    with pytest.raises(ScoreDeskError, match="Did you mean 'day_first'"):
        read_table(tmp_path / "data.csv", dayfirst=True)


def test_options_and_questions_can_be_stored(load):
    options = load(CSV, text_columns=["age"]).options
    assert msgspec.json.decode(msgspec.json.encode(options), type=ReadOptions) == options
    question = AmbiguousFile("Which?", "decimal", {"1250": "."})
    assert str(pickle.loads(pickle.dumps(question))) == "Which? Use --decimal '.' (1250)."
