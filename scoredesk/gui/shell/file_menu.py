"""The File menu: opening, saving and closing, with the questions that saving asks."""

import threading
from collections.abc import Callable
from enum import StrEnum
from importlib import resources
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtWidgets import QApplication, QFileDialog

from scoredesk.core.errors import ScoreDeskError
from scoredesk.gui.shell.autosave import Autosave, abandoned
from scoredesk.gui.shell.frame import Frame
from scoredesk.gui.shell.open_flow import IN_PLACE, OpenFlow
from scoredesk.gui.widgets.actions import Command
from scoredesk.gui.widgets.file_dialogs import (
    PROJECT_FILTER,
    choose_file,
    choose_folder,
    data_file_filter,
    last_folder,
    remember,
)
from scoredesk.gui.widgets.questions import ask
from scoredesk.io import CARD_SUFFIXES, PROJECT_SUFFIX, is_project
from scoredesk.project.read_options import ReadOptions
from scoredesk.runtime.parallel import Progress

if TYPE_CHECKING:
    from scoredesk.io.project_file import ProjectFile


class _Answer(StrEnum):
    SAVE = "Save"
    DISCARD = "Discard"
    SAVE_AS = "Save As…"
    OVERWRITE = "Overwrite"


class Files:
    def __init__(self, window: Frame) -> None:
        self._window = window
        self.autosave = Autosave(window)
        self.opener = OpenFlow(window, self.autosave, self.when_safe_to_leave)
        self._one_save_at_a_time = threading.Lock()
        self._after_saving: Callable[[], object] | None = None

    def opening_commands(self) -> list[Command]:
        """The File menu above Open Recent."""
        return [
            Command("open", "&Open…", self.ask_to_open, ("Ctrl+O",), "Open data or a project"),
            Command(
                "import",
                "&Import with a Preview…",
                self.ask_to_import,
                ("Ctrl+Shift+O",),
                "See how a data file is read, and change that, before opening it",
            ),
            Command(
                "import-card",
                "Import a Scor&ecard…",
                self.ask_to_import_card,
                tip="Take in a card from PMML, a table of points, or an export",
            ),
            Command(
                "open-folder",
                "Open a Fol&der of Parts…",
                self.ask_to_open_folder,
                tip="Open a folder of Parquet files, as Spark writes them, as one table",
            ),
            Command(
                "open-database",
                "Open a Data&base Table…",
                self.ask_to_open_table,
                tip="Work on a table in PostgreSQL or Spark, whose rows stay there",
            ),
            Command(
                "paste",
                "&Paste a Table",
                self.paste,
                ("Ctrl+Shift+V",),
                "Start a project on cells copied from a spreadsheet, with their header",
            ),
            Command("sample", "Open the Sa&mple", self.open_sample),
            Command("recover", "Reco&ver Unsaved Work…", self.ask_to_recover),
        ]

    def in_place_commands(self) -> list[Command]:
        """The File menu's submenu for data that is too large to load."""
        return [
            Command(
                "file-in-place", "A Parquet or CSV &File…", self.ask_for_large_file, (), IN_PLACE
            ),
            Command(
                "folder-in-place", "A F&older of Them…", self.ask_for_large_folder, (), IN_PLACE
            ),
        ]

    def project_commands(self) -> list[Command]:
        """The File menu between Open Recent and Quit."""

        def is_open() -> bool:
            return self._window.session is not None

        def can_read_again() -> bool:
            return self._window.session is not None and self._window.session.can_read_again

        return [
            Command("save", "&Save", self.save, ("Ctrl+S",), "Save the project", is_open, True),
            Command("save-as", "Save &As…", self.save_as, ("Ctrl+Shift+S",), enabled=is_open),
            Command(
                "find-data",
                "&Find the Data…",
                self.opener.find_data,
                tip="Point the project at its data in another place, or at a newer extract",
                enabled=is_open,
                starts_group=True,
            ),
            Command(
                "connect",
                "Co&nnect to the Database",
                self.opener.reconnect,
                tip="Open the project's table again, and see whether it has changed",
                enabled=lambda: self._window.session and self._window.session.project.data.server,
            ),
            Command(
                "import-options",
                "Import Op&tions…",
                self.opener.change_options,
                tip="See how the data was read, and change that",
                enabled=can_read_again,
            ),
            Command("close", "&Close Project", self.close, ("Ctrl+W",), "", is_open, True),
        ]

    def ask_to_open(self) -> None:
        both = data_file_filter().replace("Data files (", f"Data and projects (*{PROJECT_SUFFIX} ")
        path = choose_file(self._window, "Open", f"{both};;{PROJECT_FILTER}")
        if path is not None:
            self.open(path)

    def ask_to_open_folder(self) -> None:
        if path := choose_folder(self._window, "Open a folder of Parquet parts"):
            self.open(path)

    def ask_to_open_table(self) -> None:
        from scoredesk.gui.pages.database_dialog import DatabaseDialog

        DatabaseDialog(
            self._window, "Open a Database Table", self.opener.in_engine, sampled=True
        ).open()

    def ask_for_large_file(self) -> None:
        from scoredesk.io.tables.suffixes import PARQUET_SUFFIXES, TEXT_SUFFIXES

        patterns = " ".join(f"*{one}" for one in (*PARQUET_SUFFIXES, *TEXT_SUFFIXES, ".gz"))
        if path := choose_file(self._window, "Open in place", f"Parquet and CSV ({patterns})"):
            self.opener.in_place(path)

    def ask_for_large_folder(self) -> None:
        if path := choose_folder(self._window, "Open a folder in place"):
            self.opener.in_place(path)

    def ask_to_import(self) -> None:
        path = choose_file(self._window, "Import", data_file_filter())
        if path is not None:
            self.open(path, preview=True)

    def ask_to_import_card(self) -> None:
        patterns = " ".join(f"*{suffix}" for suffix in (*CARD_SUFFIXES, PROJECT_SUFFIX))
        if path := choose_file(self._window, "Import a scorecard", f"Scorecards ({patterns})"):
            self.opener.card(path)

    def ask_to_recover(self) -> None:
        if abandoned():
            self.opener.offer_recovery()
        else:
            self._window.say("There is no unsaved work to recover.")

    def open_sample(self) -> None:
        self.open(Path(str(resources.files("scoredesk_resources") / "samples/german_credit.csv")))

    def open(self, path: Path, *, preview: bool = False) -> None:
        """Read a data file or project. What is open stays until that has worked."""
        self._window.banner.hide()
        if is_project(path):
            self.opener.project(path)
        elif path.suffix.lower() == ".pmml":
            self.opener.card(path)
        else:
            self.opener.data(path, ReadOptions(), preview=preview)

    def paste(self) -> None:
        """Open the cells on the clipboard, or the file that was copied to it."""
        self._window.banner.hide()
        content = QApplication.clipboard().mimeData()
        files = [url for url in content.urls() if url.isLocalFile()] if content else []
        text = QApplication.clipboard().text()
        if files:
            self.open(Path(files[0].toLocalFile()))
        elif len(text.strip().splitlines()) < 2:
            self._window.banner.show_error(
                "There is no table on the clipboard. Copy the cells, with their header, first."
            )
        else:
            self.opener.data(text.encode(errors="replace"), ReadOptions(encoding="utf-8"))

    def close(self) -> None:
        def leave() -> None:
            self._window.tasks.drop("open")
            self._window.show_session(None)

        self.when_safe_to_leave(leave)

    def save(self, then: Callable[[], object] | None = None) -> None:
        session = self._window.session
        if session is not None and session.file is not None:
            self._write(session.file, then, overwrite=False)
        else:
            self.save_as(then)

    def save_as(self, then: Callable[[], object] | None = None) -> None:
        session = self._window.session
        assert session is not None
        stem = session.project.data.stem or "Untitled"
        dialog = QFileDialog(self._window, "Save the project", last_folder(), PROJECT_FILTER)
        dialog.setAcceptMode(QFileDialog.AcceptMode.AcceptSave)
        dialog.setDefaultSuffix(PROJECT_SUFFIX)
        dialog.selectFile(str(session.path or f"{stem}{PROJECT_SUFFIX}"))
        chosen = dialog.exec() and Path(dialog.selectedFiles()[0])
        dialog.deleteLater()
        if not isinstance(chosen, Path):
            return
        if not is_project(chosen):  # Qt takes the end of "loans v1.2" for a suffix
            chosen = chosen.with_name(chosen.name + PROJECT_SUFFIX)
            if chosen.exists() and not ask(self._window, f"Replace {chosen.name}?", ["Replace"]):
                return
        self.save_to(chosen, then)

    def save_to(self, path: Path, then: Callable[[], object] | None = None) -> None:
        """Save under a name that the analyst has chosen, over whatever else has that name."""
        from scoredesk.io.project_file import ProjectFile

        session = self._window.session
        assert session is not None
        if session.file is not None and session.file.path.resolve() == path.resolve():
            self._write(session.file, then, overwrite=False)
        else:
            self._write(ProjectFile(path), then, overwrite=True)

    def nothing_to_lose(self) -> bool:
        workspace = self._window.workspace
        if workspace is not None:
            workspace.current.finish_typing()
        self.autosave.catch_up()
        saving = "save" in self._window.tasks.running
        return workspace is None or not (workspace.session.unsaved or saving)

    def when_safe_to_leave(self, leave: Callable[[], object]) -> None:
        """Go on once the open project is saved, or the analyst has chosen to lose its changes."""
        if self.nothing_to_lose():
            leave()
        elif "save" in self._window.tasks.running:
            self._after_saving = leave
        else:
            question = "This project has unsaved changes. Save them?"
            answer = ask(self._window, question, [_Answer.SAVE, _Answer.DISCARD])
            if answer is _Answer.SAVE:
                self.save(leave)
            elif answer is _Answer.DISCARD:
                self.autosave.give_up()
                leave()

    def _write(
        self,
        file: "ProjectFile",
        then: Callable[[], object] | None,
        *,
        overwrite: bool,
        count: bool = True,
    ) -> None:
        from scoredesk.io.project_file import ChangedOnDisk
        from scoredesk.jobs.save import save

        window, workspace = self._window, self._window.workspace
        assert workspace is not None
        workspace.current.finish_typing()
        session, project = workspace.session, workspace.session.project
        dataset = session.dataset if session.has_data else None

        def job(progress: Progress) -> None:
            with self._one_save_at_a_time:
                progress(0, 0)  # a later save may have overtaken this one
                save(project, dataset, file, progress, overwrite=overwrite, count=count)

        def done(_: None) -> None:
            remember(file.path)
            window.banner.hide()
            window.say(f"Saved {file.path}")
            if session is window.session:
                session.mark_saved(project, file)
                self.autosave.catch_up()
            if self._after_saving is not None:
                self.when_safe_to_leave(self._after_saving)

        def failed(error: ScoreDeskError) -> None:
            window.say("Not saved")
            if not isinstance(error, ChangedOnDisk):
                window.banner.show_error(f"{error} Your work is still here: try Save As.")
                return
            question = (
                f"{file.path.name} has been changed by another window or program since you "
                "opened it. Overwriting it loses those changes."
            )
            answer = ask(window, question, [_Answer.SAVE_AS, _Answer.OVERWRITE])
            if answer is _Answer.OVERWRITE:
                self._write(file, self._after_saving, overwrite=True)
            elif answer:
                self.save_as(self._after_saving)

        def uncounted() -> None:
            self._write(file, self._after_saving, overwrite=overwrite, count=False)

        self._after_saving = then
        window.say("Saving…")
        # An engine may be slow to count, or never answer. Cancel then saves without it.
        title = "Counting the figures for monitoring" if count and project.data.sampled else ""
        window.tasks.start("save", title, job, done, failed, uncounted if title else None)
