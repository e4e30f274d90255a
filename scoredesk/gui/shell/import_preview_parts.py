"""The import preview's form and tables."""

from collections.abc import Callable, Collection
from functools import partial
from pathlib import Path
from typing import Any

import pandas as pd
from PySide6.QtWidgets import QWidget

from scoredesk.gui.pages.data.cells import ChoosingTable
from scoredesk.gui.widgets.fields import Choice, Number
from scoredesk.gui.widgets.first_rows import ROWS_SHOWN, cell_text
from scoredesk.gui.widgets.layout import ElidedLabel, form
from scoredesk.gui.widgets.table import Field, Index
from scoredesk.io import tables
from scoredesk.project.read_options import EXPLANATIONS, TYPE_OPTIONS, ReadOptions

_COLUMNS_SAMPLED = 200
_ENCODINGS = {
    "utf-8": "UTF-8",
    "utf-16": "UTF-16",
    "gb18030": "Chinese, GBK",
    "cp950": "Chinese, Big5",
    "cp932": "Japanese",
    "cp949": "Korean",
    "cp1252": "Western European",
    "cp1250": "Central European",
    "cp1251": "Cyrillic",
    "cp1253": "Greek",
    "cp1254": "Turkish",
    "cp1255": "Hebrew",
    "cp1256": "Arabic",
    "cp1257": "Baltic",
    "cp1258": "Vietnamese",
    "cp874": "Thai",
}
_CHOICES: dict[str, dict[Any, str]] = {
    "sheet": {},
    "encoding": _ENCODINGS,
    "separator": {",": "Comma", ";": "Semicolon", "\t": "Tab", "|": "Pipe", " ": "Space"},
    "decimal": {".": "Point: 1,250.75", ",": "Comma: 1.250,75"},
    "day_first": {True: "Day first", False: "Month first"},
    "value_labels": {True: "Labels", False: "Codes"},
}
_TITLES = {
    "sheet": "Sheet",
    "encoding": "Encoding",
    "separator": "Separator",
    "header_row": "Header row",
    "decimal": "Decimal mark",
    "day_first": "Dates",
    "value_labels": "Values",
}
_TYPES = dict(zip((None, *TYPE_OPTIONS), ("Automatic", "Text", "Number", "Date"), strict=True))
_HELD = {"M": "date", "b": "true or false", "i": "number", "u": "number", "f": "number"}


class OptionsForm(QWidget):
    """A field for each option that the file's format has, showing what was worked out."""

    def __init__(self, origin: Path | bytes, changed: Callable[[str, object], object]) -> None:
        super().__init__()
        self.choices = {
            option: Choice({}, partial(changed, option), EXPLANATIONS[option])
            for option in _CHOICES
        }

        def header_changed() -> None:
            number = self.header_row.number
            changed("header_row", None if number is None else int(number))

        tip = EXPLANATIONS["header_row"]
        self.header_row = Number(0, 100_000, header_changed, tip, default="Automatic")
        self._fields: dict[str, QWidget] = {**self.choices, "header_row": self.header_row}
        self._form = form({title: self._fields[option] for option, title in _TITLES.items()})
        self.sample = ElidedLabel("muted")
        self.sample.setToolTip(
            "Some of the text in this encoding. If it is garbled, choose another."
        )
        self._form.insertRow(list(_TITLES).index("encoding") + 1, "Sample", self.sample)
        self._form.setContentsMargins(0, 0, 0, 0)
        self.setLayout(self._form)
        self._sheets: tuple[str, ...] = ()
        self._suffixes = set() if isinstance(origin, bytes) else set(origin.name.lower().split("."))
        self._usable = {"encoding", "separator", "header_row", "decimal", "day_first"}

    def show_options(
        self, chosen: ReadOptions, table: tables.DataTable | None, in_doubt: Collection[str]
    ) -> None:
        """Without a table, the fields stay that the last one had."""
        found = table.options if table else ReadOptions()
        if table is not None:
            self._sheets = table.sheets
            labelled = not self._suffixes.isdisjoint({"sav", "zsav", "dta"})
            statistical = labelled or not self._suffixes.isdisjoint({"sas7bdat", "xpt"})
            usable = {
                "sheet": len(table.sheets) > 1,
                "encoding": found.encoding or statistical,
                "separator": found.separator,
                "header_row": found.header_row is not None,
                "value_labels": labelled,
            }
            self._usable = {option for option in _TITLES if usable.get(option, True)}
        for option, field in self._fields.items():
            self._form.setRowVisible(field, option in self._usable)
        sample = _beyond_ascii(table.frame) if table and found.encoding else []
        self.sample.setText(", ".join(sample))
        self._form.setRowVisible(self.sample, bool(sample))
        for option, choice in self.choices.items():
            captions = _CHOICES[option] or {name: name for name in self._sheets}
            value, worked_out = getattr(chosen, option), getattr(found, option)
            automatic = "Choose…" if option in in_doubt else "Automatic"
            if value is None and worked_out is not None and option not in in_doubt:
                automatic = f"{captions.get(worked_out, worked_out)} (found)"
            unlisted = {} if value is None or value in captions else {value: str(value)}
            choice.offer({None: automatic, **captions, **unlisted})
            choice.show_value(value)
        settled = found.header_row is not None and "header_row" not in in_doubt
        self.header_row.setSpecialValueText(
            f"{found.header_row} (found)" if settled else "Automatic"
        )
        self.header_row.usual = found.header_row or 0
        self.header_row.show_value(chosen.header_row)


def _beyond_ascii(frame: pd.DataFrame) -> list[str]:
    """The first few names and cells that a wrong encoding would garble."""
    head = frame.iloc[:ROWS_SHOWN, :_COLUMNS_SAMPLED].select_dtypes(exclude="number")
    texts = dict.fromkeys(map(str, [*frame.columns, *head.to_numpy().ravel()]))
    return [text for text in texts if not text.isascii()][:4]


class TypesTable(ChoosingTable):
    """Its items are column names. `retype` gets some, and one of `TYPE_OPTIONS` or None."""

    def __init__(self, retype: Callable[[list[str], str | None], object]) -> None:
        super().__init__("Columns")
        self._retype = retype
        self._chosen: dict[str, str] = {}

    def show_table(self, frame: pd.DataFrame, options: ReadOptions) -> None:
        self._chosen = {name: kind for kind in TYPE_OPTIONS for name in getattr(options, kind)}
        head = frame.head(ROWS_SHOWN)

        def first_values(name: str) -> str:
            return ", ".join(map(cell_text, head[name].dropna().drop_duplicates().head(8)))

        fields = [
            Field("Column", str, 27),
            Field(
                "Read as",
                lambda name: f"{_HELD.get(head[name].dtype.kind, 'text')} ▾",
                14,
                help="Click to read the selected columns in another way.",
                colour=lambda name: "accent" if name in self._chosen else None,
            ),
            Field("First values", first_values, colour=lambda _: "muted"),
        ]
        self.show_rows(fields, list(frame.columns))

    def offer_choices(self, index: Index, names: list[str]) -> None:
        if index.column() == 1:
            chosen = self._chosen.get(self.source.items[index.row()])
            self.show_menu(index, _TYPES, [chosen], partial(self._retype, names))
