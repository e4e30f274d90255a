"""The list of later files and tables that a project remembers."""

from collections.abc import Callable, Iterable
from dataclasses import replace
from pathlib import Path

from PySide6.QtWidgets import QAbstractItemView, QWidget

from scoredesk.core.errors import ScoreDeskError
from scoredesk.gui.session import Session
from scoredesk.gui.widgets.dialog import Dialog
from scoredesk.gui.widgets.file_dialogs import choose_files, choose_folder, data_file_filter
from scoredesk.gui.widgets.layout import STRETCH, button, card, column, label, row
from scoredesk.gui.widgets.table import Field, TableView
from scoredesk.jobs.later_sources import later_file
from scoredesk.project.engine_table import EngineTable
from scoredesk.project.monitoring import InEngine, source_of, to_keep

_Kept = str | InEngine


def _where(kept: _Kept) -> str:
    if isinstance(kept, str):
        return str(Path(kept).parent)
    return kept.place.address if kept.path is None else f"{Path(kept.path).parent}, in DuckDB"


_FIELDS = (
    Field("Name", lambda kept: source_of(kept).name, 24),
    Field("Where", _where, colour=lambda _: "muted"),
)


def add_files(parent: QWidget, session: Session) -> None:
    chosen = sorted(choose_files(parent, "Add later files", data_file_filter()))
    _add(session, "add files", map(later_file, chosen))


def add_folder(parent: QWidget, session: Session) -> None:
    if folder := choose_folder(parent, "Add a folder of Parquet or CSV files"):
        _add(session, "add folder", [later_file(folder)])


def add_table(
    parent: QWidget, session: Session, added: Callable[[], object] = lambda: None
) -> None:
    from scoredesk.gui.pages.database_dialog import DatabaseDialog  # it loads the engines

    def chosen(place: EngineTable) -> None:
        _add(session, "add table", [InEngine(place)])
        added()

    project = session.project
    later = (one.place for one in reversed(project.monitoring.files) if isinstance(one, InEngine))
    near = next((one for one in (*later, project.data.engine) if one and not one.embedded), None)
    DatabaseDialog(parent, "Add a Database Table", chosen, "Add", near=near).open()


def _add(session: Session, step: str, sources: Iterable[Path | InEngine]) -> None:
    _keep(session, step, (*session.project.monitoring.files, *map(to_keep, sources)))


class FilesDialog(Dialog):
    """Each change is made at once, as a step of undo."""

    def __init__(self, parent: QWidget, session: Session) -> None:
        super().__init__(parent, "Later Files")
        self._session = session
        self.table = TableView("Later files")
        self.table.setSelectionMode(QAbstractItemView.SelectionMode.SingleSelection)
        self.add, self.remove = button("Add…", self._add), button("Remove", self._remove)
        self.add_table = button("Add a table…", lambda: add_table(self, session, self._show))
        self.earlier = button("Earlier", lambda: self._move(-1))
        self.later = button("Later", lambda: self._move(1))
        close = button("Close", self.accept, "primary")
        self.lay_out(
            label("Where each file is a period, they are taken in this order.", "muted"),
            card(column(self.table, margin=2)),
            row(self.add, self.add_table, self.remove, self.earlier, self.later, STRETCH, close),
            size=(680, 340),
        )
        close.setDefault(True)
        self._show()

    @property
    def _files(self) -> tuple[_Kept, ...]:
        return self._session.project.monitoring.files

    def _show(self, chosen: Iterable[_Kept] = ()) -> None:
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


def _keep(session: Session, step: str, files: Iterable[_Kept]) -> None:
    try:
        settings = replace(session.project.monitoring, files=tuple(dict.fromkeys(files)))
    except ScoreDeskError as error:
        session.tasks.failed.emit(str(error))
        return
    session.commit(step, replace(session.project, monitoring=settings))
