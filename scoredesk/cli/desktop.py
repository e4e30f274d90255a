"""Add a menu entry and the .scoredesk file type, for the current user."""

from argparse import ArgumentParser, Namespace

from scoredesk.cli.output import tell


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("--remove", action="store_true", help="take them away again")


def run(arguments: Namespace) -> None:
    from scoredesk.gui.shell.system import check_qt_can_start

    check_qt_can_start(on_screen=False)

    from scoredesk.gui.shell import desktop

    tell(desktop.remove() if arguments.remove else desktop.add())
