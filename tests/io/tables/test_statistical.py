"""The dates, orders and short floats of SAS, SPSS and Stata."""

import pandas as pd
import pyarrow as pa
import pyreadstat
import pytest

from scoredesk.io.tables import read_table
from scoredesk.io.tables.formats import read_cells
from scoredesk.project.read_options import ReadOptions

APRIL = pd.Timestamp("2020-04-01")
DAYS = (APRIL - pd.Timestamp("1960-01-01")).days
SECONDS = (APRIL - pd.Timestamp("1582-10-14")).days * 86_400
WRITERS = {"xpt": pyreadstat.write_xport, "sav": pyreadstat.write_sav, "dta": pyreadstat.write_dta}


@pytest.mark.parametrize(
    ("suffix", "form", "number"),
    [
        *(("xpt", form, DAYS) for form in ("MONYY7.", "YYMMN6.", "YYQ6.", "MMYYS7.", "DATE9.")),
        *(("sav", form, SECONDS) for form in ("MOYR8", "QYR8")),
        ("dta", "%tm", 60 * 12 + 3),
        ("dta", "%tmMon_CCYY", 60 * 12 + 3),
        ("dta", "%-tq", 60 * 4 + 1),
        ("dta", "%tw", 60 * 52 + 13),
        ("dta", "%tdDD/NN/CCYY", DAYS),
        ("dta", "%tcCCYY-NN-DD_HH:MM", DAYS * 86_400_000),
    ],
)
def test_date_formats(tmp_path, suffix, form, number):
    path = tmp_path / f"data.{suffix}"
    frame = pd.DataFrame({"x": [number, None], "n": [number, 1]})
    WRITERS[suffix](frame, path, variable_format={"x": form})
    assert read_table(path).to_dict("list") == {"x": [APRIL, pd.NaT], "n": [number, 1]}


@pytest.mark.parametrize("unit", ["tm", "tq", "th", "tw"])
def test_stata_periods_agree_with_pandas(tmp_path, unit):
    days = pd.DataFrame({"x": pd.date_range("1950-01-01", "2030-01-01", periods=200).normalize()})
    days.to_stata(path := tmp_path / "data.dta", convert_dates={"x": unit}, write_index=False)
    assert read_table(path)["x"].tolist() == pd.read_stata(path)["x"].tolist()


def test_a_stata_float_is_known_to_be_short(tmp_path):
    pd.DataFrame({"x": [0.7]}, dtype="float32").to_stata(tmp_path / "a.dta", write_index=False)
    assert read_cells(tmp_path / "a.dta", ReadOptions()).columns[0].type == pa.float32()


def test_spss_declares_which_labels_are_ordered(tmp_path):
    labels = {3: "high", 1: "low", 2: "medium", 9: "refused"}
    pyreadstat.write_sav(
        pd.DataFrame({"a": [3, 1, 9.0], "b": [3, 1, 2.0]}),
        tmp_path / "data.sav",
        variable_value_labels={"a": labels, "b": labels},
        variable_measure={"a": "ordinal", "b": "nominal"},
        missing_ranges={"a": [9]},
    )
    cells = read_cells(tmp_path / "data.sav", ReadOptions())
    assert (cells.orders, cells.special) == ({"a": ("low", "medium", "high")}, {"a": ("refused",)})
    codes = read_cells(tmp_path / "data.sav", ReadOptions(value_labels=False))
    assert (codes.labels, codes.orders) == ({"a": labels, "b": labels}, {})


@pytest.mark.parametrize(
    ("levels", "ordered"),
    [
        (["low", "medium", "high"], True),
        (["under 1 year", "1 to 5 years", "over 5 years"], True),
        (["high", "low", "medium"], False),  # as `encode` numbers them
        (["own", "rent", "mortgage", "other"], False),
        (["rent", "own"], False),
        (["branch 8", "branch 9", "branch 10"], False),
        (["small business", "car", "college", "large appliance"], False),
    ],
)
def test_stata_labels_are_ordered_only_if_they_are_a_scale(tmp_path, levels, ordered):
    labels = dict(enumerate(levels, 1))
    frame = pd.DataFrame({"x": list(labels)})
    pyreadstat.write_dta(frame, tmp_path / "data.dta", variable_value_labels={"x": labels})
    cells = read_cells(tmp_path / "data.dta", ReadOptions())
    assert cells.orders == ({"x": tuple(levels)} if ordered else {})


def test_categoricals_that_pandas_wrote_to_stata(tmp_path):
    tiers = ["bronze", "silver", "gold"]
    frame = pd.DataFrame(
        {
            "tier": pd.Categorical(tiers[::-1], tiers, ordered=True),
            "home": pd.Categorical(["own", "rent", "mortgage"]),
        }
    )
    frame.to_stata(tmp_path / "data.dta", write_index=False)
    with pytest.warns(UserWarning, match="labels"):
        found = read_table(tmp_path / "data.dta")
    assert found["tier"].equals(frame["tier"])
    assert found["home"].dtype == "str"
