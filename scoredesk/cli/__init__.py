"""The `scoredesk` command. Each command's module imports the heavy libraries only to run."""

import argparse
import errno
import signal
import sys
import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from importlib import import_module, metadata
from typing import NoReturn

from scoredesk.cli.connecting import add_connect_flag, run_connected
from scoredesk.cli.plugin_flags import add_plugin_flags
from scoredesk.cli.streams import steady_streams
from scoredesk.core.address import without_secrets
from scoredesk.core.errors import ScoreDeskError
from scoredesk.io.atomic import discard_drafts
from scoredesk.runtime.stopping import clear_up

_COMMANDS = (
    "bin",
    "derive",
    "samples",
    "compare",
    "fit",
    "infer",
    "import",
    "evaluate",
    "models",
    "grades",
    "calibrate",
    "reasons",
    "score",
    "monitor",
    "document",
    "export",
    "plugins",
    "desktop",
)
_MODULES = {"import": "import_card"}
_WITHOUT_PROJECTS = ("plugins", "desktop")
_NO_ROOM = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise ScoreDeskError(f"{message}. See `{self.prog} --help`.")


def main(arguments: Sequence[str] | None = None) -> int:
    """Run a command. A user's mistake exits 2 with one line that names the cause."""
    given = list(sys.argv[1:] if arguments is None else arguments)
    if not given or given[0] not in (*_COMMANDS, "open", "-h", "--help", "--version"):
        given.insert(0, "open")
    with steady_streams():
        try:
            with _leaving_no_drafts():
                return _run(given)
        except ScoreDeskError as error:
            print("scoredesk:", *without_secrets(str(error)).split(), file=sys.stderr)
            return 2
        except KeyboardInterrupt:
            return 130
        except OSError as error:
            if error.errno not in _NO_ROOM:
                raise
            print(f"scoredesk: Cannot write the output: {error.strerror}.", file=sys.stderr)
            return 2


def _run(given: Sequence[str]) -> int:
    try:
        return run_connected(_parser(given).parse_args(given))
    finally:
        if sys.stdout is not None:
            sys.stdout.flush()


@contextmanager
def _leaving_no_drafts() -> Iterator[None]:
    """A signal to stop would otherwise end Python without any of its clearing up."""

    def stop(number: int, _: object) -> None:
        clear_up()
        discard_drafts()
        signal.signal(number, signal.SIG_DFL)
        signal.raise_signal(number)

    on_main_thread = threading.current_thread() is threading.main_thread()
    stops = [
        one
        for one in signal.Signals
        if one.name in ("SIGTERM", "SIGHUP")
        and on_main_thread
        and signal.getsignal(one) is signal.SIG_DFL  # nohup's wish is kept
    ]
    for one in stops:
        signal.signal(one, stop)
    try:
        yield
    finally:
        for one in stops:
            signal.signal(one, signal.SIG_DFL)


def _parser(given: Sequence[str]) -> argparse.ArgumentParser:
    parser = _Parser(
        prog="scoredesk",
        usage="scoredesk [DATA | PROJECT]\n       scoredesk COMMAND ...",
        description="Exact binning and scorecards. Without a command, it opens the window.",
    )
    parser.add_argument("--version", action="version", version=metadata.version("scoredesk"))
    commands = parser.add_subparsers(title="commands", metavar="COMMAND", prog="scoredesk")
    every = ("open", *_COMMANDS)
    for name in [given[0]] if given[0] in every else every:  # the rest would only slow the start
        module = import_module(f"scoredesk.cli.{_MODULES.get(name, name)}")
        command = commands.add_parser(name, help=module.__doc__, description=module.__doc__)
        module.add_arguments(command)
        if name not in _WITHOUT_PROJECTS:
            add_connect_flag(command)
        command.set_defaults(run=module.run)
        if name == given[0]:
            add_plugin_flags(command, name, given[1:])
    return parser
