"""Spark, through PySpark: the session of this process, or one at a Spark Connect server."""

import re
import secrets
import threading
import time
from collections.abc import Callable, Generator, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from itertools import islice
from typing import Any, TypeVar

import pyarrow as pa
from py4j.protocol import Py4JError, Py4JJavaError
from pyspark.errors import AnalysisException, PySparkException

from scoredesk.core.address import SPARK
from scoredesk.core.errors import Cancelled, ScoreDeskError
from scoredesk.engines.addresses import NeedsPassword, needing
from scoredesk.engines.drivers.spark_sessions import beside_the_active_session, through_connect
from scoredesk.engines.engine import (
    PARQUET,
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

T = TypeVar("T")

_PART_CELLS = 1 << 18
_SECONDS_TO_WIND_DOWN = 5
_FAULTS = (PySparkException, Py4JError, OSError)
_STORED = {
    **dict.fromkeys(("byte", "short", "integer", "long"), Stored.WHOLE),
    **dict.fromkeys(("double", "decimal"), Stored.NUMBER),
    **dict.fromkeys(("date", "timestamp", "timestamp_ntz"), Stored.DATE),
    "float": Stored.FLOAT32,
    "boolean": Stored.TRUTH,
}
_name = PHRASES["spark"].name


class Spark(Server):
    """A table is one of the catalog's, a temporary view, or `PARQUET` and a folder."""

    dialect = "spark"

    def __init__(self, address: str, hidden: Mapping[str, str]) -> None:
        super().__init__()
        self._address, self._hidden = address, hidden
        self._session: Any = None
        self._connecting = threading.Lock()

    def tables(self, progress: Progress = no_progress) -> list[TableName]:
        def listed(job: _Job) -> list[TableName]:
            spaces = [row[0] for row in job.sql("SHOW NAMESPACES").collect()]
            rows = (row for one in spaces for row in job.sql(f"SHOW TABLES IN {one}").collect())
            return sorted({(space, name) if space else (name,) for space, name, _ in rows})

        return watched(self._work(listed), progress)

    def source(self, table: TableName) -> str:
        if table[:-1] == (PARQUET,):  # whose path Spark takes for a pattern
            return _name(PARQUET, re.sub(r"[][{}*?]", r"\\\g<0>", table[-1]))
        return _name(*table)

    def columns(self, table: TableName, progress: Progress = no_progress) -> dict[str, Stored]:
        sql = f"SELECT * FROM {self.source(table)}"
        fields = watched(self._work(lambda job: job.sql(sql).schema.fields), progress)
        return {one.name: _STORED.get(one.dataType.typeName(), Stored.TEXT) for one in fields}

    def reading(self, sql: str) -> Work[pa.Table]:
        return self._work(lambda job: job.sql(sql).toArrow())

    def streaming(self, sql: str) -> Work[Generator[pa.Table, None, None]]:
        job = _Job()

        def parts() -> Generator[pa.Table, None, None]:
            with self._running(job):
                found = job.sql(sql)
                yield (empty := found.limit(0).toArrow())
                job.begin(job.session)  # each part is asked for on another thread
                rows, most = found.toLocalIterator(), max(_PART_CELLS // empty.num_columns, 1000)
                while some := list(islice(rows, most)):
                    columns = map(_arrow, zip(*some, strict=True), empty.schema.types)
                    yield pa.table(list(columns), schema=empty.schema)
                    job.check()

        return Work(parts, job.cancel)

    def creating(
        self, table: TableName, sql: str, replace: bool, spared: Sequence[TableName]
    ) -> Work[int]:
        """Spark has no transactions, so the rows go into a draft, which is then renamed."""

        def create(job: _Job) -> int:
            session, new = job.session, _name(*table)
            draft, aside = (
                _name(*table[:-1], f"scoredesk_{role}_{secrets.token_hex(6)}")
                for role in ("draft", "replaced")
            )
            if exists := session.catalog.tableExists(new):
                self._check_may_go(session, table, spared)
                if not replace:
                    raise TableExists(f"There is a table {'.'.join(table)} already.")
            try:
                # Empty at first: only a table that exists can be dropped with its files.
                job.may_stop(False)
                job.sql(f"CREATE TABLE {draft} AS SELECT * FROM ({sql}\n) LIMIT 0")
                job.may_stop(True)
                job.sql(f"INSERT INTO {draft}\n{sql}")
                rows = int(job.sql(f"SELECT COUNT(*) FROM {draft}").collect()[0][0])
                job.may_stop(False)
                job.check()
                if exists:
                    session.sql(f"ALTER TABLE {new} RENAME TO {aside}")
                try:
                    session.sql(f"ALTER TABLE {draft} RENAME TO {new}")
                except _FAULTS:
                    if exists:
                        session.sql(f"ALTER TABLE {aside} RENAME TO {new}")
                    raise
            except BaseException:
                job.wind_down()
                session.sql(f"DROP TABLE IF EXISTS {draft}")
                raise
            session.sql(f"DROP TABLE IF EXISTS {aside}")
            return rows

        return self._work(create)

    def _check_may_go(self, session: Any, table: TableName, spared: Sequence[TableName]) -> None:
        def whole_name(one: TableName) -> tuple[str, ...]:
            found = session.catalog.getTable(_name(*one))
            return found.catalog, *(found.namespace or ()), found.name

        def files(one: TableName) -> set[str]:
            return set(session.sql(f"SELECT * FROM {self.source(one)}").inputFiles())

        shown = ".".join(table)
        if session.catalog.getTable(_name(*table)).tableType in ("VIEW", "TEMPORARY"):
            raise ScoreDeskError(f"{shown} is a view: choose another name.")
        for one in spared:
            with suppress(AnalysisException):  # it is a folder, or lies in another engine
                if files(one) & files(table) or whole_name(one) == whole_name(table):
                    raise ScoreDeskError(
                        f"{shown} holds the rows to score or the project's own: "
                        "choose another name."
                    )

    def _work(self, do: Callable[["_Job"], T]) -> Work[T]:
        job = _Job()

        def run() -> T:
            with self._running(job):
                return do(job)

        return Work(run, job.cancel, job.share)

    @contextmanager
    def _running(self, job: "_Job") -> Iterator[None]:
        try:
            with self._connecting:
                self._session = self._session or self._connect()
                job.begin(self._session)
            yield
        except _FAULTS as error:
            if not isinstance(error, AnalysisException):
                self._session = None  # it may be lost, and another costs little
            cause = _cause(error)
            for secret in filter(None, self._hidden.values()):
                cause = cause.replace(secret, "…")
            if "UNAUTHENTICATED" in str(error):
                asked = "refused the token" if "token" in self._hidden else "asks for a token"
                raise NeedsPassword(self._address, f"{self._address} {asked}.") from None
            raise EngineError(f"Spark failed: {cause}") from None
        finally:
            job.end()

    def _connect(self) -> Any:
        if self._address == SPARK:
            return beside_the_active_session()
        with needing("spark", "PySpark's Connect client"):
            return through_connect(self._address, self._hidden)


class _Job:
    """Spark's jobs for one piece of work, marked so that no others are watched or cancelled."""

    def __init__(self) -> None:
        self.session: Any = None
        self._mark, self._cancelled, self._shielded = secrets.token_hex(8), False, False
        self._context: Any = None
        self._share: float | None = None
        self._lock = threading.Lock()

    def begin(self, session: Any) -> None:
        """Spark keeps the mark for the thread."""
        self.session = session
        if hasattr(session, "_jsparkSession"):
            self._context = session.sparkContext
            self._context.setJobGroup(self._mark, "ScoreDesk", interruptOnCancel=True)
            # Or this session would go on reading the files that a table once had.
            session._jsparkSession.sessionState().catalog().invalidateAllCachedTables()
        else:
            session.addTag(self._mark)
            session.registerProgressHandler(self._note_share)

    def end(self) -> None:
        if self.session is not None and self._context is None:
            self.session.removeProgressHandler(self._note_share)

    def sql(self, text: str) -> Any:
        self.check()
        return self.session.sql(text)

    def check(self) -> None:
        if self._cancelled:
            raise Cancelled

    def may_stop(self, allowed: bool) -> None:
        """While it may not, a cancelling is noted, and Spark is not told."""
        with self._lock:
            self._shielded = not allowed

    def wind_down(self) -> None:
        """Tasks outlive a job that has failed, and would write into a folder that is gone."""
        self.may_stop(False)
        for _ in range(_SECONDS_TO_WIND_DOWN):
            time.sleep(1)
            if not any(one.numActiveTasks for one in self._stages()):
                break

    def cancel(self) -> None:
        self._cancelled = True
        with self._lock, suppress(*_FAULTS):
            if self._shielded or self.session is None:
                return
            if self._context is None:
                self.session.interruptTag(self._mark)
            elif self._context._jsc is not None:  # or it has been stopped
                self._context.cancelJobGroup(self._mark)

    def share(self) -> float | None:
        """Of the largest stage, which is the scan."""
        if stages := self._stages():
            self._note([(one.numTasks, one.numCompletedTasks) for one in stages])
        return self._share

    def _stages(self) -> list[Any]:
        """Spark Connect cannot be asked for them."""
        if self._context is not None and self._context._jsc is not None:
            with suppress(*_FAULTS):
                tracker = self._context.statusTracker()
                jobs = filter(None, map(tracker.getJobInfo, tracker.getJobIdsForGroup(self._mark)))
                stages = (tracker.getStageInfo(one) for job in jobs for one in job.stageIds)
                return list(filter(None, stages))
        return []

    def _note_share(self, stages: Any, **_: object) -> None:
        self._note([(one.num_tasks, one.num_completed_tasks) for one in stages or ()])

    def _note(self, stages: Sequence[tuple[int, int]]) -> None:
        tasks, done = max(stages, default=(0, 0))
        self._share = done / tasks if tasks > 1 else None


def _arrow(cells: Sequence[Any], kind: Any) -> pa.Array:
    if getattr(kind, "tz", None):  # PySpark gives them in this machine's time, without a zone
        cells = [cell and cell.astimezone() for cell in cells]
    return pa.array(cells, kind)


def _cause(error: Exception) -> str:
    """Its first line. Java's own words are out of reach once Java has gone."""
    text = str(error) if not isinstance(error, Py4JJavaError) else "Java has stopped"
    if isinstance(error, Py4JJavaError):
        with suppress(*_FAULTS):
            text = error.java_exception.getMessage() or error.java_exception.toString()
    if "JAVA_GATEWAY_EXITED" in text:
        return "It needs Java 17 or later, on the PATH or in JAVA_HOME."
    if details := re.search(r'details = "(.*)"', text):
        text = details[1]
    return text.strip().partition("\n")[0].partition(" SQLSTATE")[0][:300].rstrip(".;") + "."
