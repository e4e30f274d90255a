"""The list of later files that a project remembers."""

from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path

from PySide6.QtWidgets import QAbstractItemView, QWidget

from scoredesk.core.errors import ScoreDeskError
from scoredesk.gui.session import Session
from scoredesk.gui.widgets.dialog import Dialog
from scoredesk.gui.widgets.file_dialogs import choose_files, data_file_filter
from scoredesk.gui.widgets.layout import STRETCH, button, card, column, label, row
from scoredesk.gui.widgets.table import Field, TableView

_FIELDS = (
    Field("File", lambda path: Path(path).name, 24),
    Field("Folder", lambda path: str(Path(path).parent), colour=lambda _: "muted"),
)


def add_files(parent: QWidget, session: Session) -> None:
    chosen = sorted(choose_files(parent, "Add later files", data_file_filter()))
    known = session.project.monitoring.files
    _keep(session, "add files", (*known, *(str(path.resolve()) for path in chosen)))


class FilesDialog(Dialog):
    """Each change is made at once, as a step of undo."""

    def __init__(self, parent: QWidget, session: Session) -> None:
        super().__init__(parent, "Later Files")
        self._session = session
        self.table = TableView("Later files")
        self.table.setSelectionMode(QAbstractItemView.SelectionMode.SingleSelection)
        self.add, self.remove = button("Add…", self._add), button("Remove", self._remove)
        self.earlier = button("Earlier", lambda: self._move(-1))
        self.later = button("Later", lambda: self._move(1))
        close = button("Close", self.accept, "primary")
        self.lay_out(
            label("Where each file is a period, they are taken in this order.", "muted"),
            card(column(self.table, margin=2)),
            row(self.add, self.remove, self.earlier, self.later, STRETCH, close),
            size=(620, 340),
        )
        close.setDefault(True)
        self._show()

    @property
    def _files(self) -> tuple[str, ...]:
        return self._session.project.monitoring.files

    def _show(self, chosen: Iterable[str] = ()) -> None:
        self.table.show_rows(_FIELDS, self._files)
        self.table.select_items([*chosen] or self._files[-1:])

    def _add(self) -> None:
        add_files(self, self._session)
        self._show()

    def _remove(self) -> None:
        chosen = self.table.selected
        _keep(self._session, "remove file", (one for one in self._files if one not in chosen))
        self._show()

    def _move(self, step: int) -> None:
        if chosen := self.table.selected:
            others = [one for one in self._files if one != chosen[0]]
            others.insert(max(self._files.index(chosen[0]) + step, 0), chosen[0])
            _keep(self._session, "reorder files", others)
            self._show(chosen)


def _keep(session: Session, step: str, files: Iterable[str]) -> None:
    try:
        settings = replace(session.project.monitoring, files=tuple(dict.fromkeys(files)))
    except ScoreDeskError as error:
        session.tasks.failed.emit(str(error))
        return
    session.commit(step, replace(session.project, monitoring=settings))
