"""The program that runs one plugin for `process.py`, until its input ends."""

import faulthandler
import os
import pickle
import signal
import sys
from typing import BinaryIO, NoReturn

from scoredesk.core.errors import ScoreDeskError
from scoredesk.plugin_host.discovery import find_sources
from scoredesk.plugin_host.faults import Plugin, title_of
from scoredesk.plugin_host.registry import IMPORT_SECONDS, Registry


def serve() -> NoReturn:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl+C is for ScoreDesk, which ends this
    requests, replies = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    # The plugin may print, or ask for input, without getting in the way.
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)
    sys.stdout = sys.stderr
    if sys.platform != "win32":
        # A plugin's own workers would hold this open, and ScoreDesk would wait for them.
        os.register_at_fork(after_in_child=faulthandler.disable)
        os.register_at_fork(after_in_child=replies.close)
    faulthandler.enable(replies)
    try:
        _answer(requests, replies)
    except (EOFError, BrokenPipeError, pickle.UnpicklingError):
        os._exit(0)  # without waiting for any thread of the plugin's


def _answer(requests: BinaryIO, replies: BinaryIO) -> NoReturn:
    origin, title = pickle.load(requests)
    plugin = None
    while True:
        packed_job, seconds = pickle.load(requests)
        try:
            # This watchdog needs neither the GIL nor ScoreDesk, which may have been killed.
            if plugin is None:
                faulthandler.dump_traceback_later(IMPORT_SECONDS, file=replies, exit=True)
                plugin = _load(origin, title)
            job = pickle.loads(packed_job)  # only now, as an option may be of the plugin's own type
            faulthandler.dump_traceback_later(seconds, file=replies, exit=True)
            reply: tuple[object, ScoreDeskError | None] = job(plugin), None
        except ScoreDeskError as error:
            reply = None, error
        faulthandler.cancel_dump_traceback_later()
        replies.write(pickle.dumps(reply, 5))
        replies.flush()


def _load(origin: str, title: str) -> Plugin:
    registry = Registry()
    for source in find_sources():
        if source.origin == origin:
            registry.load(origin, source.load)
    for plugin in registry.origins:
        if title_of(plugin) == title:
            return plugin
    gone = f"The {title} is no longer in {origin}. Reload the plugins."
    raise ScoreDeskError(str(registry.failures[0]) if registry.failures else gone)


if __name__ == "__main__":
    serve()
