"""A database server for the window's tests: DuckDB in memory, behind any PostgreSQL address."""

import threading

import duckdb
import pytest

from scoredesk.engines import addresses
from scoredesk.engines.drivers.duckdb_files import _STORED
from scoredesk.engines.engine import Engine, EngineError, Stored, Work
from scoredesk.jobs import engine_tables

ADDRESS = "postgresql://analyst@warehouse.invalid/risk"


class Server(Engine):
    """`asked` has each query's thread. While `held`, a query waits until it is cancelled."""

    dialect = "duckdb"

    def __init__(self):
        super().__init__()
        self.database = duckdb.connect()
        self.password, self.down, self.held = None, False, False
        self.asked, self.connections, self.waiting = [], 0, 0

    def put(self, name, frame):
        self.database.register("given", frame)
        self.database.execute(f'CREATE OR REPLACE TABLE "{name}" AS SELECT * FROM given')
        self.database.unregister("given")

    def connect(self, address):
        if not addresses.is_agreed(address):
            raise addresses.NotAgreed(address)
        self.connections += 1
        if self.password and addresses._agreed[address] != self.password:
            raise addresses.NeedsPassword(address, "The server asks for a password.")
        return self

    def tables(self, progress):
        return [("main", name) for name in self.fetch("SHOW TABLES", progress)["name"].to_pylist()]

    def source(self, table):
        return ".".join(f'"{part}"' for part in table)

    def columns(self, table, progress):
        found = self.fetch(f"DESCRIBE {self.source(table)}", progress).to_pylist()
        return {one["column_name"]: _STORED.get(one["column_type"], Stored.TEXT) for one in found}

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
            return cursor.sql(sql).to_arrow_table()

        return Work(run, cancelled.set)


@pytest.fixture
def server(monkeypatch):
    one = Server()
    monkeypatch.setattr(addresses, "_agreed", {})
    monkeypatch.setattr(engine_tables, "server_at", one.connect)
    yield one
    one.held = False
    assert threading.main_thread() not in one.asked, "a query ran on the window's thread"
