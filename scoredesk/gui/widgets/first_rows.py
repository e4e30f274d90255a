"""A look at a table's first rows, and how any cell of data is written."""

from functools import partial
from typing import Any

import pandas as pd
from PySide6.QtWidgets import QAbstractItemView

from scoredesk.core.values import level_name
from scoredesk.gui.widgets.table import Field, TableView

ROWS_SHOWN = 200


def cell_text(value: Any) -> str:
    if isinstance(value, float):
        value = float(f"{value:.15g}")  # as a spreadsheet shows it: 17.3, not 17.299999999999997
    return "" if pd.isna(value) is True else level_name(value)[:500]


class FirstRows(TableView):
    def __init__(self) -> None:
        super().__init__("First rows")
        self.setSelectionMode(QAbstractItemView.SelectionMode.SingleSelection)
        self.setAlternatingRowColors(True)

    def show_table(self, frame: pd.DataFrame) -> None:
        def cell(column: int, row: int) -> str:
            return cell_text(frame.iat[row, column])

        fields = [
            Field(str(name), partial(cell, at), 12, kind.kind in "iuf")
            for at, (name, kind) in enumerate(frame.dtypes.items())
        ]
        self.show_rows(fields, range(min(len(frame), ROWS_SHOWN)))
