"""Scoring a table where it lies: into a file, or into a new table beside it."""

from collections.abc import Iterator
from contextlib import closing, suppress
from dataclasses import dataclass
from itertools import chain
from pathlib import Path

from scoredesk.core.errors import ScoreDeskError
from scoredesk.data.dataset import Dataset
from scoredesk.engines.addresses import server_at
from scoredesk.engines.engine import PARQUET, Server, Stored, TableName, watched
from scoredesk.engines.table import Table
from scoredesk.exports.formats import Extras, Request
from scoredesk.exports.outputs import possible_extras
from scoredesk.io.new_rows.batches import Batch, Batches
from scoredesk.io.new_rows.scoring_file import NewRows
from scoredesk.jobs.engine_tables import place_of, table_name
from scoredesk.jobs.export_code import checked_code
from scoredesk.jobs.open import open_data
from scoredesk.jobs.score import ScoredFile, check_output, score_file, score_rows
from scoredesk.model.scoring import ScoreColumns, Scorer
from scoredesk.project.fitted_model import check_columns
from scoredesk.project.freshness import current_model
from scoredesk.project.read_options import ReadOptions, ScoringOptions
from scoredesk.project.state import Project
from scoredesk.runtime.parallel import Progress, no_progress

# The export reads the table under this name, since its own may be any text.
_ROWS = "scoredesk_rows"


@dataclass(frozen=True)
class Destination:
    """A file, or else a table by its name as typed. Only one that may be `replaced` is."""

    file: Path | None
    table: str | None = None
    replaced: bool = False

    def __post_init__(self) -> None:
        if (self.file is None) == (self.table is None):
            raise ScoreDeskError("The scores go either to a file or into a table: name one.")
        if self.replaced and self.table is None:
            raise ScoreDeskError(
                "There is no table to replace: name one for the scores to go into."
            )


def score_table(
    project: Project,
    data: str,
    engine: str,
    to: Destination,
    extras: ScoreColumns,
    options: ReadOptions,
    dataset: Dataset | None = None,
    progress: Progress = no_progress,
) -> ScoredFile:
    """From the `data` and the `engine` as the user typed them."""
    place, path = place_of(data, engine)
    if to.file is not None and path is not None:
        return score_file(project, path, to.file, extras, options, progress)
    if to.file is not None:
        return score_into_file(
            project, place.address, place.table, to.file, extras, options, progress
        )
    if path is not None:
        raise ScoreDeskError("DuckDB keeps no tables here, so the scores must go to a file.")
    if options != type(options)():
        raise ScoreDeskError("Within a database, cells are read only as they were in training.")
    return score_into_table(
        project,
        place.address,
        place.table,
        table_name(to.table or ""),
        extras,
        replace=to.replaced,
        dataset=dataset,
        progress=progress,
    )


def score_into_file(
    project: Project,
    address: str,
    table: TableName,
    output: Path,
    extras: ScoreColumns,
    options: ReadOptions | None = None,
    progress: Progress = no_progress,
) -> ScoredFile:
    """Write a server's rows, a part at a time and in the order that they come, with their scores.

    Files that DuckDB counts need no engine to be scored: `score_file` streams them.
    """
    scorer, server = Scorer(project, extras), server_at(address)
    check_output(project, Path(table[-1]) if table[:-1] == (PARQUET,) else None, output)
    stored, source = server.columns(table, progress), server.source(table)
    total = server.fetch(f"SELECT COUNT(*) FROM {source}", progress)[0][0].as_py() or 1
    done = 0

    def waiting(*_: int) -> None:
        progress(min(round(100 * done / total), 100), 100)

    with closing(server.stream(f"SELECT * FROM {source}", waiting)) as stream:
        first = next(stream)

        def parts() -> Iterator[Batch]:
            nonlocal done
            for part in filter(len, chain([first], stream)):
                done += len(part)
                yield [column.combine_chunks() for column in part.columns], min(done / total, 1)

        numerals = frozenset(at for at, one in enumerate(stored.values()) if one is Stored.NUMBER)
        options = options or ScoringOptions()
        batches = Batches(list(stored), first.schema.types, options, parts(), numerals=numerals)
        return score_rows(scorer, NewRows(project, batches, options), output, progress)


def score_into_table(
    project: Project,
    address: str,
    table: TableName,
    into: TableName,
    extras: ScoreColumns,
    *,
    replace: bool = False,
    dataset: Dataset | None = None,
    progress: Progress = no_progress,
) -> ScoredFile:
    """Make the table `into`, of the rows with their scores, by the SQL export. No row moves.

    Raises `TableExists` unless told to `replace` it. The export is first checked as any is, and
    also on the project's own rows: those of `dataset`, or else any that can be had unasked.
    """
    server = server_at(address)
    source = Table.of(server, table, progress)
    check_columns(current_model(project).raw_names, list(source.headers))
    wanted = Extras(
        possible_extras(project).probability,
        extras.grade,
        extras.decision,
        extras.points,
        extras.reasons,
    )
    held = tuple(source.headers.values())
    request = Request(
        "sql", server.dialect, _ROWS, extras=wanted, columns=held, bin_names=extras.bins
    )
    if dataset is None and project.data.rows:
        with suppress(ScoreDeskError):  # the export's notice then says so
            dataset = open_data(project, progress)
    code = checked_code(project, dataset, request, progress)
    sql = f"WITH {_ROWS} AS (SELECT * FROM {server.source(table)})\n{code.text}"
    added = _columns_of(server, sql, progress)[len(held) :]
    own = project.data.engine
    spared = [table] if own is None or own.embedded else [table, own.table]
    rows = watched(server.creating(into, sql, replace, spared), progress)
    return ScoredFile(rows, tuple(added), code.notices)


def _columns_of(server: Server, sql: str, progress: Progress) -> list[str]:
    return list(server.fetch(f"SELECT * FROM ({sql}\n) AS t LIMIT 0", progress).column_names)
