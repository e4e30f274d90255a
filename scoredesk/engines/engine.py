"""What is asked of an engine: its tables, their columns, and queries that can be cancelled."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from concurrent.futures import Future, wait
from dataclasses import dataclass
from enum import Enum, auto
from threading import Thread
from typing import TypeAlias

import pyarrow as pa

from scoredesk.core.errors import ScoreDeskError
from scoredesk.runtime.parallel import Progress, no_progress

# The parts of a table's name, such as ("risk", "loans").
TableName: TypeAlias = tuple[str, ...]

_SECONDS_BETWEEN_LOOKS = 0.05
_SECONDS_TO_STOP = 5


class EngineError(ScoreDeskError):
    """A query failed, or the connection did. Trying again may succeed, and nothing is lost."""


class TableChanged(EngineError):
    """The rows are no longer those that were opened."""


class Stored(Enum):
    """How a column is held. Whatever is none of the others is read as its text."""

    WHOLE = auto()
    FLOAT32 = auto()
    NUMBER = auto()
    TRUTH = auto()
    DATE = auto()
    TEXT = auto()


@dataclass(frozen=True)
class Work:
    """`run` waits for the engine, on a thread of its own. Another thread calls the rest.

    `share` is how much of it is done, or None where the engine cannot tell.
    """

    run: Callable[[], pa.Table]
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
    def reading(self, sql: str) -> Work:
        """A SELECT, not yet sent. Whatever goes wrong with it must be an `EngineError`."""

    def fetch(self, sql: str, progress: Progress = no_progress) -> pa.Table:
        found = watched(self.reading(sql), progress)
        self.traffic.queries += 1
        self.traffic.rows += len(found)
        return found


def watched(work: Work, progress: Progress) -> pa.Table:
    """Its result. When `progress` raises, or the user interrupts, the engine is told to stop."""
    result = Future[pa.Table]()

    def run() -> None:
        try:
            result.set_result(work.run())
        except BaseException as error:
            result.set_exception(error)

    progress(0, 0)
    # A daemon, so that a server that never answers cannot keep the program from ending.
    Thread(target=run, name="scoredesk query", daemon=True).start()
    try:
        while not wait([result], _SECONDS_BETWEEN_LOOKS).done:
            share = work.share()
            progress(*((0, 0) if share is None else (round(100 * share), 100)))
    except BaseException:
        # Again and again, since a query that has not yet begun would miss it.
        for _ in range(round(_SECONDS_TO_STOP / _SECONDS_BETWEEN_LOOKS)):
            work.cancel()
            if wait([result], _SECONDS_BETWEEN_LOOKS).done:
                break
        raise
    return result.result()
