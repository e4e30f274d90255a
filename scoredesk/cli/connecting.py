"""Asking before a project's address is connected to, and for a password that a server wants."""

import shlex
import sys
from argparse import ArgumentParser, Namespace
from getpass import getpass

from scoredesk.core.errors import ScoreDeskError

_MOST_QUESTIONS = 4


def add_connect_flag(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--connect",
        metavar="ADDRESS",
        help="agree to connect to this database, if the project's rows lie there",
    )


def run_connected(arguments: Namespace) -> int:
    """A command that stops for want of an answer has changed nothing, and is run again with it."""
    if getattr(arguments, "connect", None) is not None:
        from scoredesk.engines.addresses import agree

        agree(arguments.connect)
    for _ in range(_MOST_QUESTIONS):
        try:
            return int(arguments.run(arguments) or 0)
        except ScoreDeskError as error:
            if not _answered(error):
                raise
    return int(arguments.run(arguments) or 0)


def _answered(error: BaseException | None) -> bool:
    # Only an engine raises these, and loading its libraries would slow every other error.
    if "scoredesk.engines.addresses" not in sys.modules:
        return False
    from scoredesk.engines.addresses import NeedsPassword, NotAgreed, agree

    while error is not None and not isinstance(error, NotAgreed | NeedsPassword):
        error = error.__cause__
    if error is None:
        return False
    can_ask = _on_a_terminal()
    if isinstance(error, NotAgreed):
        if not can_ask:
            flag = f"--connect {shlex.quote(error.address)}"
            raise ScoreDeskError(f"{error.where} To connect there, add {flag}") from error
        print(f"{error.where} Connect there? [y/N] ", end="", file=sys.stderr, flush=True)
        if sys.stdin.readline().strip().casefold() not in ("y", "yes"):
            raise ScoreDeskError("Not connected, so nothing was done.") from error
        agree(error.address)
        return True
    try:
        password = getpass(f"{error} Type it: ") if can_ask else ""
    except EOFError:
        password = ""
    if not password:
        is_spark = error.address.startswith("sc:")
        ways = "SPARK_CONNECT_AUTHENTICATE_TOKEN" if is_spark else "PGPASSWORD or the password file"
        raise ScoreDeskError(f"{error} Give it in {ways}, or type it on a terminal.") from error
    agree(error.address, password)
    return True


def _on_a_terminal() -> bool:
    return all(stream is not None and stream.isatty() for stream in (sys.stdin, sys.stderr))
