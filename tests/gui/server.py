"""A database server for the window's tests: DuckDB in memory, behind any PostgreSQL address."""

import threading
import traceback

import duckdb
import pytest

from scoredesk.engines import addresses
from scoredesk.engines.drivers.duckdb_files import _STORED
from scoredesk.engines.engine import EngineError, Server, Stored, TableExists, Work
from scoredesk.jobs import engine_tables, score_table
from scoredesk.runtime.parallel import no_progress

ADDRESS = "postgresql://analyst@warehouse.invalid/risk"


class Warehouse(Server):
    """`asked` has each query's thread. While `held`, a query waits until it is cancelled."""

    dialect = "duckdb"

    def __init__(self):
        super().__init__()
        self.database = duckdb.connect()
        self.password, self.down, self.held = None, False, False
        self.unwatched = []  # where each query came from that Cancel could not stop
        self.asked, self.connections, self.waiting = [], 0, 0

    def put(self, name, frame):
        self.database.register("given", frame)
        self.database.execute(f'CREATE OR REPLACE TABLE "{name}" AS SELECT * FROM given')
        self.database.unregister("given")

    def connect(self, address, table=()):
        if not addresses.is_agreed(address):
            raise addresses.NotAgreed(address, table)
        self.connections += 1
        if self.password and self.password not in str(addresses._agreed[address]):
            raise addresses.NeedsPassword(address, "The server asks for a password.")
        return self

    def tables(self, progress):
        return [("main", name) for name in self.fetch("SHOW TABLES", progress)["name"].to_pylist()]

    def source(self, table):
        return ".".join(f'"{part}"' for part in table)

    def columns(self, table, progress):
        found = self.fetch(f"DESCRIBE {self.source(table)}", progress).to_pylist()
        return {one["column_name"]: _STORED.get(one["column_type"], Stored.TEXT) for one in found}

    def fetch(self, sql, progress=no_progress):
        if progress is no_progress:
            self.unwatched.append("".join(traceback.format_stack(limit=12)))
        return super().fetch(sql, progress)

    def reading(self, sql):
        self.asked.append(threading.current_thread())
        cursor, cancelled = self.database.cursor(), threading.Event()

        def run():
            self.waiting += 1
            while self.held and not cancelled.wait(0.005):
                pass
            self.waiting -= 1
            if self.down or cancelled.is_set():
                raise EngineError("The connection to the server was lost.")
            return cursor.sql(_one_with(sql)).to_arrow_table()

        return Work(run, cancelled.set)

    def streaming(self, sql):
        work = self.reading(sql)
        return Work(lambda: (work.run() for _ in range(1)), work.cancel)

    def creating(self, table, sql, replace, spared):
        def run():
            made = f"CREATE {'OR REPLACE ' if replace else ''}TABLE {self.source(table)} AS "
            try:
                return self.database.cursor().execute(made + _one_with(sql)).fetchone()[0]
            except duckdb.CatalogException as error:
                raise TableExists(f"There is a table {'.'.join(table)} already.") from error

        return Work(run, lambda: None)


def _one_with(sql):
    """DuckDB's export opens with a WITH of its own, which those of the real servers do not."""
    return sql.replace("\nWITH stage1", "\n, stage1")


@pytest.fixture
def server(monkeypatch):
    one = Warehouse()
    monkeypatch.setattr(addresses, "_agreed", {})
    for jobs in (engine_tables, score_table):
        monkeypatch.setattr(jobs, "server_at", one.connect)
    yield one
    one.held = False
    assert threading.main_thread() not in one.asked, "a query ran on the window's thread"
    assert not one.unwatched, one.unwatched[0]
