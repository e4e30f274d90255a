"""A later file or frame, read in batches as scoring reads it, and the exclusions applied."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

import pandas as pd

from scoredesk.core.arrays import Bools
from scoredesk.core.column_names import column_named
from scoredesk.io.new_rows.by_schema import SchemaReader
from scoredesk.io.new_rows.dates import DateReader
from scoredesk.io.new_rows.scoring_file import NewRows
from scoredesk.io.tables.cells import Arrow
from scoredesk.jobs.new_population import NewPopulation
from scoredesk.project.fitted_model import check_columns
from scoredesk.project.freshness import current_model
from scoredesk.project.read_options import ReadOptions
from scoredesk.project.state import Project
from scoredesk.runtime.parallel import Progress, no_progress


@dataclass(frozen=True, eq=False)
class Batch:
    """`frame` has the model's variables and any weights. `cells` are the columns as given."""

    frame: pd.DataFrame
    cells: pd.DataFrame | dict[str, Arrow]

    def read(self, reader: SchemaReader) -> pd.DataFrame:
        if isinstance(self.cells, pd.DataFrame):
            return reader.from_frame(self.cells)
        return reader.from_cells({name: self.cells[name] for name in reader.needed})

    def dates(self, reader: DateReader) -> Any:
        read = reader.from_series if isinstance(self.cells, pd.DataFrame) else reader.from_arrow
        return read(self.cells[reader.name])

    def column(self, name: str) -> "pd.Series[Any]":
        column = self.cells[name]
        return column if isinstance(column, pd.Series) else pd.Series(column.to_pandas())


class LaterTable:
    """`names` are its columns, spelt as in the project where only case or spacing differs."""

    def __init__(
        self, project: Project, data: Path | pd.DataFrame, options: ReadOptions, name: str = ""
    ) -> None:
        self._project, self._again = project, partial(LaterTable, project, data, options)
        self._data: NewRows | pd.DataFrame
        if isinstance(data, Path):
            self._data = NewRows(project, data, options, weighted=True)
            self.name, self.options = data.name, self._data.batches.options
            self.names = as_in_project(project, self._data.batches.names)
            self._reader = self._data.schema_reader
        else:
            self.name, self.options = name or "New rows", options
            self.names = as_in_project(project, list(map(str, data.columns)))
            self._data = data.set_axis(self.names, axis=1)
            check_columns(current_model(project).raw_names, self.names)
            weight = tuple(name for name in self.names if name == project.weight)
            self._reader = SchemaReader(project, options, weight)
        self.population = NewPopulation(project, self.names, self.options)

    def batches(
        self, excluded: Mapping[str, float], progress: Progress = no_progress
    ) -> Iterator[tuple[Batch, Bools]]:
        """Each with its rows that belong to the population. `excluded` are `excluded_shares`."""
        if self.population.may_exclude:  # a file's batches can be read only once
            first_pass = self._again().read(progress)
            self.population.survey((batch.read for batch in first_pass), excluded)
        for batch in self.read(progress):
            yield batch, self.population.kept(batch.read, len(batch.frame))

    @property
    def decimal(self) -> str | None:
        """The decimal mark of the rows so far."""
        return self._reader.decimal

    def exclusion_notes(self) -> tuple[str, ...]:
        return self.population.notes()

    def repairs(self) -> list[str]:
        """Once all the rows are read: what had to be made of cells that were written otherwise."""
        if isinstance(self._data, pd.DataFrame):
            return self._reader.notices
        return [*self._data.batches.notices, *self._data.notices, *self._reader.notices]

    def read(self, progress: Progress) -> Iterator[Batch]:
        if isinstance(self._data, pd.DataFrame):
            frame = self._reader.from_frame(self._data)
            self._reader.check()
            yield Batch(frame, self._data)
            return
        for columns, frame in self._data.read(progress):
            yield Batch(frame, dict(zip(self.names, columns, strict=True)))


def as_in_project(project: Project, names: list[str]) -> list[str]:
    new = [name for name in names if name not in project.variables]
    wanted = [*current_model(project).raw_names, project.time, project.group]
    wanted += [project.target.column] if project.target else []
    spelt = {column_named(name, new): name for name in wanted if name and name not in names}
    return [spelt.get(name, name) for name in names]
