"""Parquet and Feather as Spark, R and pandas write them."""

import datetime

import pandas as pd
import pyarrow as pa
import pyarrow.feather
import pyarrow.parquet
import pytest

from scoredesk.core.errors import ScoreDeskError
from scoredesk.io.new_rows.batches import open_batches
from scoredesk.io.tables import read_table
from scoredesk.project.read_options import ReadOptions

WRITERS = {".parquet": pd.DataFrame.to_parquet, ".feather": pd.DataFrame.to_feather}
LOANS = pd.DataFrame({"n": range(24), "home": ["rent", "own"] * 12})


@pytest.fixture(params=WRITERS)
def saved(request, tmp_path):
    def save(**columns):
        WRITERS[request.param](pd.DataFrame(columns), path := tmp_path / f"data{request.param}")
        return path

    return save


def test_text_as_bytes(saved):
    path = saved(home=[b"rent", "Eigentümer".encode(), None], age=[b"31", b"45", b"7"])
    assert read_table(path).fillna("").to_dict("list") == {
        "home": ["rent", "Eigentümer", ""],
        "age": [31, 45, 7],
    }
    columns, _ = next(open_batches(path, ReadOptions()).parts)
    assert columns[0].to_pylist() == ["rent", "Eigentümer", None]
    assert read_table(saved(x=[b"caf\xe9"]), encoding="cp1252")["x"][0] == "café"


def test_binary_keys_are_passed_on_untouched(saved):
    columns, _ = next(open_batches(saved(key=[b"\x01\xff\x07"]), ReadOptions()).parts)
    assert columns[0].to_pylist() == [b"\x01\xff\x07"]


@pytest.mark.parametrize("unit", ["D", "M", "Q", "Q-MAR", "Y"])
def test_a_period_is_its_first_day(saved, unit):
    periods = pd.PeriodIndex(["2020-01-01", None, "2023-04-01"], freq=unit)
    assert read_table(saved(when=periods))["when"].tolist() == periods.start_time.tolist()


def test_a_period_before_pandas_has_registered_its_type(tmp_path):
    about = {"ARROW:extension:name": "pandas.period", "ARROW:extension:metadata": '{"freq": "M"}'}
    table = pa.table([[600]], schema=pa.schema([pa.field("when", pa.int64(), metadata=about)]))
    pa.parquet.write_table(table, tmp_path / "data.parquet")
    assert read_table(tmp_path / "data.parquet")["when"][0] == pd.Timestamp("2020-01-01")


def test_int96_far_in_the_future(tmp_path):
    days = [datetime.datetime(9999, 12, 31), datetime.datetime(2020, 5, 1, 9, 30)]
    path = tmp_path / "data.parquet"
    table = pa.table({"end": days})
    pa.parquet.write_table(table, path, use_deprecated_int96_timestamps=True, store_schema=False)
    assert read_table(path)["end"].tolist() == days


@pytest.mark.filterwarnings("ignore:Feather V1")
def test_the_first_feather(tmp_path):
    pa.feather.write_feather(LOANS, tmp_path / "data.feather", version=1)
    pd.testing.assert_frame_equal(read_table(tmp_path / "data.feather"), LOANS)


def test_an_ordered_dictionary_keeps_its_order(saved):
    levels = ["low", "medium", "unused", "high"]
    path = saved(
        risk=pd.Categorical(["high", "low", "medium"], levels, ordered=True),
        home=pd.Categorical(["rent", "own", "rent"], ["rent", "own"]),
    )
    risk, home = (column for _, column in read_table(path).items())
    assert (risk.cat.ordered, risk.cat.categories.tolist()) == (True, levels)
    assert (risk.tolist(), home.dtype) == (["high", "low", "medium"], "str")


def test_a_folder_of_parts(tmp_path):
    for at in range(12):
        LOANS[2 * at : 2 * at + 2].to_parquet(tmp_path / f"part.{at}.parquet")
    (tmp_path / "_SUCCESS").touch()
    (tmp_path / ".part.0.parquet.crc").write_text("check")
    pd.testing.assert_frame_equal(read_table(tmp_path), LOANS)


def test_folders_named_by_a_column(tmp_path):
    loans = LOANS.assign(home=["to rent", "own", None] * 8, year=[2023, 2024] * 12)
    loans.to_parquet(tmp_path / "loans", partition_cols=["home", "year"])
    found = read_table(tmp_path / "loans").sort_values("n", ignore_index=True)
    pd.testing.assert_frame_equal(found, loans)


def test_parts_whose_types_differ(tmp_path):
    for name, values in {"a": [1], "b": [None], "c": [2.5]}.items():
        pa.parquet.write_table(pa.table({"x": values}), tmp_path / f"{name}.parquet")
    assert read_table(tmp_path)["x"].fillna(0).tolist() == [1, 0, 2.5]


def test_folders_that_are_not_one_table(tmp_path):
    LOANS.to_parquet(tmp_path / "a.parquet")
    LOANS.assign(bad=1).to_parquet(tmp_path / "b.parquet")
    with pytest.raises(
        ScoreDeskError, match=r"only one of 'a\.parquet' and 'b\.parquet' has 'bad'"
    ):
        read_table(tmp_path)
    (tmp_path / "c.csv").write_text("a,b\n")
    with pytest.raises(ScoreDeskError, match=r"'c\.csv' in it is not Parquet"):
        read_table(tmp_path)
    (tmp_path / "_delta_log").mkdir()
    with pytest.raises(ScoreDeskError, match="Delta table"):
        read_table(tmp_path)
