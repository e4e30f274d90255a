"""Scoring a data file in bounded memory."""

from dataclasses import dataclass
from itertools import count
from pathlib import Path
from typing import Any

import pyarrow as pa

from scoredesk.core.errors import ScoreDeskError
from scoredesk.io.new_rows.batches import open_batches
from scoredesk.io.new_rows.scoring_file import NewRows
from scoredesk.io.new_rows.writing import is_parquet, plain_types, write_parquet, write_text
from scoredesk.io.tables.cells import Arrow
from scoredesk.model.scoring import ScoreColumns, Scorer
from scoredesk.project.read_options import ReadOptions
from scoredesk.project.state import Project
from scoredesk.runtime.parallel import Progress, no_progress


@dataclass(frozen=True)
class ScoredFile:
    """How many rows were scored, the columns added, and what needs the analyst's attention."""

    rows: int
    columns: tuple[str, ...]
    notices: tuple[str, ...]


def score_file(
    project: Project,
    data: Path,
    output: Path,
    extras: ScoreColumns,
    options: ReadOptions,
    progress: Progress = no_progress,
) -> ScoredFile:
    """Write the rows of `data` to `output`, in order and unchanged, with their scores added."""
    scorer = Scorer(project, extras)
    check_output(project, data, output)
    rows = NewRows(project, data, options)
    retyped = rows.batches.untyped and is_parquet(output)
    types = plain_types(open_batches(data, rows.batches.options)) if retyped else None
    return score_rows(scorer, rows, output, progress, types)


def check_output(project: Project, data: Path | None, output: Path) -> None:
    is_parquet(output)
    for given, what in ((data, "file to score"), (project.data.path, "project's own data")):
        if given is None or not (path := Path(given)).exists():
            continue
        if output.exists() and output.samefile(path):
            raise ScoreDeskError(f"{output} is the {what}: choose another name for the output.")
        if path.is_dir() and path.resolve() in output.resolve().parents:
            folder = "folder to score" if given is data else what
            raise ScoreDeskError(f"{output} is in the {folder}: choose another place for it.")


def score_rows(
    scorer: Scorer, rows: NewRows, output: Path, progress: Progress, types: list[Any] | None = None
) -> ScoredFile:
    """`types` are for a Parquet file, where they are not the rows' own."""
    batches = rows.batches
    added = scorer.columns(rows.frame([pa.array([], kind) for kind in batches.types]))
    names = {name: _unused(name, batches.names) for name in added}
    headers = [*batches.headers, *names.values()]
    parts = (
        [*columns, *map(_arrow, scorer.columns(frame).values())]
        for columns, frame in rows.read(progress)
    )
    if is_parquet(output):
        types = [*(types or rows.types), *(_arrow(column).type for column in added.values())]
        # Parquet readers refuse blank or repeated names, which only other formats can have.
        usable = len({"", *headers}) > len(headers)
        fields = zip(headers if usable else [*batches.names, *names.values()], types, strict=True)
        write_parquet(output, pa.schema(fields), parts)
    else:
        write_text(output, headers, parts, batches.options, lambda: rows.schema_reader.decimal)
    renamed = [
        f"The data already has a column {name!r}, so the new one is {new!r}."
        for name, new in names.items()
        if new != name
    ]
    notices = (
        *batches.notices,
        *rows.notices,
        *renamed,
        *rows.schema_reader.notices,
        *scorer.notices,
    )
    return ScoredFile(scorer.rows, tuple(names.values()), notices)


def _unused(name: str, taken: list[str]) -> str:
    choices = (f"{name}_{number}" if number > 1 else name for number in count(1))
    return next(choice for choice in choices if choice not in taken)


def _arrow(column: Any) -> Arrow:
    array = pa.array(column)
    return array.cast(pa.string()) if pa.types.is_dictionary(array.type) else array
