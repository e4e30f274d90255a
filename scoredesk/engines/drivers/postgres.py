"""PostgreSQL, through psycopg. Each query has a connection of its own, so none is ever stale."""

import secrets
from collections.abc import Generator, Iterator, Mapping, Sequence
from contextlib import closing, contextmanager, suppress
from typing import Any, TypeAlias

import psycopg
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv
from psycopg.conninfo import conninfo_to_dict

from scoredesk.core.errors import Cancelled, ScoreDeskError
from scoredesk.engines.addresses import NeedsPassword
from scoredesk.engines.engine import (
    EngineError,
    Server,
    Stored,
    TableExists,
    TableName,
    Work,
    watched,
)
from scoredesk.engines.phrases import PHRASES
from scoredesk.runtime.parallel import Progress, no_progress

_Connection: TypeAlias = psycopg.Connection[tuple[Any, ...]]

_PART_BYTES = 1 << 22
_LONGEST_NAME = 63  # bytes, after which the server cuts it short
_FLOAT_DIGITS = 15
_SECONDS_TO_CANCEL = 3
# The address may say otherwise. A server that has vanished is noticed in about a minute.
_DEFAULTS = {
    "connect_timeout": "10",
    "fallback_application_name": "ScoreDesk",
    "keepalives_idle": "30",
    "keepalives_interval": "10",
    "keepalives_count": "3",
}
# For the transaction alone, since a pooler may hand the connection on.
_SETTINGS = """
    SET LOCAL TimeZone = 'UTC'; SET LOCAL DateStyle = 'ISO, YMD';
    SET LOCAL IntervalStyle = 'postgres'; SET LOCAL extra_float_digits = 3;
    SET LOCAL standard_conforming_strings = on;
    SET LOCAL jit = off -- compiling a card's long CASEs is slow, and cannot be cancelled
"""
# Any other type comes as its text.
_TYPES = {
    psycopg.postgres.types[name].oid: held
    for name, held in {
        "int2": (Stored.WHOLE, pa.int16()),
        "int4": (Stored.WHOLE, pa.int32()),
        "int8": (Stored.WHOLE, pa.int64()),
        "float4": (Stored.FLOAT32, pa.float32()),
        "float8": (Stored.NUMBER, pa.float64()),
        "numeric": (Stored.NUMBER, pa.string()),
        "bool": (Stored.TRUTH, pa.bool_()),
        "date": (Stored.DATE, pa.date32()),
        "timestamp": (Stored.DATE, pa.timestamp("us")),
        "timestamptz": (Stored.DATE, pa.timestamp("us", "UTC")),
    }.items()
}
_TEXT = Stored.TEXT, pa.string()
_TABLES = """
    SELECT nspname, relname FROM pg_catalog.pg_class AS c
    JOIN pg_catalog.pg_namespace AS n ON n.oid = relnamespace
    WHERE relkind IN ('r', 'p', 'v', 'm', 'f') AND NOT relispartition
    AND nspname !~ '^pg_' AND nspname <> 'information_schema'
    AND has_schema_privilege(n.oid, 'USAGE') AND has_table_privilege(c.oid, 'SELECT')
    ORDER BY 1, 2
"""
# Whether it is one to spare, and whether it is a part of another. A view guards its own tables.
_IN_THE_WAY = """
    SELECT EXISTS (SELECT FROM unnest(%s::text[]) AS one WHERE to_regclass(one) = found),
        EXISTS (SELECT FROM pg_catalog.pg_inherits WHERE found IN (inhrelid, inhparent))
    FROM to_regclass(%s) AS found WHERE found IS NOT NULL
"""


class Postgres(Server):
    dialect = "postgres"

    def __init__(self, address: str, hidden: Mapping[str, str]) -> None:
        super().__init__()
        self._address, self._hidden = address, hidden

    def _visit(self) -> "_Visit":
        return _Visit(self._address, self._hidden)

    def tables(self, progress: Progress = no_progress) -> list[TableName]:
        found = self.fetch(_TABLES, progress)
        return list(zip(*(column.to_pylist() for column in found.columns), strict=True))

    def source(self, table: TableName) -> str:
        return PHRASES[self.dialect].name(*table)

    def columns(self, table: TableName, progress: Progress = no_progress) -> dict[str, Stored]:
        visit = self._visit()

        def run() -> dict[str, Stored]:
            with visit.transaction() as connection:
                described = _described(connection, f"SELECT * FROM {self.source(table)}")
            return {name: stored for name, stored, _ in described}

        if not (found := watched(Work(run, visit.cancel), progress)):
            raise ScoreDeskError(f"{'.'.join(table)} has no columns.")
        return found

    def reading(self, sql: str) -> Work[pa.Table]:
        work = self.streaming(sql)
        return Work(lambda: pa.concat_tables(work.run()), work.cancel)

    def streaming(self, sql: str) -> Work[Generator[pa.Table, None, None]]:
        visit = self._visit()

        def parts() -> Generator[pa.Table, None, None]:
            with visit.transaction() as connection:
                schema = pa.schema([(name, kind) for name, _, kind in _described(connection, sql)])
                # As CSV, which Arrow reads without making an object of each cell.
                wanted, text = f"COPY ({sql}\n) TO STDOUT (FORMAT csv, FORCE_QUOTE *)", bytearray()
                with connection.cursor().copy(wanted.encode()) as rows:
                    for row in rows:
                        text += row
                        if len(text) > _PART_BYTES:
                            yield _parsed(text, schema)
                            text = bytearray()
            yield _parsed(text, schema)

        return Work(parts, visit.cancel)

    def creating(
        self, table: TableName, sql: str, replace: bool, spared: Sequence[TableName]
    ) -> Work[int]:
        if len(table[-1].encode()) > _LONGEST_NAME:
            raise ScoreDeskError(f"PostgreSQL allows a name of at most {_LONGEST_NAME} bytes.")
        visit, shown = self._visit(), ".".join(table)

        def run() -> int:
            with visit.transaction(read_only=False) as connection:
                # A bare name would find a table in any schema, but make one only in the first.
                schema = table[:-1] or connection.execute("SELECT current_schema").fetchall()[0]
                if not schema[0]:
                    raise ScoreDeskError(f"Name the schema too, as in risk.{shown}.")
                new = self.source((*schema, table[-1]))
                draft = self.source((*schema, f"scoredesk_draft_{secrets.token_hex(6)}"))
                names = [self.source(one[-2:]) for one in spared]
                old = connection.execute(_IN_THE_WAY, [names, new]).fetchone()
                if old and any(old):
                    why = "holds the rows to score or the project's own" if old[0] else ""
                    raise ScoreDeskError(
                        f"{shown} {why or 'is partitioned, or a partition'}: choose another name."
                    )
                if old and not replace:
                    raise TableExists(f"There is a table {shown} already.")
                if old:  # so that a refusal comes before the work, and not after it
                    with connection.transaction(force_rollback=True):
                        connection.execute(f"DROP TABLE {new}".encode())
                # Under another name, so that the old table can be read meanwhile.
                rows = connection.execute(f"CREATE TABLE {draft} AS\n{sql}".encode()).rowcount
                if old:
                    connection.execute(f"DROP TABLE {new}".encode())
                connection.execute(
                    f"ALTER TABLE {draft} RENAME TO {self.source(table[-1:])}".encode()
                )
                visit.check()
                connection.commit()
            return rows

        return Work(run, visit.cancel)


class _Visit:
    """One connection and its one transaction, which another thread may cancel."""

    def __init__(self, address: str, hidden: Mapping[str, str]) -> None:
        self._address, self._hidden = address, hidden
        self._connection: _Connection | None = None
        self._cancelled = False

    @contextmanager
    def transaction(self, *, read_only: bool = True) -> Iterator[_Connection]:
        """Whatever is not committed within it is undone."""
        with closing(self._connect()) as connection:
            self._connection = connection
            try:
                self.check()
                connection.read_only = read_only
                connection.execute(_SETTINGS)
                yield connection
            except psycopg.Error as error:
                what = "The connection to PostgreSQL was lost" if connection.broken else ""
                raise EngineError(f"{what or 'PostgreSQL refused'}: {_cause(error)}") from error
            finally:
                self._connection = None

    def _connect(self) -> _Connection:
        try:
            settings: dict[str, Any] = conninfo_to_dict(self._address, **self._hidden)
        except psycopg.Error:
            # Its message may quote a secret.
            raise EngineError("The address has a part that PostgreSQL does not know.") from None
        try:
            return psycopg.connect(
                **{**_DEFAULTS, **settings, "client_encoding": "UTF8"}, prepare_threshold=None
            )
        except psycopg.Error as error:
            cause, tried = _cause(error), error.pgconn
        # Raised out here, since psycopg's error holds the connection, and that its password.
        if tried and tried.needs_password:
            raise NeedsPassword(self._address, f"{self._address} asks for a password.")
        if "password authentication failed" in cause:
            raise NeedsPassword(self._address, f"{self._address} refused the password.")
        raise EngineError(f"Cannot connect to {self._address}: {cause.rpartition('failed: ')[2]}")

    def check(self) -> None:
        if self._cancelled:
            raise Cancelled

    def cancel(self) -> None:
        self._cancelled = True
        if (connection := self._connection) is not None:
            with suppress(psycopg.Error):
                connection.cancel_safe(timeout=_SECONDS_TO_CANCEL)


def _cause(error: psycopg.Error) -> str:
    line = error.diag.message_primary or str(error).partition("\n")[0]
    return " ".join(line.split()).rstrip(".") + "."


def _described(connection: _Connection, sql: str) -> list[tuple[str, Stored, Any]]:
    found = connection.execute(f"SELECT * FROM ({sql}\n) AS t LIMIT 0".encode()).description
    return [(one.name, *_held_as(one)) for one in found or ()]


def _held_as(column: psycopg.Column) -> tuple[Stored, Any]:
    """A numeric that a float might round, as it would a long account number, stays text."""
    stored, kind = _TYPES.get(column.type_code, _TEXT)
    fits = stored is Stored.NUMBER and 0 < (column.precision or 0) <= _FLOAT_DIGITS
    return stored, pa.float64() if fits else kind


def _parsed(text: bytearray, schema: pa.Schema) -> pa.Table:
    if not text:
        return schema.empty_table()
    types = {
        str(at): pa.string() if pa.types.is_temporal(kind) else kind
        for at, kind in enumerate(schema.types)
    }
    found = pyarrow.csv.read_csv(
        pa.BufferReader(text),
        pyarrow.csv.ReadOptions(column_names=list(types), block_size=len(text) + 1),
        pyarrow.csv.ParseOptions(newlines_in_values=True, ignore_empty_lines=False),
        pyarrow.csv.ConvertOptions(
            column_types=types,
            null_values=[""],
            true_values=["t"],
            false_values=["f"],
            strings_can_be_null=True,
            quoted_strings_can_be_null=False,
        ),
    )
    columns = [
        _dates(column).cast(kind) if pa.types.is_temporal(kind) else column
        for column, kind in zip(found.columns, schema.types, strict=True)
    ]
    return pa.table(columns, schema=schema)


def _dates(texts: pa.ChunkedArray) -> pa.ChunkedArray:
    """Infinity is a blank, as is a year before 1 or after 9999."""
    return pc.if_else(pc.match_substring_regex(texts, "^[0-9]{4}-[^B]*$"), texts, None)
