"""Keeping a copy of unsaved work after each edit, and finding the copies that a crash left."""

import secrets
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import QLockFile, QObject, QTimer

from scoredesk.core.errors import ScoreDeskError
from scoredesk.gui.shell.frame import Frame
from scoredesk.gui.tasks import Tasks
from scoredesk.io.state import state_folder

if TYPE_CHECKING:
    from scoredesk.gui.session import Session
    from scoredesk.io.recovery import Recovery

_INTERVAL_MS = 200


class Claim:
    """A recovery folder that this window holds. Its lock lapses if the process dies."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self._lock = QLockFile(str(folder.with_suffix(".lock")))
        self._lock.setStaleLockTime(0)  # never by age
        self.held = self._lock.tryLock(0)

    @property
    def recovery(self) -> "Recovery":
        from scoredesk.io.recovery import Recovery

        return Recovery(self.folder)

    def release(self) -> None:
        self._lock.unlock()

    def discard(self) -> None:
        self.recovery.discard()
        self.release()


def abandoned() -> list[Claim]:
    """The folders that no running window holds, newest first. Release or discard each."""
    folders = [folder for folder in _root().glob("*") if folder.is_dir()]
    claims = [claim for claim in map(Claim, folders) if claim.held and claim.folder.exists()]
    return sorted(claims, key=lambda claim: claim.folder.stat().st_mtime, reverse=True)


def _root() -> Path:
    return state_folder() / "recovery"


class Autosave(QObject):
    """It polls the window, so it misses no way of editing and a drag costs only a few writes."""

    def __init__(self, window: Frame) -> None:
        super().__init__(window)
        self._window = window
        self.tasks = Tasks(self)
        self._session: Session | None = None
        self._claim: Claim | None = None
        self._kept: tuple[object, ...] = ()
        self._given_up: object = None
        self._warned = False
        timer = QTimer(self, interval=_INTERVAL_MS)
        timer.timeout.connect(self.catch_up)
        timer.start()

    def follow(self, session: "Session | None", claim: Claim | None = None) -> None:
        """Let go of the last session's copy. With a `claim`, go on in a recovered one."""
        self._discard()
        self._session, self._claim = session, claim
        self._given_up, self._warned = None, False

    def hand_over(self) -> Claim | None:
        """The present copy, to stand until the session that takes over the work has its own."""
        claim, self._claim = self._claim, None
        return claim

    def give_up(self) -> None:
        """The analyst has chosen to lose the unsaved work."""
        self._discard()
        self._given_up = self._session and self._session.project

    def catch_up(self) -> None:
        session = self._window.session
        if session is not self._session:
            self.follow(session)
        if session is None or not session.unsaved or session.project is self._given_up:
            self._discard()
            return
        project, file = session.project, session.file
        # By identity: comparing two large projects would take longer than writing one.
        state = project, file, file and file.stamp
        same = self._kept and all(new is old for new, old in zip(state, self._kept, strict=True))
        if same or "project" in self.tasks.running:
            return
        first, self._kept = not self._kept, state
        try:
            recovery = self._claimed().recovery
        except OSError as error:
            self._failed(ScoreDeskError(f"Cannot write in {_root()}: {error.strerror}."))
            return
        self.tasks.start(
            "project", "", lambda _: recovery.keep(project, file), self._done, self._failed
        )
        if first and project.data.unsaved and session.has_data:
            frame = session.dataset.frame
            self.tasks.start(
                "data", "", lambda _: recovery.keep_data(project, frame), id, self._failed
            )

    def _claimed(self) -> Claim:
        if self._claim is None:
            _root().mkdir(mode=0o700, parents=True, exist_ok=True)
            self._claim = Claim(_root() / secrets.token_hex(8))
        self._claim.folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        return self._claim

    def _done(self, _: None) -> None:
        self._warned = False

    def _failed(self, error: ScoreDeskError) -> None:
        if not self._warned:
            self._window.banner.show_warning(f"Autosave has failed, so save often. {error}")
        self._warned = True

    def _discard(self) -> None:
        self.tasks.stop_all()
        if self._claim is not None:
            self._claim.discard()
        self._claim, self._kept = None, ()
