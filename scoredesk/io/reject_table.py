"""A table of rejects: known by its cells as they are written, and read by a project's schema."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from scoredesk.core.bins import Bins
from scoredesk.core.column_names import column_named
from scoredesk.core.errors import ScoreDeskError, listed
from scoredesk.core.values import as_values, holds_numbers
from scoredesk.data.rejects import with_every_column
from scoredesk.io.new_rows.batches import open_batches
from scoredesk.io.new_rows.by_schema import SchemaReader
from scoredesk.io.sources import fingerprint, write_frame
from scoredesk.io.tables import dates, load_table, zones
from scoredesk.io.tables.cells import Arrow, Labels, decoded
from scoredesk.io.tables.columns import distinct_cells
from scoredesk.io.tables.layout import footer
from scoredesk.io.tables.own_copy import stored, unpacked
from scoredesk.project.candidates import with_reject_sources
from scoredesk.project.fitted_model import Model
from scoredesk.project.read_options import ReadOptions, ScoringOptions
from scoredesk.project.rejects import HeldRejects, RejectSource
from scoredesk.project.state import Project

_AGAIN = "Infer the rejects again, or remove the inference."


@dataclass(frozen=True, eq=False)
class RejectTable:
    """Each column's cells, under the name that the table gives it."""

    cells: Mapping[str, Arrow]
    options: ScoringOptions
    labels: Mapping[str, Labels] = field(default_factory=dict)

    @classmethod
    def of_frame(cls, frame: pd.DataFrame, options: ReadOptions) -> "RejectTable":
        cells = {str(name): unpacked(stored(column)) for name, column in frame.items()}
        return cls(cells, ScoringOptions.of(options))

    @classmethod
    def of_file(cls, path: Path, options: ReadOptions) -> "RejectTable":
        batches = open_batches(path, replace(options, value_labels=False))
        parts = [columns for columns, _ in batches.parts]
        if not parts:
            raise ScoreDeskError(f"{path.name} has no rows.")
        columns = [unpacked(_whole(list(pieces))) for pieces in zip(*parts, strict=True)]
        filled = (pc.not_equal(_as_text(one), "") for one in columns)
        applicants = np.any([np.asarray(cells) for cells in filled], axis=0)
        if batches.untyped and applicants.any():
            last = int(np.flatnonzero(applicants)[-1])
            applicants[last] = footer(columns, last) is None
        names = batches.names
        return cls(
            {name: one.filter(applicants) for name, one in zip(names, columns, strict=True)},
            ScoringOptions.of(replace(batches.options, value_labels=options.value_labels)),
            {n: batches.labels.get(h, {}) for n, h in zip(names, batches.headers, strict=True)},
        )

    @cached_property
    def fingerprint(self) -> str:
        text = {name: _as_text(cells).to_pandas() for name, cells in self.cells.items()}
        return fingerprint(pd.DataFrame(text))

    def read(self, project: Project, frame: pd.DataFrame) -> tuple[pd.DataFrame, list[str]]:
        """With the columns of the project's `frame`, and notices of what had to be repaired."""
        headers = self._headers(project, list(frame.columns))
        if not headers:
            raise ScoreDeskError(
                f"The rejects have none of the project's columns, but {listed(self.cells, 4)}."
            )
        dated = [name for name in headers if frame[name].dtype.kind == "M"]
        bins = {name: _contents(frame[name]) for name in headers if name not in dated}
        read, notices = self._by_schema(replace(project, model=None), bins)
        found = {name: self._dates(project, name, headers[name], frame[name]) for name in dated}
        return with_every_column(pd.concat([read, pd.DataFrame(found)], axis=1), frame), notices

    def check_units(self, project: Project, model: Model) -> None:
        """Raise if one of a model's variables is plainly in another unit than the accepts'."""
        present = self._headers(project, model.names)
        bins = {term.name: term.bins for term in model.terms if term.name in present}
        self._by_schema(replace(project, model=model), bins)

    def _headers(self, project: Project, names: list[str]) -> dict[str, str]:
        new = [name for name in self.cells if name not in project.variables]
        found = {name: name if name in self.cells else column_named(name, new) for name in names}
        return {name: header for name, header in found.items() if header in self.cells}

    def _by_schema(self, project: Project, bins: dict[str, Bins]) -> tuple[pd.DataFrame, list[str]]:
        reader, headers = (
            SchemaReader(project, self.options, bins=bins),
            self._headers(project, [*bins]),
        )
        labels = {} if self.options.value_labels is False else self.labels
        read = reader.from_cells(
            {name: self.cells[header] for name, header in headers.items()},
            {name: labels.get(header, {}) for name, header in headers.items()},
        )
        reader.check()
        return read, reader.notices

    def _dates(
        self, project: Project, name: str, header: str, like: "pd.Series[Any]"
    ) -> "pd.Series[Any]":
        cells = decoded(self.cells[header])
        if pa.types.is_temporal(cells.type):
            stamps = pd.to_datetime(cells.to_pandas()).dt.tz_localize(None)
        else:
            text, places = distinct_cells(_as_text(cells))
            own = self.options.day_first
            reading = dates.read_dates(
                name, text, project.data.options.day_first if own is None else own
            )
            if reading.doubt:
                raise reading.doubt
            numbers = pa.array(pd.to_numeric(text.to_pandas(), errors="coerce").astype(float))
            read = pc.coalesce(reading.values, dates.from_numbers(numbers))
            stamps = read.take(places).to_pandas()
        return pd.Series(stamps).dt.tz_localize(like.dt.tz)


def describe_rejects(
    rejects: Path | pd.DataFrame, options: ReadOptions
) -> tuple[RejectSource, RejectTable]:
    if isinstance(rejects, pd.DataFrame):
        table = RejectTable.of_frame(rejects, options)
        return HeldRejects(None, table.fingerprint, table.options, frame=rejects), table
    table = RejectTable.of_file(rejects, options)
    return RejectSource(str(rejects.resolve()), table.fingerprint, table.options), table


def reopen_rejects(source: RejectSource) -> RejectTable:
    """Raises unless they are as they were when their outcomes were inferred."""
    if isinstance(source, HeldRejects):
        return RejectTable.of_frame(source.frame, source.options)
    if source.path is None:
        raise ScoreDeskError(f"The table of rejects was never saved. {_AGAIN}")
    if not Path(source.path).exists():
        raise ScoreDeskError(f"The rejects are no longer at {source.path}. {_AGAIN}")
    table = RejectTable.of_file(Path(source.path), source.options)
    if table.fingerprint != source.fingerprint:
        raise ScoreDeskError(f"{source.path} has changed since its rejects were inferred. {_AGAIN}")
    return table


def read_rejects(project: Project, frame: pd.DataFrame) -> pd.DataFrame:
    """The `RejectReader` of a `Dataset`."""
    assert project.rejects is not None
    return reopen_rejects(project.rejects).read(project, frame)[0]


def with_rejects_beside(project: Project, path: Path) -> Project:
    """Write rejects that have no file beside the project at `path`, and point it at them."""

    def written(source: RejectSource) -> RejectSource:
        if not isinstance(source, HeldRejects):
            return source
        file = path.resolve().with_name(f"{path.stem}.rejects-{source.fingerprint[-8:]}.parquet")
        if not file.exists():
            write_frame(source.frame, file)
        return source.at(str(file))

    return with_reject_sources(project, written)


def with_rejects_held(project: Project, folder: Path) -> Project:
    """Take up again the rejects that were written in a folder that will not last."""

    def held(source: RejectSource) -> RejectSource:
        if source.path is None or Path(source.path).parent != folder.resolve():
            return source
        frame = load_table(Path(source.path)).frame
        return HeldRejects(None, source.fingerprint, source.options, frame=frame)

    return with_reject_sources(project, held)


def _contents(column: "pd.Series[Any]") -> Bins:
    """One bin of all that a column holds, so that rejects are read alike however it is binned."""
    values = as_values(column, numeric=holds_numbers(column), words=True)
    if values.levels is None:
        # A cut between 0 and 1 lets true and false stand for them.
        flag = np.isin(values.numbers[~np.isnan(values.numbers)], (0, 1)).all()
        words = values.words.levels if values.words else None
        return Bins((1.0,) if flag else (), special=words or ())
    return Bins(groups=(values.levels,) if values.levels else ())


def _whole(pieces: list[Arrow]) -> Arrow:
    chunks = [decoded(piece) for piece in pieces]
    flat = [one.combine_chunks() if isinstance(one, pa.ChunkedArray) else one for one in chunks]
    return pa.concat_arrays(flat)


def _as_text(cells: Arrow) -> Arrow:
    cells = decoded(cells)
    if pa.types.is_timestamp(cells.type):  # Parquet keeps no seconds as such
        cells = cells.cast(pa.timestamp("us", cells.type.tz), safe=False)
    if pa.types.is_nested(cells.type):
        cells = pa.array([None if cell is None else str(cell) for cell in cells.to_pylist()])
    return pc.utf8_trim_whitespace(zones.written(cells)).fill_null("")
