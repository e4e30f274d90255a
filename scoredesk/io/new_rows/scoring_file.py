"""A file of rows to be scored, read in batches by a project's input schema."""

import codecs
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

import pandas as pd
import pyarrow as pa

from scoredesk.core.column_names import column_named
from scoredesk.core.errors import ScoreDeskError
from scoredesk.io.new_rows.batches import Batches, open_batches
from scoredesk.io.new_rows.by_schema import SchemaReader
from scoredesk.io.tables import value_labels
from scoredesk.io.tables.cells import Arrow, Labels, counted
from scoredesk.io.tables.layout import footer
from scoredesk.project.fitted_model import check_columns
from scoredesk.project.freshness import current_model
from scoredesk.project.read_options import ReadOptions
from scoredesk.project.state import ColumnType, Project


class NewRows:
    """A file's batches, each with the frame that the project's model reads in it.

    If `weighted`, the frame also has the project's weight column, where the file does.
    """

    def __init__(
        self,
        project: Project,
        data: Path | Batches,
        options: ReadOptions,
        *,
        weighted: bool = False,
    ) -> None:
        self.batches = batches = (
            data if isinstance(data, Batches) else _open(project, data, options)
        )
        names, found = batches.names, _columns(project, batches)
        check_columns(list(found.values()), names)
        self.notices = [
            f"Read the column {header!r} as {name!r}."
            for name, header in found.items()
            if header != name
        ]
        weight = project.weight
        extra = (weight,) if weighted and weight is not None and weight in names else ()
        found |= {name: name for name in extra}
        self._places = {name: names.index(header) for name, header in found.items()}
        self.schema_reader = SchemaReader(project, batches.options, extra)
        wanted = options.value_labels is not False
        labels = [batches.labels.get(header, {}) if wanted else {} for header in batches.headers]
        self._labels = {name: labels[at] for name, at in self._places.items()}
        self._shown: list[Labels] = [
            own if options.value_labels or _had_labels(project, name) else {}
            for name, own in zip(names, labels, strict=True)
        ]

    @property
    def types(self) -> list[Any]:
        """The types of the columns that `read` gives."""
        kinds = zip(self.batches.types, self._shown, strict=True)
        return [pa.string() if labels else kind for kind, labels in kinds]

    def frame(self, columns: list[Arrow]) -> pd.DataFrame:
        cells = {name: self._for_model(columns[at], at) for name, at in self._places.items()}
        frame = self.schema_reader.from_cells(cells, self._labels)
        return frame if self._places else pd.DataFrame(index=range(len(columns[0])))

    def _for_model(self, column: Arrow, place: int) -> Arrow:
        is_numerals = place in self.batches.numerals and column.type == pa.string()
        return column.cast(pa.float64()) if is_numerals else column

    def read(
        self, progress: Callable[[int, int], None]
    ) -> Iterator[tuple[list[Arrow], pd.DataFrame]]:
        """Raises at the end if the file plainly could not be read by the schema."""
        blank, last = 0, None
        for columns, share in self.batches.parts:
            frame = self.frame(columns)
            if len(self._places) > 1:
                blank += int(frame.isna().all(axis=1).sum())
            if self.batches.untyped and len(frame):
                last = footer(columns, len(frame) - 1)
            yield list(map(value_labels.applied, columns, self._shown)), frame
            progress(round(100 * share), 100)
        self.schema_reader.check()
        # Scoring keeps every row, also those that reading a table would skip.
        if blank:
            self.notices.append(
                f"Scored {counted(blank, 'row')} with none of the model's values, such as an empty "
                "row or a row of units, as all blanks."
            )
        if last is not None:
            self.notices.append(f"Scored the last row, {last!r}, though it may be no applicant.")


def _had_labels(project: Project, name: str) -> bool:
    if schema := project.data.schema.get(name):
        return bool(schema.labels)
    return name in project.variables and project.variables[name].type is not ColumnType.NUMBER


def _columns(project: Project, batches: Batches) -> dict[str, str]:
    """The file's name for each of the model's columns."""
    names = batches.names
    # A column that was another of the project's cannot stand in for one that is missing.
    new = [name for name in names if name not in project.variables]
    needed = current_model(project).raw_names
    return {name: name if name in names else column_named(name, new) for name in needed}


def _open(project: Project, path: Path, options: ReadOptions) -> Batches:
    """As the file itself suggests or, if that does not give the model's columns, as in training."""
    trained = project.data.options
    # A model of version 1 knows the cells of its own kind of file as that version read them.
    old = trained.version_1 and path.suffix == Path(project.data.path or "").suffix
    # Labels are applied later, cell by cell.
    options = replace(options, value_labels=False, version_1=old)
    remembered: dict[str, Any] = {
        option: getattr(trained, option)
        for option in ("separator", "header_row", "sheet")
        if getattr(options, option) is None
    }
    ways = [options, replace(options, **remembered)]
    if trained.sheet and "sheet" in remembered:
        ways.append(replace(ways[-1], sheet=None))
    results: list[Batches | ScoreDeskError] = []
    for way in dict.fromkeys(ways):
        try:
            batches = _in_known_encoding(path, way, trained)
        except ScoreDeskError as error:
            results.append(error)
            continue
        # Names made up for a file without a header fit however it was split.
        guessed = way is options and batches.options.header_row == 0
        if {*_columns(project, batches).values()} <= {*batches.names}:
            if not guessed or len(batches.names) >= len(project.variables) - 1:
                return batches
            results.insert(0, batches)
        else:
            results.append(batches)
    if isinstance(results[0], ScoreDeskError):
        raise results[0]
    return results[0]


def _in_known_encoding(path: Path, options: ReadOptions, trained: ReadOptions) -> Batches:
    """A few rows say too little about a legacy encoding, so the training file's is preferred."""
    batches = open_batches(path, options)
    found, known = batches.options.encoding, trained.encoding
    if options.encoding is None and found != known and _is_legacy(found) and _is_legacy(known):
        with suppress(ScoreDeskError):
            return open_batches(path, replace(options, encoding=known))
    return batches


def _is_legacy(encoding: str | None) -> bool:
    return not codecs.lookup(encoding or "utf-8").name.startswith(("utf", "ascii"))
