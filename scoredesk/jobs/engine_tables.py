"""Starting a project on rows that stay where they lie, and finding those rows again."""

import csv
import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from scoredesk.core.address import SPARK, parse_address
from scoredesk.core.errors import ScoreDeskError
from scoredesk.core.samples import Split
from scoredesk.data.dataset import Dataset
from scoredesk.data.set_up import new_project
from scoredesk.engines.addresses import agree, server_at
from scoredesk.engines.dataset import EngineDataset
from scoredesk.engines.engine import PARQUET, Engine, TableName
from scoredesk.engines.opening import open_table
from scoredesk.engines.table import Table
from scoredesk.io.reject_table import read_rejects
from scoredesk.io.sources import describe
from scoredesk.io.tables import DataTable
from scoredesk.io.tables.columnar import parts_in
from scoredesk.io.tables.formats import naming_faults
from scoredesk.project.engine_table import DUCKDB, EngineTable
from scoredesk.project.read_options import ReadOptions
from scoredesk.project.state import DataSource, Project
from scoredesk.runtime.parallel import Progress, no_progress

PREVIEW_ROWS = 200


@dataclass(frozen=True, eq=False)
class EngineRows:
    """`notices` tell how the rows at hand were read."""

    source: DataSource
    dataset: Dataset
    notices: tuple[str, ...]


def place_of(
    data: str | Path, engine: str, sample_rows: int = 0, sample_by: Sequence[str] = ()
) -> tuple[EngineTable, Path | None]:
    """Where the user says that the rows lie. To name an address is to agree to it."""
    if engine.strip().casefold() == DUCKDB:
        return EngineTable(DUCKDB, (), sample_rows, tuple(sample_by)), Path(
            data
        ).expanduser().resolve()
    address = agree(engine)
    return EngineTable(address, table_at(address, str(data)), sample_rows, tuple(sample_by)), None


def table_at(address: str, typed: str) -> TableName:
    """For Spark, what has a slash or is a file or a folder here is taken for Parquet."""
    if not parse_address(address).is_spark or typed.startswith('"'):
        return table_name(typed)
    if re.match(r"\w+://[^/]*:[^/]*@|\w+://.*\?", typed):
        raise ScoreDeskError("Give a folder's credentials in Spark's settings, not in its address.")
    if address == SPARK and "://" not in typed and (path := Path(typed).expanduser()).exists():
        if path.is_dir():
            with naming_faults(path):
                parts_in(path)  # which refuses what only looks like a folder of Parquet
        return PARQUET, path.resolve().as_posix()
    return (PARQUET, typed) if "/" in typed else table_name(typed)


def table_name(typed: str) -> TableName:
    """The parts of `risk.loans`. A part that holds a dot is typed in double quotes."""
    if "://" in typed:
        raise ScoreDeskError("Give a table's name, such as risk.loans, and the address as engine.")
    parts = tuple(part.strip() for part in next(csv.reader([typed], delimiter="."), []))
    if not 0 < len(parts) <= 3 or not all(parts):
        raise ScoreDeskError(f"A table is named as loans or risk.loans, not {typed!r}.")
    return parts


def tables_at(address: str, progress: Progress = no_progress) -> list[TableName]:
    return server_at(address).tables(progress)


def preview(address: str, name: TableName, progress: Progress = no_progress) -> DataTable:
    """A table's first rows, read as all of them will be."""
    table = Table.of(server_at(address), name, progress)
    return table.read(table.head(PREVIEW_ROWS, progress), ReadOptions())


def engine_of(
    place: EngineTable, path: Path | None, options: ReadOptions, progress: Progress
) -> tuple[Engine, ReadOptions, tuple[str, ...]]:
    """With the options that text files were read by, and what there is to say of those."""
    if not place.embedded:
        return server_at(place.address, place.table), options, ()
    from scoredesk.engines.drivers.duckdb_files import DuckDbFiles

    assert path is not None
    files = DuckDbFiles(path, options, lambda share: progress(round(100 * share), 100))
    return files, files.options, files.notices


def open_rows(
    place: EngineTable, path: Path | None, options: ReadOptions, progress: Progress = no_progress
) -> EngineRows:
    """Raises `NotAgreed`, before it connects, for an address that the user has not agreed to."""
    engine, options, notices = engine_of(place, path, options, progress)
    opened = open_table(Table.of(engine, place.table, progress), place, options, progress)
    sample, rows = opened.sample, opened.survey.rows
    source = replace(describe(sample, path), engine=opened.place)
    if rows <= opened.place.sample_rows:
        return EngineRows(
            source,
            Dataset(sample.frame, read_rejects, texts=opened.texts),
            (*notices, *sample.notices),
        )
    source = replace(source, fingerprint=opened.survey.digest, rows=rows)
    repairs = (f"In the sample: {notice}" for notice in sample.notices)
    return EngineRows(
        source, EngineDataset(sample.frame, texts=opened.texts, opened=opened), (*notices, *repairs)
    )


def start_on_rows(rows: EngineRows, progress: Progress = no_progress) -> Project:
    """A project with default roles, which the sample decides."""
    project = new_project(rows.dataset.frame, rows.source, None, progress)
    split = rows.source.drawable(project.split)
    return replace(
        project, split=Split(test=0.0) if rows.source.sampled and not split.hash_by else split
    )
