"""Timestamps in a time zone, against Python's own reading of them."""

from datetime import UTC, datetime, timedelta, timezone
from zoneinfo import ZoneInfo

import numpy as np
import pyarrow as pa
import pyarrow.parquet
import pytest

import scoredesk as sd
from scoredesk.io.tables.zones import wall_clock, written

ZONES = {name: ZoneInfo(name) for name in ("America/St_Johns", "Europe/London", "Asia/Kathmandu")}
ZONES["-03:30"] = timezone(-timedelta(hours=3.5))


@pytest.mark.parametrize("zone", ZONES)
@pytest.mark.parametrize("unit", ["s", "ms", "us", "ns"])
def test_any_moment_reads_as_in_python(zone, unit):
    # London's clocks went forward at the second of these.
    seconds = [1711846799, 1711846800, *np.random.default_rng(0).integers(-6e8, 4e9, 300).tolist()]
    moments = [datetime(1970, 1, 1, tzinfo=UTC) + timedelta(seconds=one) for one in seconds]
    local = [one.astimezone(ZONES[zone]) for one in moments]
    cells = pa.chunked_array([seconds, [None]], pa.int64()).cast(pa.timestamp("s", zone))
    cells = cells.cast(pa.timestamp(unit, zone))
    assert wall_clock(cells).to_pylist() == [*(one.replace(tzinfo=None) for one in local), None]
    fraction = {"s": "", "ms": ".000", "us": ".000000", "ns": ".000000000"}[unit]
    wanted = [f"{one:%Y-%m-%d %H:%M:%S}{fraction}{one:%z}"[: 24 + len(fraction)] for one in local]
    assert written(cells).to_pylist() == [*wanted, None]


def test_the_day_that_stands_for_no_end_and_no_rows():
    cells = pa.array([253402214400], pa.timestamp("s", "Asia/Tokyo"))
    assert written(cells).to_pylist() == ["9999-12-31 09:00:00+0900"]
    assert written(cells.cast(pa.timestamp("s", "UTC"))).to_pylist() == ["9999-12-31 00:00:00Z"]
    assert written(cells[:0]).to_pylist() == []


def test_a_file_gives_the_clock_as_a_date_and_the_offset_too_as_text(tmp_path):
    table = pa.table({"at": pa.array([0], pa.timestamp("ms", "America/New_York"))})
    pyarrow.parquet.write_table(table, path := tmp_path / "a.parquet")
    assert sd.read_table(path)["at"].tolist() == [datetime(1969, 12, 31, 19)]
    assert sd.read_table(path, text_columns=["at"])["at"][0] == "1969-12-31 19:00:00.000-0500"
