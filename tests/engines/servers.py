"""The servers of `.ci/engines`, each with a way to give it rows that does not use ScoreDesk."""

import itertools
import os
import time

import pyarrow as pa

from tests.engines.accounts import as_parts

_numbers = itertools.count()
_IN_POSTGRES = {"b": "boolean", "i": "bigint", "f": "float8", "M": "timestamp"}


def quoted(name):
    return '"' + name.replace('"', '""') + '"'


def soon(condition):
    deadline = time.monotonic() + 30
    while not (found := condition()) and time.monotonic() < deadline:
        time.sleep(0.05)
    return found


class Postgres:
    slow = "SELECT pg_sleep(100) AS asleep"

    def __init__(self):
        self.address = self.as_role("postgres")
        self.run("DROP SCHEMA IF EXISTS risk CASCADE; CREATE SCHEMA risk")

    def as_role(self, role):
        return f"postgresql://{role}@/postgres?host={os.environ['SCOREDESK_ENGINES']}"

    def connect(self):
        import psycopg

        return psycopg.connect(self.address, autocommit=True)

    def run(self, sql):
        with self.connect() as connection:
            cursor = connection.execute(sql)
            return cursor.fetchall() if cursor.description else None

    def holding(self, frame):
        name = f"risk.rows_{next(_numbers)}"
        kinds = (f"{quoted(n)} {_IN_POSTGRES.get(frame[n].dtype.kind, 'text')}" for n in frame)
        self.run(f"CREATE TABLE {name} ({', '.join(kinds)})")
        with self.connect() as one, one.cursor().copy(f"COPY {name} FROM STDIN CSV") as copy:
            copy.write(frame.to_csv(index=False, header=False))
        return name

    table_of = holding

    def read(self, name):
        with self.connect() as connection:
            cursor = connection.execute(f"SELECT * FROM {name}")
            columns = zip(*cursor.fetchall(), strict=True)
            names = [one.name for one in cursor.description]
        return pa.table(list(map(pa.array, columns)), names).to_pandas()

    def contents(self):
        return self.run("SELECT oid FROM pg_class WHERE relnamespace = 'risk'::regnamespace")

    def busy(self):
        """The server's processes that are in the slow query."""
        return self.run("SELECT pid FROM pg_stat_activity WHERE wait_event = 'PgSleep'")


class Spark:
    address = "spark"
    slow = "SELECT MAX(MD5(CAST(id AS STRING))) AS asleep FROM RANGE(0, 4000000000, 1, 4000)"

    def __init__(self, session, folder):
        self.session, self.folder = session, folder
        self.run("CREATE SCHEMA IF NOT EXISTS risk")

    def run(self, sql):
        return self.session.sql(sql).collect()

    def holding(self, frame):
        return str(as_parts(frame, self.folder / f"rows [{next(_numbers)}] ${{spark.app.name}}"))

    def table_of(self, frame):
        name = f"rows_{next(_numbers)}"
        rows = self.session.read.parquet(str(as_parts(frame, self.folder / name)))
        rows.write.saveAsTable(f"risk.{name}")
        return f"risk.{name}"

    def read(self, name):
        self.session.catalog.refreshTable(name)
        return self.session.table(name).toArrow().to_pandas()

    def contents(self):
        return self.run("SHOW TABLES IN risk"), sorted(self.folder.glob("warehouse/risk.db/*"))

    def busy(self):
        return self.session.sparkContext.statusTracker().getActiveJobsIds()
