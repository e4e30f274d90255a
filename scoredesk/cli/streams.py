"""Standard output and standard error, made to behave alike on every system."""

import errno
import io
import os
import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, redirect_stderr, redirect_stdout
from typing import Any, TextIO, cast

# Windows reports a pipe whose reader has left as an invalid argument.
_READER_LEFT = (errno.EPIPE, errno.EINVAL)


@contextmanager
def steady_streams() -> Iterator[None]:
    """Pipes and files get UTF-8, and a reader that leaves early does not stop the job."""
    with ExitStack() as stack:
        for stream, redirect in ((sys.stdout, redirect_stdout), (sys.stderr, redirect_stderr)):
            if isinstance(stream, io.TextIOWrapper):
                # Windows would give them its code page, which lacks ≥ and most scripts.
                settled = stream.isatty() or os.environ.get("PYTHONIOENCODING")
                stream.reconfigure(encoding=None if settled else "utf-8", errors="backslashreplace")
                stack.enter_context(redirect(cast(TextIO, _Steady(stream))))
        yield


class _Steady:
    """Under `| head`, a command must still save its work and give its own exit status."""

    def __init__(self, stream: TextIO) -> None:
        self._stream = stream

    def __getattr__(self, name: str) -> Any:
        return getattr(self._stream, name)

    def write(self, text: str) -> int:
        with self._dropped_on_failure():
            self._stream.write(text)
        return len(text)

    def flush(self) -> None:
        with self._dropped_on_failure():
            self._stream.flush()

    @contextmanager
    def _dropped_on_failure(self) -> Iterator[None]:
        try:
            yield
        except OSError as error:
            # What is left in the buffer would fail again, when Python flushes it at exit.
            with open(os.devnull, "wb") as nowhere:  # noqa: PTH123
                os.dup2(nowhere.fileno(), self._stream.fileno())
            if error.errno not in _READER_LEFT:
                raise
