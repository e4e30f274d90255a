"""Open the window, on a data file or project if one is given."""

import sys
from argparse import ArgumentParser, Namespace
from pathlib import Path

from scoredesk.core.errors import ScoreDeskError


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("path", nargs="?", type=Path, metavar="DATA | PROJECT")


def run(arguments: Namespace) -> int:
    if arguments.path is not None and not arguments.path.exists():
        raise ScoreDeskError(f"There is no file or command {str(arguments.path)!r}.")

    from scoredesk.gui.shell.system import check_qt_can_start

    check_qt_can_start()

    from scoredesk.gui.shell.application import run_window

    return run_window(arguments.path)


def launch() -> int:
    """`scoredesk-gui [DATA | PROJECT]`. It may have no console, so the window tells of errors."""
    from scoredesk.gui.shell.system import check_qt_can_start

    try:
        check_qt_can_start()
    except ScoreDeskError as error:
        raise SystemExit(f"scoredesk: {error}") from error

    from scoredesk.gui.shell.application import run_window

    return run_window(Path(sys.argv[1]) if sys.argv[1:] else None)
