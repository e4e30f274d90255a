"""The import preview: what was understood of a file, and a way to change each choice."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QDialog, QPlainTextEdit, QWidget

from scoredesk.core.errors import ScoreDeskError
from scoredesk.gui.shell.import_preview_parts import OptionsForm, TypesTable
from scoredesk.gui.shell.open_tasks import Read, read_data
from scoredesk.gui.tasks import Tasks
from scoredesk.gui.widgets.banner import Banner
from scoredesk.gui.widgets.first_rows import FirstRows
from scoredesk.gui.widgets.layout import (
    STRETCH,
    ElidedLabel,
    button,
    card,
    clear,
    column,
    label,
    row,
    side_panel,
    splitter,
)
from scoredesk.gui.widgets.progress import TaskProgress
from scoredesk.gui.widgets.theme import MARGIN
from scoredesk.io.tables import DataTable
from scoredesk.project.read_options import TYPE_OPTIONS, AmbiguousFile, Misread, ReadOptions

# A change to one of these gives other columns, to which the types chosen so far do not apply.
_LAYOUT_OPTIONS = ("sheet", "encoding", "separator", "header_row")
_MOST_BUTTONS = 3


class Preview(QDialog):
    """Each change reads the whole file again, so what is accepted is exactly what was shown."""

    def __init__(
        self,
        parent: QWidget,
        name: str,
        origin: Path | bytes,
        options: ReadOptions,
        accepted: Callable[[DataTable], object],
        first: Read | Misread | None,
    ) -> None:
        super().__init__(parent)
        self.setWindowTitle(f"Import {name}")
        self._origin, self.options, self._accepted = origin, options, accepted
        self._read: Read | None = None
        self.tasks = Tasks(self)
        self.form = OptionsForm(origin, self._change)
        self.types, self.rows = TypesTable(self._retype), FirstRows()
        self.message, self._answers = Banner(), row()
        self.facts = ElidedLabel("muted")
        self.repairs = QPlainTextEdit(readOnly=True, placeholderText="None were needed.")
        self.repairs.setAccessibleName("Repairs")
        self.open_button = button("Open", self.accept, "primary")
        self.open_button.setDefault(True)
        progress = TaskProgress()
        progress.watch(self.tasks)
        progress.cancel_button.hide()

        panel = side_panel(
            label("How it is read", "heading"),
            self.form,
            4,
            label("Repairs", "heading"),
            self.repairs,
            width=310,
        )
        tables: dict[QWidget, int] = {
            card(column(self.types, margin=2)): 1,
            card(column(self.rows, margin=2)): 1,
        }
        self.setLayout(
            column(
                row(
                    label("Pasted table" if isinstance(origin, bytes) else name[:60], "title"),
                    self.facts,
                ),
                self.message,
                self._answers,
                row(splitter(Qt.Orientation.Vertical, tables), panel),
                row(progress, STRETCH, button("Cancel", self.reject), self.open_button),
                margin=MARGIN,
            )
        )
        self.resize(parent.size() * 0.88)
        if first is None:
            self._start()
        elif isinstance(first, Read):
            self._show(first)
        else:
            self._failed(first)

    def done(self, result: int) -> None:
        self.tasks.stop_all()
        super().done(result)
        self.deleteLater()
        if result and self._read is not None:
            self._accepted(self._read.table)

    def _change(self, option: str, value: object) -> None:
        changes: dict[str, Any] = {}
        if option in _LAYOUT_OPTIONS:
            changes |= dict.fromkeys(TYPE_OPTIONS, ())
        if option == "sheet":
            changes |= dict.fromkeys(_LAYOUT_OPTIONS)
        changes[option] = value
        try:
            self.options = replace(self.options, **changes)
        except ScoreDeskError as error:
            self.message.show_error(error)
        else:
            self._start()

    def _retype(self, names: list[str], chosen: str | None) -> None:
        changes: dict[str, Any] = {}
        for option in TYPE_OPTIONS:
            others = [name for name in getattr(self.options, option) if name not in names]
            changes[option] = (*others, *names) if option == chosen else others
        self.options = replace(self.options, **changes)
        self._start()

    def _start(self) -> None:
        self.open_button.setEnabled(False)
        job = partial(read_data, self._origin, self.options)
        self.tasks.start("read", "Reading", job, self._show, self._failed)

    def _show(self, read: Read) -> None:
        self._read, table = read, read.table
        rows, columns = table.frame.shape
        self.facts.setText(f"{rows:,} rows · {columns:,} columns")
        self.form.show_options(self.options, table, {doubt.option for doubt in read.doubts})
        self.types.show_table(table.frame, self.options)
        self.rows.show_table(table.frame)
        self.repairs.setPlainText("\n\n".join(table.notices[:200]))
        clear(self._answers)
        self.open_button.setEnabled(not read.doubts)
        if read.doubts:
            self._ask(read.doubts[0])
        else:
            several = "Several sheets could hold the data: check that this is the one."
            self.message.show_notice(several if table.sheet_in_doubt else "")
            self.open_button.setFocus()

    def _ask(self, doubt: AmbiguousFile) -> None:
        self.message.show_warning(doubt.question)
        if len(doubt.choices) <= _MOST_BUTTONS:  # otherwise the form has them all
            for text, value in doubt.choices.items():
                choose = partial(self._change, doubt.option, value)
                answer = button(doubt.caption(text).replace("&", "&&"), choose)
                answer.setAutoDefault(False)  # Enter must not answer unread
                self._answers.addWidget(answer)
            self._answers.addStretch(1)

    def _failed(self, error: ScoreDeskError) -> None:
        self._read = None
        clear(self._answers)
        self.open_button.setEnabled(False)
        self.message.show_error(error.cause if isinstance(error, Misread) else error)
        self.form.show_options(self.options, None, set())
        self.facts.clear()
        self.repairs.clear()
        for table in (self.types, self.rows):
            table.show_rows([], [])
