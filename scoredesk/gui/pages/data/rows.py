"""The data itself, in a table that scrolls and sorts a million rows."""

from collections.abc import Sequence
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from PySide6.QtWidgets import QAbstractItemView

from scoredesk.core.arrays import Ints
from scoredesk.gui.computed import Computed
from scoredesk.gui.session import Session
from scoredesk.gui.widgets.first_rows import cell_text
from scoredesk.gui.widgets.table import Field, TableView
from scoredesk.io.tables.own_copy import stored
from scoredesk.project.formulas import meanings
from scoredesk.project.state import ColumnType, Role

_ROWS_MEASURED = 5


class RowsTable(TableView):
    """Its items are row numbers, and sorting only permutes those, off the GUI thread."""

    def __init__(self, session: Session) -> None:
        super().__init__("Rows", sortable=True)
        self._session = session
        self._frame = session.dataset.frame
        self._arrays: dict[str, Any] = {}
        self._names: list[str] = []
        self._derived = Computed[pd.DataFrame](session.tasks, "derived rows", self._show_derived)
        # Qt would walk every row of a selected column each time that it paints the header.
        self.setSelectionMode(QAbstractItemView.SelectionMode.SingleSelection)
        self.setAlternatingRowColors(True)
        self._show(self._frame, range(len(self._frame)))

    def refresh(self) -> None:
        project, dataset = self._session.project, self._session.dataset
        if self._session.has_data and (project.derived or self._derived.inputs):
            self._derived.want(meanings(project), lambda _: dataset.table(project))
        self.viewport().update()

    def _show_derived(self) -> None:
        if self._derived.value is not None:
            self._show(self._derived.value, self.source.items)

    def _show(self, frame: pd.DataFrame, rows: Sequence[int]) -> None:
        self._frame, self._arrays = frame, {}
        known = self._session.project.variables
        self._names = [name for name in frame.columns.tolist() if name in known]
        digits = len(f"{len(frame):,}")
        number = Field("Row", lambda at: f"{at + 1:,}", digits, True, colour=lambda _: "muted")
        self.show_rows([number, *(self._field(name) for name in self._names)], rows)

    def show_column(self, name: str) -> None:
        if name not in self._names:
            return
        position = self.horizontalHeader().sectionPosition(self._names.index(name))
        self.horizontalScrollBar().setValue(position)

    def resort(self) -> None:
        header = self.horizontalHeader()
        section = header.sortIndicatorSection()
        descending = bool(header.sortIndicatorOrder().value)
        rows = range(len(self._frame))
        if not 1 <= section <= len(self._names):
            self._session.tasks.drop("sort")
            self.show_rows(self.source.fields, rows[::-1] if descending and not section else rows)
            return
        column = self._frame[self._names[section - 1]]
        self._session.tasks.start(
            "sort",
            "Sorting",
            lambda _: _sorted_rows(column, descending),
            self._show_sorted,
        )

    def _show_sorted(self, rows: Any) -> None:
        self.show_rows(self.source.fields, rows)

    def _field(self, name: str) -> Field:
        kind = self._session.project.variables[name].type
        width = 10
        if kind.has_levels:
            first = range(min(_ROWS_MEASURED, len(self._frame)))
            width = min(max((len(self._cell(name, at)) for at in first), default=0) + 2, 28)

        def colour(_: int) -> str | None:
            variable = self._session.project.variables.get(name)  # it may just have been removed
            role = Role.IGNORED if variable is None else variable.role
            return {Role.IGNORED: "muted", Role.TARGET: "accent"}.get(role)

        numeric = kind is ColumnType.NUMBER
        return Field(name, partial(self._cell, name), width, numeric, colour=colour)

    def _cell(self, name: str, at: int) -> str:
        if name not in self._arrays:
            self._arrays[name] = self._frame[name].array
        return cell_text(self._arrays[name][at])


def _sorted_rows(column: "pd.Series[Any]", descending: bool) -> Ints:
    """Blanks last either way. Arrow releases the GIL while it sorts."""
    cells = stored(column)
    # Numbers with words among them are stored in two parts.
    parts = cells.flatten() if pa.types.is_struct(cells.type) else [cells]
    table = pa.table({str(at): part for at, part in enumerate(parts)})
    direction = "descending" if descending else "ascending"
    order = pc.sort_indices(table, [(name, direction) for name in table.column_names])
    return np.asarray(order, dtype=np.int64)
