"""How each column of a table is read, from its sample and one scan of its distinct cells."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from scoredesk.core.arrays import Floats
from scoredesk.core.errors import ScoreDeskError
from scoredesk.core.formula.tree import Type
from scoredesk.core.target import MOST_CLASSES
from scoredesk.data.profiles import MOST_LEVELS
from scoredesk.engines.engine import Stored
from scoredesk.engines.extent import Extent
from scoredesk.engines.readings import Reading, rule_of
from scoredesk.engines.table import Table
from scoredesk.exports.steps.dates import DateFormat, date_format
from scoredesk.io.new_rows.dates import DateReader
from scoredesk.io.tables import DataTable
from scoredesk.runtime.parallel import Progress


def first_readings(table: Table, cells: pa.Table, sample: DataTable) -> dict[str, Reading]:
    """As the `sample`, whose raw `cells` these are, was read. Nothing is listed yet."""

    def reading(name: str) -> Reading:
        column, schema = sample.frame[name], sample.schema[name]
        is_date = column.dtype.kind == "M"
        kind = Type.DATE if is_date else Type.NUMBER if schema.numbers else Type.TEXT
        found = Reading(table, name, kind, rule_of(column, schema))
        if not is_date or found.typed:
            return found
        return replace(found, dates=dates_in(name, cells[name], sample.options.day_first))

    return {name: reading(name) for name in table.headers}


def dates_in(name: str, cells: pa.ChunkedArray, day_first: bool | None) -> DateFormat:
    reader = DateReader(name, day_first, told=True)

    def days(texts: Sequence[str]) -> Floats:
        found = reader.from_arrow(pa.array(texts, pa.string())).astype("datetime64[D]")
        return np.where(np.isnat(found), np.nan, found.view(np.int64))

    return date_format(cells.unique().drop_null().cast(pa.string()).to_pylist(), days)


def worth_listing(reading: Reading, column: "pd.Series[Any]", extent: Extent) -> bool:
    """Any text but a key's; and numbers so few that they may be classes, or mark samples."""
    if reading.type is Type.DATE:
        return False
    if reading.typed:
        return column.head(1000).nunique() <= MOST_CLASSES and column.nunique() <= MOST_CLASSES
    if reading.type is Type.NUMBER:
        return True
    return extent.distinct(column) <= 2 * MOST_LEVELS


def with_cells(readings: Sequence[Reading], progress: Progress) -> dict[str, Reading]:
    """Each with its distinct cells."""
    found: dict[str, Reading] = {}
    while waiting := readings[len(found) :]:
        table = waiting[0].table
        batch, query = waiting[: table.engine.most_keys], table.query()
        answers = query.grouped([[one.listed(query)] for one in batch], ["COUNT(*)"], progress)
        for one, (cells, rows) in zip(batch, answers, strict=True):
            if one.type is Type.NUMBER and len(cells) > MOST_LEVELS:
                raise ScoreDeskError(
                    f"{one.name!r} has over {MOST_LEVELS:,} different cells that are no numbers."
                )
            counts = dict(zip(cells.to_pylist(), map(round, rows.to_pylist()), strict=True))
            counts.pop(None, None)
            found[one.name] = replace(one, cells=counts)
    return found


def not_sampled(readings: Mapping[str, Reading], cells: pa.Table) -> dict[str, list[Any]]:
    """In each column of a few values, those that the sample lacks."""
    found = {}
    for name, reading in readings.items():
        if not reading.cells or len(reading.cells) > 2 * MOST_CLASSES:
            continue
        if reading.typed or reading.table.stored[name] in (Stored.TEXT, Stored.TRUTH):
            kind = pa.float64() if reading.typed else pa.string()
            met = set(pc.unique(cells[name]).cast(kind, safe=False).to_pylist())
            if lacking := [cell for cell in reading.cells if cell not in met]:
                found[name] = lacking
    return found
