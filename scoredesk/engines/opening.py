"""Opening a table where it lies: how many rows it has, a sample of them, and how to read all."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import pandas as pd
import pyarrow as pa

from scoredesk.data.likely_groups import names_a_party
from scoredesk.data.profiles import is_named_as_id
from scoredesk.engines.engine import Stored
from scoredesk.engines.extent import Extent
from scoredesk.engines.listing import first_readings, not_sampled, with_cells, worth_listing
from scoredesk.engines.readings import Reading
from scoredesk.engines.table import Survey, Table
from scoredesk.io.tables import DataTable
from scoredesk.project.engine_table import EngineTable
from scoredesk.project.read_options import ReadOptions
from scoredesk.runtime.parallel import Progress

_HEAD_ROWS = 2000
# The sample has so many rows, or fewer of a wide table.
SAMPLE_ROWS, _SAMPLE_CELLS, _FEWEST_ROWS = 250_000, 25_000_000, 20_000
_KEYS_TO_TRY = (3, 8, 30)


@dataclass(frozen=True, eq=False)
class OpenTable:
    """`place` has all that was worked out. Where the `sample` is all, there are no `readings`.

    `texts` are the sample's columns of text, as the table holds them.
    """

    table: Table
    place: EngineTable
    survey: Survey
    sample: DataTable
    readings: dict[str, Reading]
    texts: dict[str, pa.Array]


def open_table(
    table: Table, place: EngineTable, options: ReadOptions, progress: Progress
) -> OpenTable:
    wanted = place.sample_rows or max(
        min(SAMPLE_ROWS, _SAMPLE_CELLS // len(table.headers)), _FEWEST_ROWS
    )
    keys, survey = surveyed(table, place.sample_by, progress)
    place = replace(place, sample_rows=wanted, sample_by=keys)
    cells = table.sample(keys, wanted, survey.rows, progress)
    sample = table.read(cells, options)
    if survey.rows <= wanted:
        return OpenTable(table, place, survey, sample, {}, _texts(table, cells))
    readings = first_readings(table, cells, sample)
    extent = Extent.of(sample.frame, keys, survey.rows)
    chosen = [
        one for name, one in readings.items() if worth_listing(one, sample.frame[name], extent)
    ]
    readings |= with_cells(chosen, progress)
    if lacking := not_sampled(readings, cells):
        # So that a rare value of the target, say, is asked about and not taken for a good.
        cells = pa.concat_tables(
            [cells, table.examples(lacking, progress)], promote_options="permissive"
        )
        sample = table.read(cells, options)
        readings = _read_again(readings, first_readings(table, cells, sample), progress)
    return OpenTable(table, place, survey, sample, readings, _texts(table, cells))


def _texts(table: Table, cells: pa.Table) -> dict[str, pa.Array]:
    names = (name for name, stored in table.stored.items() if stored is Stored.TEXT)
    return {name: cells[name].combine_chunks() for name in names}


def _read_again(
    before: dict[str, Reading], after: dict[str, Reading], progress: Progress
) -> dict[str, Reading]:
    """What was listed still holds, unless the further rows have changed how a column is read."""

    def parsing(one: Reading) -> object:
        schema = one.rule.schema
        return one.type, schema.decimal, schema.symbols, schema.either_mark

    changed = [one for name, one in after.items() if parsing(one) != parsing(before[name])]
    kept = {name: replace(one, cells=before[name].cells) for name, one in after.items()}
    return kept | with_cells(changed, progress)


def surveyed(
    table: Table, keys: Sequence[str], progress: Progress
) -> tuple[tuple[str, ...], Survey]:
    """The columns to draw the sample by: `keys`, or else the first that tell the rows apart."""

    def candidates() -> Iterator[tuple[str, ...]]:
        if keys and {*keys} <= table.headers.keys():
            yield tuple(keys)
        yield from dict.fromkeys(_likely_keys(table.head(_HEAD_ROWS, progress).to_pandas()))

    for tried in candidates():
        if (survey := table.survey(tried, progress)).even:
            return tried, survey
    return (), table.survey((), progress)


def _likely_keys(head: pd.DataFrame) -> Iterator[tuple[str, ...]]:
    """An account's number comes before a row's, so that its rows stay together."""
    ranked = [
        str(name) for name in head.nunique().sort_values(ascending=False, kind="stable").index
    ]
    named = [name for name in ranked if names_a_party(name) or is_named_as_id(name)]
    named.sort(key=lambda name: not names_a_party(name) or name.casefold() == "id")
    yield from ((name,) for name in named[:2])
    yield from (tuple(ranked[:most]) for most in _KEYS_TO_TRY)
