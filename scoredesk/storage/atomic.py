"""Writing a file so that it is either whole and new, or untouched."""

import os
import secrets
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from scoredesk.core.errors import ScoreDeskError


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Give a path to write to, and move it over `path` once the block has finished."""
    real = path.resolve()  # write through a link, not over it
    draft = real.with_name(f".{real.stem[:40]}.{secrets.token_hex(4)}{real.suffix}")
    try:
        if real.exists() and not os.access(real, os.W_OK):
            raise PermissionError(0, "The file is read-only")
        yield draft
        with draft.open("rb+") as written:
            os.fsync(written.fileno())
        if real.exists():
            shutil.copymode(real, draft)
        draft.replace(real)
    except OSError as error:
        raise ScoreDeskError(f"Cannot write {path}: {error.strerror or error}.") from error
    finally:
        with suppress(OSError):
            draft.unlink()
