"""Timestamps in a time zone, read by pandas.

Arrow asks Windows for the zone's rules, and Windows Server before 2022 has no library to answer.
"""

from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from scoredesk.io.tables.cells import Arrow

# pandas cannot place the ends of the calendar, such as the 9999-12-31 that stands for no end.
_FIRST, _LAST = np.datetime64("1700-01-01", "s"), np.datetime64("9999-12-29", "s")
_TEXT = pa.string()


def wall_clock(cells: Arrow) -> Arrow:
    """Timestamps as a clock in their zone shows them. Any other cells stay as they are."""
    return _shifted(cells, _offsets(cells)) if _has_zone(cells) else cells


def written(cells: Arrow, kind: Any = _TEXT) -> Arrow:
    """Any plain cells as text, and a timestamp in a zone as 2024-01-31 09:30:00+0100."""
    if not _has_zone(cells):
        return cells.cast(kind)
    offsets = _offsets(cells)
    places, distinct = pd.factorize(offsets)
    ends = ["Z" if cells.type.tz == "UTC" else _written_offset(one) for one in distinct.tolist()]
    clock = _shifted(cells, offsets).cast(_TEXT)
    return pc.binary_join_element_wise(clock, pa.array(ends, _TEXT).take(places), "").cast(kind)


def _has_zone(cells: Arrow) -> bool:
    return pa.types.is_timestamp(cells.type) and bool(cells.type.tz)


def _offsets(cells: Arrow) -> Any:
    """The seconds by which each cell's clock is ahead of UTC."""
    ticks = np.asarray(cells.cast(pa.int64()).fill_null(0)).view(f"datetime64[{cells.type.unit}]")
    utc = ticks.astype("datetime64[s]").clip(_FIRST, _LAST)
    local = pd.DatetimeIndex(utc, tz="UTC").tz_convert(cells.type.tz).tz_localize(None)
    return (local.to_numpy() - utc).astype(np.int64)


def _shifted(cells: Arrow, offsets: Any) -> Arrow:
    return pc.add(cells.cast(pa.timestamp(cells.type.unit)), pa.array(offsets, pa.duration("s")))


def _written_offset(seconds: int) -> str:
    hours, minutes = divmod(abs(seconds) // 60, 60)
    return f"{'-' if seconds < 0 else '+'}{hours:02}{minutes:02}"
