"""The menu entry and the `.scoredesk` file type, for the current user alone."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from importlib import metadata
from pathlib import Path
from subprocess import SubprocessError

from scoredesk.core.errors import ScoreDeskError

if sys.platform == "win32":
    from scoredesk.gui.shell.desktop import windows as system
else:
    from scoredesk.gui.shell.desktop import linux as system

SUPPORTED = sys.platform != "darwin"
_LAUNCHER = "scoredesk-gui"


def add() -> str:
    """Add both, or bring them up to date, and say so."""
    with _explained():
        system.add(launcher())
    return "ScoreDesk is in your applications menu, and opens .scoredesk files."


def remove() -> str:
    with _explained():
        system.remove()
    return "The menu entry and the file type are removed."


def launcher() -> Path:
    """The windowed program of this installation, which need not be on the PATH."""
    if getattr(sys, "frozen", False):
        return Path(sys.executable).with_stem(_LAUNCHER)
    for file in metadata.files("scoredesk") or ():
        if file.name in (_LAUNCHER, f"{_LAUNCHER}.exe"):
            return Path(file.locate()).resolve()
    raise ScoreDeskError(f"This installation has no {_LAUNCHER}. Install ScoreDesk again.")


@contextmanager
def _explained() -> Iterator[None]:
    if not SUPPORTED:
        raise ScoreDeskError(f"There is no menu entry on macOS: start {_LAUNCHER} instead.")
    try:
        yield
    except (OSError, SubprocessError) as error:
        raise ScoreDeskError(f"Cannot change the menu entry or the file type. {error}") from error
