"""Which databases the user has agreed to connect to, and their passwords, in memory alone."""

from collections.abc import Iterator
from contextlib import contextmanager

from scoredesk.core.address import parse_address
from scoredesk.engines.engine import EngineError, Server, TableName

_agreed: dict[str, dict[str, str]] = {}


class NotAgreed(EngineError):
    """A project names an `address` to which the user has not yet agreed to connect."""

    def __init__(self, address: str, table: TableName = (), how: str = "") -> None:
        super().__init__(address, table, how)
        self.address, self.table, self._how = address, table, how

    @property
    def where(self) -> str:
        """With the table, since to Spark that may be an address of its own."""
        table = f"in {'.'.join(self.table)!r} " if self.table else ""
        return f"This project's rows lie {table}at {self.address}."

    def __str__(self) -> str:
        return f"{self.where} {self._how or 'Agree to connect there first.'}"


class NeedsPassword(EngineError):
    """The server at `address` asks for a password, or has refused the one given."""

    def __init__(self, address: str, cause: str) -> None:
        super().__init__(address, cause)
        self.address, self._cause = address, cause

    def __str__(self) -> str:
        return self._cause


def agree(typed: str, password: str | None = None) -> str:
    """Allow connections to an address that the user has named. Gives it without any secret.

    The `password` of Spark Connect is its token.
    """
    address = parse_address(typed)
    secrets = _agreed.setdefault(address.shown, {})
    secrets.update(address.secrets)
    if password:
        secrets["token" if address.is_spark else "password"] = password
    return address.shown


def is_agreed(address: str) -> bool:
    return address in _agreed


def server_at(address: str, table: TableName = ()) -> Server:
    """It connects only when it is first asked something, with the secrets given by then."""
    parsed = parse_address(address)
    if not is_agreed(address):
        raise NotAgreed(parsed.shown, table)
    if parsed.is_spark:
        with needing("spark", "PySpark"):
            from scoredesk.engines.drivers.spark import Spark
        return Spark(address, _agreed[address])
    with needing("postgres", "psycopg"):
        from scoredesk.engines.drivers.postgres import Postgres
    return Postgres(address, _agreed[address])


@contextmanager
def needing(extra: str, library: str) -> Iterator[None]:
    try:
        yield
    except ImportError as error:
        raise EngineError(
            f"This engine needs {library}: install ScoreDesk with the extra `{extra}`, "
            f"as scoredesk[{extra}]."
        ) from error
