"""Leaving out the new rows that a project's exclusions would, before they are compared with it."""

from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from scoredesk.core.arrays import Bools
from scoredesk.core.bins import Bins
from scoredesk.core.errors import listed
from scoredesk.data.exclusions import columns_read
from scoredesk.io.new_rows.by_schema import SchemaReader
from scoredesk.io.tables.cells import Arrow, counted
from scoredesk.project.read_options import ReadOptions
from scoredesk.project.settings import sampling_of
from scoredesk.project.state import ColumnType, Project, Variable

# No formula can name this, so it is none of the project's columns.
_FLAG = "\0excluded {}"


class NewPopulation:
    """For rows with the columns `names`, which are read as the project's own were.

    An exclusion of a period or of an outcome only bounded the development data, and would take
    out every recent applicant. So those are not applied.
    """

    def __init__(self, project: Project, names: Sequence[str], options: ReadOptions) -> None:
        self._names, self._left_out = list(names), 0
        self._bounds: list[str] = []
        self._lacking: list[str] = []
        flags = {}
        for at, exclusion in enumerate(project.exclusions):
            read = set(columns_read(project, exclusion))
            if read == {project.time} or read.intersection(sampling_of(project).outcome_columns):
                self._bounds.append(exclusion.name)
            elif not read.issubset(names):
                self._lacking.append(exclusion.name)
            else:
                flags[_FLAG.format(at)] = Variable(ColumnType.NUMBER, formula=exclusion.condition)
        flagged = replace(project.with_variables(flags), model=None)
        bins = dict.fromkeys(flags, Bins())
        self._reader = SchemaReader(flagged, options, bins=bins) if flags else None

    def kept(self, read: Callable[[SchemaReader], pd.DataFrame], rows: int) -> Bools:
        """Of so many `rows`, whose cells `read` hands to a reader."""
        return np.ones(rows, np.bool_) if self._reader is None else self._kept(read(self._reader))

    def of_frame(self, rows: pd.DataFrame, given: pd.DataFrame) -> pd.DataFrame:
        """Those of the `rows` that are kept. They were read from the frame that was `given`."""
        return rows if self._reader is None else rows[self._kept(self._reader.from_frame(given))]

    def of_cells(self, rows: pd.DataFrame, columns: Sequence[Arrow]) -> pd.DataFrame:
        if self._reader is None:
            return rows
        cells = {name: columns[self._names.index(name)] for name in self._reader.needed}
        return rows[self._kept(self._reader.from_cells(cells))]

    def notes(self) -> tuple[str, ...]:
        """Once all the rows are read. Raises if a column could not be."""
        said = []
        if self._reader is not None:
            self._reader.check()
            said.append(f"The project's exclusions leave out {counted(self._left_out, 'new row')}.")
        if self._bounds:
            said.append(f"Not applied, being of a period or an outcome: {listed(self._bounds)}.")
        if self._lacking:
            said.append(f"Not applied, for want of their columns: {listed(self._lacking)}.")
        return tuple(said)

    def _kept(self, flags: pd.DataFrame) -> Bools:
        excluded = (flags == 1).any(axis=1).to_numpy()
        self._left_out += int(excluded.sum())
        return np.logical_not(excluded)
