"""The public data sets open with no options."""

import struct

import pandas as pd
import pytest

from scoredesk.io.tables import load_table


@pytest.fixture
def frame(shared_data):
    return lambda name: load_table(shared_data / name).frame


def test_plain_files_match_pandas(shared_data):
    for name in ("german_credit", "heloc", "hmeq", "longley", "taiwan_default", "wine"):
        path = shared_data / f"{name}.csv"
        table = load_table(path)
        expected = pd.read_csv(path, keep_default_na=False, na_values=[""])
        pd.testing.assert_frame_equal(table.frame, expected, check_dtype=False, rtol=1e-14, atol=0)
        assert table.notices == ()


@pytest.mark.parametrize(
    ("name", "twin"),
    [
        ("hmeq.sas7bdat", "hmeq.csv"),
        ("breast_cancer.parquet", "breast_cancer.csv"),
        ("taiwan_default_strict_ooxml.xlsx", "taiwan_default.csv"),
    ],
)
def test_twins_agree(frame, name, twin):
    expected = frame(twin)
    pd.testing.assert_frame_equal(frame(name).set_axis(expected.columns, axis=1), expected)


@pytest.mark.parametrize(
    ("name", "target", "rows", "event"),
    [
        ("bankloan.sav", "default", 850, 1),
        ("bankloan_zh.xls", "违约", 700, 1),
        ("bankloan_zh.xlsx", "违约", 850, "是"),
    ],
)
def test_bank_loans(frame, name, target, rows, event):
    values = frame(name)[target]
    assert (len(values), values.count(), (values == event).sum()) == (rows, 700, 183)


def test_sas_special_missing_values(shared_data, load):
    # No free library writes SAS files, so turn the first two loans into .A and .B.
    content = (shared_data / "hmeq.sas7bdat").read_bytes()
    for loan, letter in ((1100, "A"), (1300, "B")):
        tagged = bytes([0, 0, 0, 0, 0, ~ord(letter) & 255, 255, 255])
        content = content.replace(struct.pack("<d", loan), tagged, 1)
    table = load(content, "data.sas7bdat")
    assert table.special == {"LOAN": (-999_999_001, -999_999_002)}
    assert table.frame["LOAN"][:3].tolist() == [*table.special["LOAN"], 1500]
    assert table.frame["MORTDUE"].isna().sum() == 518


def test_text_as_exported(frame):
    assert frame("ames.csv")["Sale_Type"][0] == "WD"
    assert len(frame("bankloan_zh_gbk.csv")["违约"]) == 735
    assert frame("corporate_rating.csv")["Date"][0] == pd.Timestamp("2015-11-27")
    loans = frame("lendingclub_messy_text.csv")
    assert (len(loans), loans["revol_util"][0], loans["term"][0]) == (39_786, 0.837, "36 months")
    assert loans["emp_length"].nunique() == 11


def test_files_with_no_header(frame, shared_data):
    expected = pd.read_csv(shared_data / "german.data", sep=" ", header=None)
    assert frame("german.data").to_numpy().tolist() == expected.to_numpy().tolist()
    assert frame("crx.data").shape == (690, 16)
