"""Opening, saving and closing, with the questions that they ask."""

import threading
from collections.abc import Callable
from dataclasses import replace
from importlib import resources
from pathlib import Path
from typing import TYPE_CHECKING, Any

from PySide6.QtCore import QSettings
from PySide6.QtWidgets import QFileDialog

from scoredesk.core.errors import ScoreDeskError
from scoredesk.core.read_options import AmbiguousFile, ReadOptions
from scoredesk.gui.actions import Command
from scoredesk.gui.widgets.questions import ask
from scoredesk.storage import PROJECT_SUFFIX, is_project
from scoredesk.workflow.parallel import Progress

if TYPE_CHECKING:
    from scoredesk.gui.opening import Opened
    from scoredesk.gui.window import MainWindow

_MOST_RECENT = 8
_PROJECTS = f"ScoreDesk projects (*{PROJECT_SUFFIX})"


def recent_projects() -> list[Path]:
    paths: Any = QSettings().value("recent", [], list)
    return [Path(path) for path in paths]


def data_file_filter() -> str:
    from scoredesk.storage.tables import SUFFIXES

    return f"Data files ({' '.join(f'*{suffix}' for suffix in SUFFIXES)})"


class Files:
    def __init__(self, window: "MainWindow") -> None:
        self._window = window
        self._one_save_at_a_time = threading.Lock()

    def opening_commands(self) -> list[Command]:
        """The File menu above Open Recent."""
        return [
            Command("open", "&Open…", self.ask_to_open, ("Ctrl+O",), "Open data or a project"),
            Command("sample", "Open the Sa&mple", self.open_sample),
        ]

    def project_commands(self) -> list[Command]:
        """The File menu between Open Recent and Quit."""

        def is_open() -> bool:
            return self._window.session is not None

        return [
            Command("save", "&Save", self.save, ("Ctrl+S",), "Save the project", is_open, True),
            Command("save-as", "Save &As…", self.save_as, ("Ctrl+Shift+S",), enabled=is_open),
            Command("close", "&Close Project", self.close, ("Ctrl+W",), "", is_open, True),
        ]

    def ask_to_open(self) -> None:
        data = data_file_filter()
        both = data.replace("Data files (", f"Data and projects (*{PROJECT_SUFFIX} ")
        path = self._choose_file("Open", f"{both};;{_PROJECTS};;All files (*)")
        if path is not None:
            self.open(path)

    def open_sample(self) -> None:
        self.open(Path(str(resources.files("scoredesk_resources") / "samples/german_credit.csv")))

    def open(self, path: Path) -> None:
        """Read a data file or project. What is open stays until that has worked."""
        self._window.banner.hide()
        self._read(path, ReadOptions(), None)

    def close(self) -> None:
        self.when_safe_to_leave(lambda: self._window.show_session(None))

    def save(self, then: Callable[[], object] | None = None) -> None:
        session = self._window.session
        if session is not None and session.path is not None:
            self.save_to(session.path, then)
        else:
            self.save_as(then)

    def save_as(self, then: Callable[[], object] | None = None) -> None:
        session = self._window.session
        assert session is not None
        stem = Path(session.project.data.path or "Untitled").stem
        dialog = QFileDialog(self._window, "Save the project", _last_folder(), _PROJECTS)
        dialog.setAcceptMode(QFileDialog.AcceptMode.AcceptSave)
        dialog.setDefaultSuffix(PROJECT_SUFFIX)
        dialog.selectFile(str(session.path or f"{stem}{PROJECT_SUFFIX}"))
        if dialog.exec():
            self.save_to(Path(dialog.selectedFiles()[0]), then)
        dialog.deleteLater()

    def save_to(self, path: Path, then: Callable[[], object] | None = None) -> None:
        from scoredesk.storage.project_file import save_project

        window, workspace = self._window, self._window.workspace
        assert workspace is not None
        workspace.current.finish_typing()
        session, project = workspace.session, workspace.session.project

        def job(progress: Progress) -> None:
            with self._one_save_at_a_time:
                progress(0, 0)  # a later save may have overtaken this one
                save_project(project, path)

        def done(_: None) -> None:
            _remember(path)
            window.banner.hide()
            window.say(f"Saved {path}")
            if session is window.session:
                session.mark_saved(project, path)
            if then is not None:
                self.when_safe_to_leave(then)

        window.say("Saving…")
        window.tasks.start("save", "", job, done)

    def nothing_to_lose(self) -> bool:
        workspace = self._window.workspace
        if workspace is None:
            return True
        workspace.current.finish_typing()
        return not workspace.session.unsaved and "save" not in self._window.tasks.running

    def when_safe_to_leave(self, leave: Callable[[], object]) -> None:
        """Go on once the open project is saved, or the analyst has chosen to lose its changes."""
        if self.nothing_to_lose():
            leave()
            return
        answer = "Save"
        if "save" not in self._window.tasks.running:
            question = "This project has unsaved changes. Save them?"
            answer = ask(self._window, question, ["Save", "Discard"]) or ""
        if answer == "Save":
            self.save(leave)
        elif answer == "Discard":
            leave()

    def _read(self, path: Path, options: ReadOptions, moved_data: Path | None) -> None:
        def job(progress: Progress) -> "Opened":
            from scoredesk.gui import opening

            if is_project(path):
                return opening.open_project(path, moved_data, progress)
            return opening.open_data(path, options, progress)

        def failed(error: ScoreDeskError) -> None:
            if not isinstance(error, AmbiguousFile) or is_project(path):
                self._window.banner.show_error(str(error))
            elif answer := ask(self._window, error.question, list(error.choices)):
                settled: dict[str, Any] = {error.option: error.choices[answer]}
                self._read(path, replace(options, **settled), None)

        self._window.tasks.start(
            "open", f"Reading {path.name}", job, lambda opened: self._opened(path, opened), failed
        )

    def _opened(self, path: Path, opened: "Opened") -> None:
        from scoredesk.gui.session import Session
        from scoredesk.registry import installed

        project, dataset, saved = opened.project, opened.dataset, opened.saved
        if dataset is None:
            question = f"The data of {path.name} is no longer at {project.data.path}."
            if ask(self._window, question, ["Find it…"]):
                moved = self._choose_file("Find the data", f"{data_file_filter()};;All files (*)")
                if moved is not None:
                    self._read(path, ReadOptions(), moved)
            return
        if saved is not None and saved.data.fingerprint != project.data.fingerprint:
            question = (
                f"{project.data.path} has changed since this project was saved. Hand-edited bins "
                "will be kept and recounted, and the others found anew. The project file "
                "changes only if you save."
            )
            if not ask(self._window, question, ["Use the new data"]):
                return

        def show() -> None:
            session = Session(project, dataset, installed(), None, opened.notices)
            if saved is not None:
                session.mark_saved(saved, path)
                _remember(path)
            self._window.show_session(session)

        self.when_safe_to_leave(show)

    def _choose_file(self, title: str, filters: str) -> Path | None:
        name = QFileDialog.getOpenFileName(self._window, title, _last_folder(), filters)[0]
        if not name:
            return None
        QSettings().setValue("folder", str(Path(name).parent))
        return Path(name)


def _last_folder() -> str:
    return str(QSettings().value("folder", ""))


def _remember(project: Path) -> None:
    paths = dict.fromkeys(map(str, [project.resolve(), *recent_projects()]))
    QSettings().setValue("recent", list(paths)[:_MOST_RECENT])
    QSettings().setValue("folder", str(project.resolve().parent))
