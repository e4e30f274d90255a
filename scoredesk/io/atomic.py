"""Writing a file so that it is either whole and new, or untouched."""

import glob
import os
import secrets
import shutil
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import TypeVar

from scoredesk.core.errors import ScoreDeskError

# A draft untouched for so long was left by a program that was killed.
_ABANDONED_SECONDS = 24 * 3600
# On Windows, a virus scanner or an indexer holds a file for a moment, above all a new one.
_PAUSES = (0.02, 0.08, *[0.1] * 19)

T = TypeVar("T")
_drafts: set[Path] = set()


@contextmanager
def replacing(path: Path, check: Callable[[], None] = lambda: None) -> Iterator[Path]:
    """Give a path to write to, and move it over `path` once the block has finished.

    `check` may forbid the move by raising. It runs before each try, since the program that held
    the file may have been writing it.
    """
    real = path.resolve()  # write through a link, not over it
    draft = real.with_name(f".{real.stem[:40]}.draft-{secrets.token_hex(4)}{real.suffix}")

    def swap() -> None:
        check()
        draft.replace(real)

    _drafts.add(draft)
    try:
        if real.exists() and not os.access(real, os.W_OK):
            raise OSError(0, "The file is read-only")
        yield draft
        with patiently(lambda: draft.open("rb+")) as written:
            os.fsync(written.fileno())
        if real.exists():
            shutil.copymode(real, draft)
        patiently(swap)
        _remove_abandoned_drafts(real)
    except PermissionError as error:
        raise ScoreDeskError(
            f"Cannot write {path}: its folder is read-only, or another program, such as Excel, "
            "has it open."
        ) from error
    except OSError as error:
        raise ScoreDeskError(f"Cannot write {path}: {error.strerror or error}.") from error
    finally:
        _discard(draft)


def patiently(action: Callable[[], T]) -> T:
    """Do something to a file, waiting about two seconds for another program to let go of it."""
    for pause in _PAUSES:
        with suppress(PermissionError):
            return action()
        time.sleep(pause)
    return action()


def discard_drafts() -> None:
    """For a program that is told to stop while it writes, on whichever thread."""
    for draft in list(_drafts):
        _discard(draft)


def _discard(draft: Path) -> None:
    with suppress(OSError):
        draft.unlink()
    _drafts.discard(draft)


def _remove_abandoned_drafts(path: Path) -> None:
    with suppress(OSError):
        for draft in path.parent.glob(f".{glob.escape(path.stem[:40])}.draft-{'[0-9a-f]' * 8}*"):
            if time.time() - draft.stat().st_mtime > _ABANDONED_SECONDS:
                draft.unlink()
