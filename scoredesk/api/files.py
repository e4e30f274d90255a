"""Scoring a data file, and measuring its stability, in bounded memory."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import count
from pathlib import Path
from typing import Any

import pandas as pd
import pyarrow as pa

from scoredesk.core.errors import ScoreDeskError
from scoredesk.core.freshness import current_model
from scoredesk.core.model import Model, check_columns
from scoredesk.core.project import Project
from scoredesk.core.read_options import ReadOptions
from scoredesk.core.stability import Stability
from scoredesk.storage.batches import open_batches
from scoredesk.storage.conforming import Conformer
from scoredesk.storage.tables.cells import Arrow, counted
from scoredesk.storage.tables.layout import footer
from scoredesk.storage.tables.table import column_named
from scoredesk.storage.writing import is_parquet, plain_types, write_parquet, write_text
from scoredesk.workflow.dataset import Dataset
from scoredesk.workflow.parallel import Progress, no_progress
from scoredesk.workflow.review import stability_against
from scoredesk.workflow.scoring import Extras, Scorer


@dataclass(frozen=True)
class ScoredFile:
    """How many rows were scored, the columns added, and what needs the analyst's attention."""

    rows: int
    columns: tuple[str, ...]
    notices: tuple[str, ...]


def conformer_for(model: Model, options: ReadOptions) -> Conformer:
    return Conformer({term.name: term.bins for term in model.terms}, options)


class _NewRows:
    """A file's batches, each with the frame that the project's model reads in it."""

    def __init__(self, project: Project, path: Path, options: ReadOptions) -> None:
        model, trained = current_model(project), project.data.options
        if options.value_labels is None:
            options = replace(options, value_labels=trained.value_labels)
        self.batches = open_batches(path, options)
        names, options = self.batches.names, self.batches.options
        # A column that was another of the project's cannot stand in for one that is missing.
        new = [name for name in names if name not in project.variables]
        found = {name: name if name in names else column_named(name, new) for name in model.names}
        check_columns(list(found.values()), names)
        self._places = {name: names.index(header) for name, header in found.items()}
        self.notices = [
            f"Read the column {header!r} as {name!r}."
            for name, header in found.items()
            if header != name
        ]
        # A few rows may not show their decimal mark; a file like the project's own shares its.
        if options.decimal is None and options.separator == trained.separator:
            options = replace(options, decimal=trained.decimal)
        self.conformer = conformer_for(model, options)

    def frame(self, columns: list[Arrow]) -> pd.DataFrame:
        frame = self.conformer.from_cells({name: columns[at] for name, at in self._places.items()})
        return frame if self._places else pd.DataFrame(index=range(len(columns[0])))

    def read(self, progress: Progress) -> Iterator[tuple[list[Arrow], pd.DataFrame]]:
        blank, last = 0, None
        for columns, share in self.batches.parts:
            frame = self.frame(columns)
            if len(self._places) > 1:
                blank += int(frame.isna().all(axis=1).sum())
            if self.batches.untyped and len(frame):
                last = footer(columns, len(frame) - 1)
            yield columns, frame
            progress(round(100 * share), 100)
        # Scoring keeps every row, also those that reading a table would skip.
        if blank:
            self.notices.append(
                f"Scored {counted(blank, 'row')} with none of the model's values, such as an empty "
                "row or a row of units, as all blanks."
            )
        if last is not None:
            self.notices.append(f"Scored the last row, {last!r}, though it may be no applicant.")


def score_file(
    project: Project,
    data: Path,
    output: Path,
    extras: Extras,
    options: ReadOptions,
    progress: Progress = no_progress,
) -> ScoredFile:
    """Write the rows of `data` to `output`, in order and unchanged, with their scores added."""
    scorer, parquet = Scorer(project, extras), is_parquet(output)
    for path, what in ((data, "file to score"), (project.data.path, "project's own data")):
        if path is not None and output.exists() and Path(path).exists() and output.samefile(path):
            raise ScoreDeskError(f"{output} is the {what}: choose another name for the output.")
    rows = _NewRows(project, data, options)
    batches = rows.batches
    added = scorer.columns(rows.frame([pa.array([], kind) for kind in batches.types]))
    names = {name: _unused(name, batches.names) for name in added}
    headers = [*batches.headers, *names.values()]
    parts = (
        [*columns, *map(_arrow, scorer.columns(frame).values())]
        for columns, frame in rows.read(progress)
    )
    if parquet:
        types = (
            plain_types(open_batches(data, batches.options)) if batches.untyped else batches.types
        )
        types = [*types, *(_arrow(column).type for column in added.values())]
        # Parquet readers refuse blank or repeated names, which only other formats can have.
        usable = len({"", *headers}) > len(headers)
        fields = zip(headers if usable else [*batches.names, *names.values()], types, strict=True)
        write_parquet(output, pa.schema(fields), parts)
    else:
        write_text(output, headers, parts, batches.options, lambda: rows.conformer.options.decimal)
    renamed = [
        f"The data already has a column {name!r}, so the new one is {new!r}."
        for name, new in names.items()
        if new != name
    ]
    notices = (*batches.notices, *rows.notices, *renamed, *rows.conformer.notices, *scorer.notices)
    return ScoredFile(scorer.rows, tuple(names.values()), notices)


def file_stability(
    project: Project,
    dataset: Dataset,
    data: Path,
    options: ReadOptions,
    progress: Progress = no_progress,
) -> Stability:
    """The PSI of the score and of each variable, between the training sample and a file."""
    frames = (frame for _, frame in _NewRows(project, data, options).read(progress))
    return stability_against(project, dataset, data.name, frames)


def _unused(name: str, taken: list[str]) -> str:
    choices = (f"{name}_{number}" if number > 1 else name for number in count(1))
    return next(choice for choice in choices if choice not in taken)


def _arrow(column: Any) -> Arrow:
    array = pa.array(column)
    return array.cast(pa.string()) if pa.types.is_dictionary(array.type) else array
