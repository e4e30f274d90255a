"""What is asked of an engine: its tables, their columns, and queries that can be cancelled."""

import time
from abc import ABC, abstractmethod
from collections.abc import Callable, Generator, Sequence
from concurrent.futures import Future, wait
from contextlib import suppress
from dataclasses import dataclass
from enum import Enum, auto
from threading import Thread
from typing import Generic, TypeAlias, TypeVar

import pyarrow as pa

from scoredesk.core.errors import ScoreDeskError
from scoredesk.runtime.parallel import Progress, no_progress
from scoredesk.runtime.stopping import if_stopped

# The parts of a table's name, such as ("risk", "loans").
TableName: TypeAlias = tuple[str, ...]

# With a path after it, this names a folder of files that Spark reads as a table.
PARQUET = "parquet"

T = TypeVar("T")

_SECONDS_BETWEEN_LOOKS = 0.05
_SECONDS_TO_STOP = 10


class EngineError(ScoreDeskError):
    """A query failed, or the connection did. Trying again may succeed, and nothing is lost."""


class TableChanged(EngineError):
    """The rows are no longer those that were opened."""


class TableExists(ScoreDeskError):
    """The table to write is there already, and the user has not asked to replace it."""


class Stored(Enum):
    """How a column is held. Whatever is none of the others is read as its text."""

    WHOLE = auto()
    FLOAT32 = auto()
    NUMBER = auto()
    TRUTH = auto()
    DATE = auto()
    TEXT = auto()


@dataclass(frozen=True)
class Work(Generic[T]):
    """`run` waits for the engine, on a thread of its own. Another thread calls the rest.

    `share` is how much of it is done, or None where the engine cannot tell.
    """

    run: Callable[[], T]
    cancel: Callable[[], object]
    share: Callable[[], float | None] = lambda: None


@dataclass
class Traffic:
    """The queries that were answered, and the rows that those brought to hand."""

    queries: int = 0
    rows: int = 0


class Engine(ABC):
    """Safe to use from several threads. `dialect` is one of the SQL export's."""

    dialect: str
    # How many keys one scan counts by.
    most_keys = 48

    def __init__(self) -> None:
        self.traffic = Traffic()

    @abstractmethod
    def tables(self, progress: Progress = no_progress) -> list[TableName]:
        """The tables and views that the user may read."""

    @abstractmethod
    def source(self, table: TableName) -> str:
        """The table as it stands after FROM."""

    @abstractmethod
    def columns(self, table: TableName, progress: Progress = no_progress) -> dict[str, Stored]:
        """In the table's order."""

    @abstractmethod
    def reading(self, sql: str) -> Work[pa.Table]:
        """A SELECT, not yet sent. Whatever goes wrong with it must be an `EngineError`."""

    def digest(self, progress: Progress) -> bytes | None:
        """What changes whenever the table does, if the engine can tell without a query."""
        return None

    def fetch(self, sql: str, progress: Progress = no_progress) -> pa.Table:
        found = watched(self.reading(sql), progress)
        self.traffic.queries += 1
        self.traffic.rows += len(found)
        return found


class Server(Engine):
    """An engine with tables of its own, which can give out all their rows, and make another."""

    @abstractmethod
    def streaming(self, sql: str) -> Work[Generator[pa.Table, None, None]]:
        """As `reading`, in at least one part. `run` gives at once what will wait for them."""

    @abstractmethod
    def creating(
        self, table: TableName, sql: str, replace: bool, spared: Sequence[TableName]
    ) -> Work[int]:
        """Make a table of a SELECT's rows, and count them; or else change nothing.

        It never replaces one of `spared`, nor one that holds their rows.
        """

    def stream(self, sql: str, progress: Progress = no_progress) -> Generator[pa.Table, None, None]:
        work = self.streaming(sql)
        parts = work.run()
        step = Work(lambda: next(parts, None), work.cancel, work.share)
        try:
            while (part := watched(step, progress)) is not None:
                self.traffic.rows += len(part)
                yield part
            self.traffic.queries += 1
        finally:
            with suppress(ValueError):  # it is still waiting for a server that does not answer
                parts.close()


def watched(work: Work[T], progress: Progress) -> T:
    """Its result. When `progress` raises, or the user interrupts, the engine is told to stop."""
    result = Future[T]()

    def run() -> None:
        try:
            result.set_result(work.run())
        except BaseException as error:
            result.set_exception(error)

    def stop() -> None:
        # Again and again, since a query that has not yet begun would miss it.
        deadline = time.monotonic() + _SECONDS_TO_STOP
        while not result.done() and time.monotonic() < deadline:
            work.cancel()
            wait([result], _SECONDS_BETWEEN_LOOKS)

    progress(0, 0)
    with if_stopped(stop):
        try:
            # A daemon, so that a server that never answers cannot keep the program from ending.
            Thread(target=run, name="scoredesk query", daemon=True).start()
            while not wait([result], _SECONDS_BETWEEN_LOOKS).done:
                share = work.share()
                progress(*((0, 0) if share is None else (round(100 * share), 100)))
        except BaseException:
            stop()
            raise
    return result.result()
