"""A plugin in a process of its own, which is the only thing that can always be stopped.

Requests and replies are pickles on its standard streams. `serving.py` is the other end.
"""

import io
import os
import pickle
import re
import subprocess
import sys
import threading
import weakref
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from typing import Any, cast

from scoredesk.core.errors import ScoreDeskError
from scoredesk.plugin_host.discovery import Source
from scoredesk.plugin_host.faults import Plugin, own_code, own_line, title_of
from scoredesk.runtime.stopping import if_stopped
from scoredesk.runtime.waiting import Watcher

SECONDS_VARIABLE = "SCOREDESK_PLUGIN_SECONDS"
# Ample for numba to compile a plugin's kernels on their first use.
_SECONDS = 30
# A quick call is left to end even if it is no longer wanted, because starting again takes a second.
_PATIENCE, _SECONDS_BETWEEN_LOOKS = 0.25, 0.05
# The application folder's launcher knows these arguments too.
_SERVE = ("-P", "-m", "scoredesk.plugin_host.serving")


class PluginProcess:
    """It starts at the first call. Calls take turns, so that a plugin never has two processes."""

    def __init__(self, plugin: Plugin, source: Source) -> None:
        self._title, self._root = title_of(plugin), own_code(type(plugin).__module__)
        self._greeting = source.origin, self._title
        self._turn = threading.Lock()
        self._process: subprocess.Popen[bytes] | None = None
        # By the options. Without this, each of a hundred variables would wait out the time limit.
        self._stopped: dict[str, str] = {}

    def call(self, job: Callable[[Plugin], Any], options: object, watch: Watcher) -> Any:
        """`job` of the plugin over there. `watch` may raise, which ends the process."""
        look = partial(watch, f"the {self._title}")
        while not self._turn.acquire(timeout=_SECONDS_BETWEEN_LOOKS):
            look()
        try:
            if repr(options) in self._stopped:
                raise ScoreDeskError(self._stopped[repr(options)])
            seconds = _time_limit()
            reply = self._ask(pickle.dumps((pickle.dumps(job, 5), seconds), 5), look)
            if isinstance(reply, bytes):
                self._stopped[repr(options)] = self._cause(
                    reply.decode("ascii", "replace"), seconds
                )
                raise ScoreDeskError(self._stopped[repr(options)])
        finally:
            self._turn.release()
        result, error = reply
        if error is not None:
            raise error
        return result

    def retire(self) -> None:
        """End the process now or, if it is at work, once the plugin has been let go of."""
        if self._turn.acquire(blocking=False):
            if self._process is not None:
                self._end()
                self._process = None
            self._turn.release()

    def _ask(self, request: bytes, look: Callable[[], None]) -> Any:
        if self._process is None or self._process.poll() is not None:
            self._process = _start()
            self._end = weakref.finalize(self, _end, self._process)
            request = pickle.dumps(self._greeting) + request
        process, replies = self._process, list[Any]()
        # A pipe cannot be read with a time limit on Windows, so a thread waits on it.
        thread = threading.Thread(
            target=lambda: replies.append(_exchange(process, request)), daemon=True
        )
        thread.start()
        try:
            with if_stopped(process.kill):
                thread.join(_PATIENCE)
                while thread.is_alive():
                    look()
                    thread.join(_SECONDS_BETWEEN_LOOKS)
        except BaseException:
            process.kill()
            process.wait()
            raise
        return replies[0]

    def _cause(self, last_words: str, seconds: int) -> str:
        """From what `faulthandler` wrote, which has its files' names in ASCII."""
        found = re.findall(r'File "(.*)", line (\d+)', last_words)
        places = ((file, int(line)) for file, line in found)
        where = own_line(self._root.encode("ascii", "backslashreplace").decode(), places)
        late = last_words.startswith("Timeout")
        what = f"was stopped after {seconds:,} s without an answer" if late else "crashed"
        return (
            f"The {self._title} {what}{where}. "
            "To run it again, change an option or reload the plugins."
        )


def _time_limit() -> int:
    text = os.environ.get(SECONDS_VARIABLE) or str(_SECONDS)
    if not re.fullmatch("[1-9][0-9]{0,5}", text):
        raise ScoreDeskError(f"{SECONDS_VARIABLE} must be a whole number from 1 to 999999.")
    return int(text)


def _start() -> "subprocess.Popen[bytes]":
    return subprocess.Popen(
        [sys.executable, *_SERVE],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=None if sys.__stderr__ else subprocess.DEVNULL,  # a window may have no console
        env=os.environ | {"PYTHONPATH": os.pathsep.join(filter(None, sys.path))},
    )


def _exchange(process: "subprocess.Popen[bytes]", request: bytes) -> Any:
    """The reply or, as bytes, whatever the process wrote as it ended."""
    assert process.stdin is not None
    replies = cast(io.BufferedReader, process.stdout)
    last_words = b""
    with suppress(OSError, ValueError, EOFError, pickle.UnpicklingError):
        process.stdin.write(request)
        process.stdin.flush()
        if replies.peek(1).startswith(pickle.PROTO):
            return pickle.load(replies)
        # Windows also reports a fault that is then caught, and that process would wait for more.
        process.stdin.close()
        last_words = replies.read()
    _end(process)
    return last_words


def _end(process: "subprocess.Popen[bytes]") -> None:
    process.kill()
    process.wait()
    with suppress(OSError), process:  # which closes its pipes
        pass
