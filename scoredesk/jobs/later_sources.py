"""Where later rows may lie, and the reader for each."""

from pathlib import Path
from typing import TypeAlias

import pandas as pd

from scoredesk.io.tables.limits import free_memory
from scoredesk.io.tables.suffixes import suits_duckdb
from scoredesk.jobs.baselines import OwnRows
from scoredesk.jobs.later_rows import LaterReader
from scoredesk.project.engine_table import DUCKDB
from scoredesk.project.monitoring import InEngine
from scoredesk.project.read_options import ReadOptions
from scoredesk.project.state import Project
from scoredesk.runtime.parallel import Progress

Later: TypeAlias = Path | pd.DataFrame | InEngine

# Once read and scored, rows take a few times what they do in a Parquet file.
_MOST_OF_MEMORY = 0.2


def later_source(data: str | Path, engine: str | None) -> Path | InEngine:
    """As the user names it. To name an address is to agree to it."""
    if engine is None:
        return Path(data).expanduser()
    # Imported here and below, so that monitoring a file loads none of the engines.
    from scoredesk.jobs.engine_tables import place_of

    place, path = place_of(data, engine)
    return InEngine(place, None if path is None else str(path))


def later_file(path: Path) -> Path | InEngine:
    """A folder, or a file whose rows might not fit in memory, is left to DuckDB."""
    large = path.is_file() and path.stat().st_size > _MOST_OF_MEMORY * free_memory()
    return later_source(path, DUCKDB if path.is_dir() or (large and suits_duckdb(path)) else None)


def reader_of(
    project: Project,
    data: Later,
    options: ReadOptions,
    own: OwnRows,
    progress: Progress,
    date: str | None = None,
    *,
    outcomes: bool = True,
) -> LaterReader:
    """Raises `NotAgreed`, before it connects, for an address that the user has not agreed to."""
    if not isinstance(data, InEngine):
        return LaterReader(project, data, options, own, date, outcomes=outcomes)
    from scoredesk.jobs.later_engine import reader_in_engine

    return reader_in_engine(project, data, options, own, progress, date, outcomes=outcomes)
