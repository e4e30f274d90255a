"""The log of unexpected errors. It says where in the code they arose, and nothing of the data."""

import platform
import threading
import traceback
from contextlib import suppress
from datetime import datetime
from importlib import metadata
from pathlib import Path

from scoredesk.io.state import state_folder

_LARGEST_BYTES = 1 << 20
_one_at_a_time = threading.Lock()


def log_path() -> Path:
    return state_folder() / "errors.log"


def log_error(error: BaseException) -> Path | None:
    """The log's path, or None if it cannot be written."""
    path, time = log_path(), datetime.now().astimezone().isoformat(timespec="seconds")
    system = f"Python {platform.python_version()}, {platform.platform()}"
    entry = f"{time} ScoreDesk {metadata.version('scoredesk')}, {system}\n{_account(error)}\n"
    try:
        with _one_at_a_time:
            path.parent.mkdir(parents=True, exist_ok=True)
            if path.exists() and path.stat().st_size > _LARGEST_BYTES:
                with suppress(PermissionError):  # another program holds it, so it grows for now
                    path.replace(path.with_suffix(".old.log"))
            with path.open("a", encoding="utf-8", errors="backslashreplace") as log:
                log.write(entry)
    except OSError:
        return None
    return path


def _account(error: BaseException | None) -> str:
    """Each error's type and calls. Messages and notes are left out: they quote values."""
    lines: list[str] = []
    seen = set()
    while error is not None and id(error) not in seen:
        seen.add(id(error))
        lines.append(f"{'caused by ' * bool(lines)}{type(error).__qualname__}\n")
        # Nor is the source quoted: a script or a generated module may have values in it.
        for frame, line in traceback.walk_tb(error.__traceback__):
            lines.append(f"  {frame.f_code.co_filename}:{line} in {frame.f_code.co_qualname}\n")
        error = error.__cause__ or error.__context__
    return "".join(lines)
