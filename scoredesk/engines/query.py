"""One scan of a table, built up from named values that may each use the earlier ones."""

import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

import pyarrow as pa

from scoredesk.engines.engine import Engine, TableName
from scoredesk.engines.phrases import PHRASES, case
from scoredesk.exports.steps.program import NO_STEPS
from scoredesk.exports.steps.step import Kind, Op, Step, step, worth_naming
from scoredesk.exports.steps.to_sql import SqlSteps
from scoredesk.runtime.parallel import Progress

_NAME = re.compile(r"\bsd_[0-9]+\b")


@dataclass(frozen=True)
class Value:
    """A key that a query has named: text, or else a number."""

    name: str
    is_text: bool = False


class Query:
    """Only the first stage sees the table's own names, so no name of ours can clash with one."""

    def __init__(self, engine: Engine, table: TableName) -> None:
        self.engine, self._source = engine, engine.source(table)
        self.say = PHRASES[engine.dialect]
        self._names: dict[str, str] = {}
        self._depths: dict[str, int] = {}
        self._steps = _Steps(self)

    def column(self, header: str) -> str:
        return self._named(self.say.name(header), 0)

    def named(self, sql: str) -> str:
        """A name for the value, which is worked out once however often it is asked for."""
        if sql in self._depths:
            return sql
        return self._named(
            sql, 1 + max((self._depths.get(n, 0) for n in _NAME.findall(sql)), default=0)
        )

    def _named(self, sql: str, depth: int) -> str:
        name = self._names.setdefault(sql, f"sd_{len(self._names)}")
        self._depths.setdefault(name, depth)
        return name

    def as_step(self, sql: str, kind: Kind) -> Step:
        """For the steps of a formula to use."""
        return step(Op.CELL, kind, detail=self.named(sql))

    def of_step(self, result: Step) -> str:
        return self._steps.named(result)

    @property
    def rows(self) -> str:
        """What stands after FROM: a row of every named value for each of the table's."""
        stages = defaultdict[int, list[str]](list)
        for sql, name in self._names.items():
            stages[self._depths[name]].append(f"{sql} AS {name}")
        found = f"SELECT {', '.join(stages.pop(0, ['1 AS one']))} FROM {self._source} AS t"
        for depth in sorted(stages):
            found = f"SELECT t.*, {', '.join(stages[depth])}\nFROM ({found}) AS t {self.say.fence}"
        return f"({found}) AS t"

    def grouped(
        self, sets: Sequence[Sequence[Value]], totals: Sequence[str], progress: Progress
    ) -> list[list[pa.ChunkedArray]]:
        """For each set of keys, a column for each key and then for each total, from one scan."""
        keys = list(dict.fromkeys(key for one in sets for key in one))
        marks = [sum(1 << at for at, key in enumerate(keys) if key not in one) for one in sets]
        mark = " + ".join(
            f"CAST(GROUPING({key.name}) AS BIGINT) * {1 << at}" for at, key in enumerate(keys)
        )
        # A row has only the keys of its own set, so they all share a few columns.
        slots = defaultdict[str, dict[int, str]](dict)
        for own, one in zip(marks, sets, strict=True):
            for place, key in enumerate(_ordered(one, keys)):
                slots[_slot(place, key)][own] = key.name
        packed = (
            f"{case((f'mark = {own}', name) for own, name in held.items())} AS {slot}"
            for slot, held in slots.items()
        )
        sums = [f"total_{at}" for at in range(len(totals))]
        counted = [f"{mark} AS mark", *(key.name for key in keys)]
        counted += (
            f"{self.say.double(sql)} AS {name}" for sql, name in zip(totals, sums, strict=True)
        )
        listed = dict.fromkeys(", ".join(key.name for key in _ordered(one, keys)) for one in sets)
        found = self.engine.fetch(
            f"SELECT {', '.join(['mark', *packed, *sums])}\nFROM (SELECT {', '.join(counted)}\n"
            f"FROM {self.rows}\nGROUP BY GROUPING SETS (({'), ('.join(listed)}))) AS counted",
            progress,
        )

        def columns(own: int, one: Sequence[Value]) -> list[pa.ChunkedArray]:
            rows, order = found.filter(found["mark"].to_numpy() == own), _ordered(one, keys)
            names = [_slot(order.index(key), key) for key in one]
            # In a set order, so that sums of floats do not vary with the engine's threads.
            rows = rows.sort_by([(name, "ascending") for name in dict.fromkeys(names)])
            return [rows[name] for name in (*names, *sums)]

        return list(map(columns, marks, sets))


def _ordered(chosen: Sequence[Value], keys: Sequence[Value]) -> list[Value]:
    return [key for key in keys if key in chosen]


def _slot(place: int, key: Value) -> str:
    return f"{'text' if key.is_text else 'number'}_{place}"


class _Steps(SqlSteps):
    """The SQL export's writer of formulas, on a query's own readings of the columns."""

    def __init__(self, query: Query) -> None:
        super().__init__(NO_STEPS, query.engine.dialect, str, ())
        self._query = query

    def named(self, result: Step) -> str:
        for one in worth_naming([result], [], (Op.LAST, Op.HOLDS)):
            if one not in self.names:
                self.names[one] = self._query.named(self.as_value(one))
        return self.names[result]

    def _read(self, one: Step) -> str:
        return str(one.detail)
