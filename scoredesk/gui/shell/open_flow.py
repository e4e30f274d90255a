"""Getting from a file, the clipboard or recovered work to a session, asking what must be asked.

What is open stays until the new one has been read.
"""

from collections.abc import Callable
from dataclasses import replace
from datetime import datetime
from enum import StrEnum
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, TypeVar

from scoredesk.core.errors import ScoreDeskError
from scoredesk.gui.shell.autosave import Autosave, Claim, abandoned
from scoredesk.gui.shell.frame import Frame
from scoredesk.gui.widgets.file_dialogs import (
    choose_file,
    choose_folder,
    data_file_filter,
    remember,
)
from scoredesk.gui.widgets.questions import ask
from scoredesk.project.engine_table import DUCKDB, EngineTable
from scoredesk.project.read_options import AmbiguousFile, Misread, ReadOptions
from scoredesk.runtime.parallel import Progress

if TYPE_CHECKING:
    from scoredesk.gui.session import Session
    from scoredesk.gui.shell.open_tasks import Opened, Read
    from scoredesk.io.project_file import ProjectFile
    from scoredesk.io.tables import DataTable
    from scoredesk.project.state import Project

Result = TypeVar("Result")

IN_PLACE = (
    "ScoreDesk can leave the rows where they lie and count all of them there, with only a sample "
    "in memory."
)


class _Answer(StrEnum):
    RECOVER = "Recover"
    DISCARD = "Discard"
    RECOUNT = "Recount"
    KEEP = "Keep the saved counts"
    IN_PLACE = "Open it in place"


class OpenFlow:
    """Each job imports `open_tasks` itself, so that the window never waits for pandas."""

    def __init__(
        self,
        window: Frame,
        autosave: Autosave,
        when_safe_to_leave: Callable[[Callable[[], object]], None],
    ) -> None:
        self._window, self._autosave, self._when_safe_to_leave = (
            window,
            autosave,
            when_safe_to_leave,
        )

    def data(self, origin: Path | bytes, options: ReadOptions, *, preview: bool = False) -> None:
        """Start a project on a file or on pasted text. The preview shows if there is doubt."""
        start = partial(self._start_project, origin)

        def job(progress: Progress) -> "Read":
            from scoredesk.gui.shell import open_tasks

            return open_tasks.read_data(origin, options, progress)

        def done(read: "Read") -> None:
            if preview or read.doubts or read.table.sheet_in_doubt:
                self._preview(origin, options, start, read)
            else:
                start(read.table)

        def failed(error: ScoreDeskError) -> None:
            if isinstance(error, Misread):
                self._preview(origin, options, start, error)
            elif isinstance(origin, Path) and origin.is_dir() and any(origin.glob("*.[ct]sv*")):
                self.in_place(origin)  # only an engine reads a folder of text
            elif isinstance(origin, Path) and _is_for_an_engine(origin, error):
                if ask(self._window, f"{error}\n\n{IN_PLACE}", [_Answer.IN_PLACE]):
                    self.in_place(origin, options)
            else:
                self._window.banner.show_error(error)

        self._run(f"Reading {_name(origin)}", job, done, failed)

    def in_place(self, path: Path, options: ReadOptions | None = None) -> None:
        """Start a project on files whose rows stay where they lie."""
        self.in_engine(EngineTable(DUCKDB), path.resolve(), options)

    def in_engine(
        self, place: EngineTable, path: Path | None = None, options: ReadOptions | None = None
    ) -> None:
        given = options or ReadOptions()

        def job(progress: Progress) -> "Opened":
            from scoredesk.gui.shell import open_tasks

            return open_tasks.start_in_engine(place, path, given, progress)

        def done(opened: "Opened") -> None:
            self._when_safe_to_leave(partial(self._show, opened, opened.project, None))

        def failed(error: ScoreDeskError) -> None:
            from scoredesk.gui.pages.ambiguous_file import options_to_retry

            if not isinstance(error, AmbiguousFile):
                self._window.banner.show_error(error)
            elif answer := options_to_retry(self._window, error, given):
                self.in_engine(place, path, answer)

        self._window.banner.hide()
        self._run(f"Opening {path.name if path else '.'.join(place.table)}", job, done, failed)

    def project(self, path: Path) -> None:
        if self.offer_recovery(path):
            return

        def job(progress: Progress) -> "tuple[ProjectFile, Project, Opened]":
            from scoredesk.gui.shell import open_tasks
            from scoredesk.io.project_file import ProjectFile
            from scoredesk.jobs.open import data_path

            file = ProjectFile(path.resolve())
            saved = file.load()
            return file, saved, open_tasks.open_data(saved, data_path(saved), progress)

        def done(found: "tuple[ProjectFile, Project, Opened]") -> None:
            file, saved, opened = found
            if (chosen := self._recounted_or_not(opened)) is not None:
                self._when_safe_to_leave(partial(show, chosen, saved, file))

        def show(opened: "Opened", saved: "Project", file: "ProjectFile") -> None:
            from scoredesk.io.project_file import ProjectFile

            if ProjectFile.as_it_is(file.path).stamp != file.stamp:
                self.project(path)  # the work just saved was this very project's
                return
            remember(file.path)
            self._show(opened, saved, file)
            self._ask_for_rows(opened)

        self._run(f"Reading {path.name}", job, done)

    def card(self, path: Path) -> None:
        """Preview a scorecard, to add it to the open project or to open it alone."""
        from scoredesk.gui.shell.card_preview import CardPreview
        from scoredesk.gui.shell.open_tasks import open_data

        def alone(project: "Project") -> None:
            def done(opened: "Opened") -> None:
                self._when_safe_to_leave(partial(self._show, opened, None, None))

            self._run(f"Opening {path.name}", partial(open_data, project, None), done)

        CardPreview(self._window, path, self._window.session, alone).open()

    def offer_recovery(self, of: Path | None = None) -> bool:
        """Offer the work that a crash left, or that of one project. False if none is taken up."""
        for claim in abandoned():
            try:
                kept = claim.recovery.describe()
            except ScoreDeskError as error:
                self._window.banner.show_error(error)
                continue
            if kept is None:
                claim.discard()
            elif of is None or (kept.file is not None and kept.file.path == of.resolve()):
                question = (
                    f"ScoreDesk ended unexpectedly with unsaved work on {kept.name}, last edited "
                    f"{datetime.fromtimestamp(kept.time):%Y-%m-%d %H:%M}. Recover it?"
                )
                answer = ask(self._window, question, [_Answer.RECOVER, _Answer.DISCARD], "Not now")
                if answer is _Answer.RECOVER:
                    self._recover(claim, kept.file)
                    return True
                if answer is _Answer.DISCARD:
                    claim.discard()
        return False

    def find_data(self) -> None:
        """Point the project at another file, folder or table."""
        session, title = self._window.session, "Find the data"
        assert session is not None
        data = session.project.data
        if data.server:
            from scoredesk.gui.pages.database_dialog import DatabaseDialog

            use = partial(self._use_data, session, None)
            DatabaseDialog(self._window, title, use, near=data.engine, sampled=True).open()
        elif path := (
            choose_folder(self._window, title)
            if data.engine and not Path(data.name).suffix
            else choose_file(self._window, title, data_file_filter())
        ):
            self._use_data(session, path)

    def reconnect(self) -> None:
        """Open the project's table again, which offers a recount if it has changed."""
        from scoredesk.jobs.open import data_path

        session = self._window.session
        assert session is not None
        self._use_data(session, data_path(session.project))

    def change_options(self) -> None:
        """Show how the open project's data was read, and read it again if that is changed."""
        from scoredesk.jobs.open import data_path

        session = self._window.session
        assert session is not None
        origin = session.pasted or data_path(session.project)
        assert origin is not None
        self._preview(
            origin, session.project.data.options, partial(self._read_again, session, origin)
        )

    def _preview(
        self,
        origin: Path | bytes,
        options: ReadOptions,
        accepted: "Callable[[DataTable], object]",
        first: "Read | Misread | None" = None,
    ) -> None:
        from scoredesk.gui.shell.import_preview import Preview

        Preview(self._window, _name(origin), origin, options, accepted, first).open()

    def _start_project(
        self, origin: Path | bytes, table: "DataTable", instead_of: "Project | None" = None
    ) -> None:
        """`instead_of` is a project that holds no work yet, and can go unasked."""
        from scoredesk.gui.shell import open_tasks

        pasted = origin if isinstance(origin, bytes) else None
        job = partial(
            open_tasks.start_project, table, None if isinstance(origin, bytes) else origin
        )

        def show(opened: "Opened") -> None:
            self._show(opened, None if pasted else opened.project, None, pasted)

        def done(opened: "Opened") -> None:
            session = self._window.session
            if session is not None and session.project is instead_of:
                show(opened)
            else:
                self._when_safe_to_leave(partial(show, opened))

        self._run("Looking at the columns", job, done)

    def _read_again(self, session: "Session", origin: Path | bytes, table: "DataTable") -> None:
        from scoredesk.gui.shell import open_tasks

        project, frame = session.project, session.dataset.frame
        path = None if isinstance(origin, bytes) else origin

        def failed(error: ScoreDeskError) -> None:
            question = f"Read in this way, the data does not fit this project. {error}"
            if ask(self._window, question, ["Start a new project"]):
                self._start_project(origin, table)

        def done(opened: "Opened") -> None:
            if session.project is not project:  # edited meanwhile
                self._read_again(session, origin, table)
            elif opened.project != project or not session.has_data:
                self._go_on(session, opened)

        if project.target is None and session.path is None and not session.undo_stack.to_undo:
            self._start_project(origin, table, instead_of=project)
        else:
            self._run(
                "Looking at the columns",
                lambda _: open_tasks.open_again(project, frame, table, path),
                done,
                failed,
            )

    def _use_data(
        self, session: "Session", path: Path | None, place: EngineTable | None = None
    ) -> None:
        """The rows at a path, or else on a server: the project's own, or those at `place`."""
        from scoredesk.gui.pages.connecting import answered, wants_an_answer
        from scoredesk.gui.shell import open_tasks

        project = moved = session.project
        if place is not None and (old := project.data.engine) is not None:
            rows = place.sample_rows or old.sample_rows
            there = replace(old, address=place.address, table=place.table, sample_rows=rows)
            moved = replace(project, data=replace(project.data, engine=there))

        def done(opened: "Opened") -> None:
            if session.project is not project:  # edited meanwhile
                self._use_data(session, path, place)
            elif wants_an_answer(opened.cause):
                if answered(self._window, opened.cause):
                    self._use_data(session, path, place)
            elif opened.problem and project.data.server and not session.has_data:
                session.data_problem = opened.problem
                session.changed.emit()
            elif opened.problem:
                self._window.banner.show_error(opened.problem)
            elif (chosen := self._recounted_or_not(opened)) and not chosen.problem:
                self._go_on(session, chosen)

        name = path.name if path else moved.data.name
        self._run(f"Reading {name}", partial(open_tasks.open_data, moved, path), done)

    def _recover(self, claim: Claim, file: "ProjectFile | None") -> None:
        from scoredesk.gui.shell import open_tasks

        def show(opened: "Opened") -> None:
            self._show(opened, None, file, claim=claim)
            self._window.say("Recovered. Save to keep this work.")
            self._ask_for_rows(opened)

        def done(opened: "Opened") -> None:
            if (chosen := self._recounted_or_not(opened)) is not None:
                self._when_safe_to_leave(partial(show, chosen))

        def failed(error: ScoreDeskError) -> None:
            claim.release()
            self._window.banner.show_error(f"The unsaved work cannot be recovered. {error}")

        self._run("Recovering", partial(open_tasks.recover, claim.recovery), done, failed)

    def _recounted_or_not(self, opened: "Opened") -> "Opened | None":
        from scoredesk.gui.shell.open_tasks import Opened

        if opened.recounted is None:
            return opened
        before, after = opened.project.data, opened.recounted.data
        problem = f"{after.path or after.name} is not the data that this project was saved with"
        how = f"it has {after.rows:,} rows, and that had {before.rows:,}"
        question = (
            f"{problem}: {'some values differ' if after.rows == before.rows else how}.\n\n"
            "Recounting keeps hand-edited bins, finds the others anew, and needs a new fit. "
            "Otherwise the bins and the card stay as saved, and no rows are shown. "
            "The project file changes only when you save."
        )
        if opened.recounted.broken_seal != opened.project.broken_seal:
            question += (
                "\n\nIts rows cannot be kept in their samples, so recounting breaks the test "
                "sample's seal. The project and its reports will say so."
            )
        answer = ask(self._window, question, [_Answer.RECOUNT, _Answer.KEEP])
        if answer is _Answer.KEEP:
            return Opened(opened.project, problem=f"{problem}.")
        return replace(opened, project=opened.recounted) if answer else None

    def _ask_for_rows(self, opened: "Opened") -> None:
        from scoredesk.gui.pages.connecting import answered

        session = self._window.session
        assert session is not None
        if session.project.data.server:
            if answered(self._window, opened.cause):
                self.reconnect()
            return
        path = session.project.data.path
        had_data = session.project.data.rows > 0
        if had_data and not session.has_data and (path is None or not Path(path).exists()):
            question = f"{session.data_problem} Where did it go?"
            if ask(self._window, question, ["Find it…"], "Go on without it"):
                self.find_data()

    def _go_on(self, session: "Session", opened: "Opened") -> None:
        """The same piece of work, with other rows."""
        claim = self._autosave.hand_over()
        self._show(opened, session.saved, session.file, session.pasted, claim)

    def _show(
        self,
        opened: "Opened",
        saved: "Project | None",
        file: "ProjectFile | None",
        pasted: bytes | None = None,
        claim: Claim | None = None,
    ) -> None:
        session, on_server = opened.session(), opened.project.data.server
        session.pasted = pasted
        session.mark_saved(saved, file)
        session.data_wanted.connect(self.reconnect if on_server else self.find_data)
        session.recount_wanted.connect(self.reconnect)
        session.import_options_wanted.connect(self.change_options)
        self._window.show_session(session)
        self._autosave.follow(session, claim)
        if opened.problem and opened.project.data.rows and not on_server:
            self._window.banner.show_warning(
                f"{opened.problem} The bins and the card are as saved. To use the rows, choose "
                "Find the Data in the File menu."
            )

    def _run(
        self,
        title: str,
        job: Callable[[Progress], Result],
        done: Callable[[Result], object],
        failed: Callable[[ScoreDeskError], object] | None = None,
    ) -> None:
        self._window.tasks.start("open", title, job, done, failed)


def _is_for_an_engine(path: Path, error: ScoreDeskError) -> bool:
    from scoredesk.io.tables.limits import TooLarge
    from scoredesk.io.tables.suffixes import suits_duckdb

    return isinstance(error, TooLarge) and suits_duckdb(path)


def _name(origin: Path | bytes) -> str:
    return "the pasted table" if isinstance(origin, bytes) else origin.name
