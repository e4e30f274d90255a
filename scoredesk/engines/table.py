"""A table as its engine stores it: a look at its first rows, a checksum of all, and a sample."""

import hashlib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import chain

import numpy as np
import pyarrow as pa

from scoredesk.core.arrays import Floats
from scoredesk.core.errors import ScoreDeskError
from scoredesk.engines import lots
from scoredesk.engines.engine import Engine, Stored, TableChanged, TableName
from scoredesk.engines.phrases import case
from scoredesk.engines.query import Query, Value
from scoredesk.io.tables.cells import Cells, unwatched
from scoredesk.io.tables.table import DataTable, table_of, unique_names
from scoredesk.project.read_options import ReadOptions
from scoredesk.runtime.parallel import Progress, no_progress

_SEED = "sample"
_NAN = "'NaN'"
_BUCKETS = 256
# Of each rare value, so that some are likely to lie outside the sealed rows.
_EXAMPLES = 4
# PostgreSQL selects no more than 1,664 values, and each column takes two.
_COLUMNS_A_SURVEY = 700


@dataclass(frozen=True, eq=False)
class Survey:
    """`buckets` are the rows that each of a few hundred lots has, and `digest` stands for all."""

    buckets: Floats
    digest: str

    @property
    def rows(self) -> int:
        return int(self.buckets.sum())

    @property
    def even(self) -> bool:
        """Whether the lots tell the rows apart, so that no lump of them sways a sample."""
        return bool(self.buckets.max() <= 2 * self.rows / _BUCKETS + 30)


@dataclass(frozen=True, eq=False)
class Table:
    """`headers` and `stored` are by the name that a project gives to each column."""

    engine: Engine
    name: TableName
    headers: Mapping[str, str]
    stored: Mapping[str, Stored]

    @classmethod
    def of(cls, engine: Engine, name: TableName, progress: Progress = no_progress) -> "Table":
        held = engine.columns(name, progress)
        names = unique_names(list(held))[0]
        headers = dict(zip(names, held, strict=True))
        return cls(engine, name, headers, {own: held[header] for own, header in headers.items()})

    def query(self) -> Query:
        return Query(self.engine, self.name)

    def text(self, query: Query, name: str) -> str:
        return query.named(query.say.text(query.column(self.headers[name])))

    def raw(self, query: Query, name: str) -> Value:
        """A cell before any cleaning: a number, a date's days since 1970, or else its text."""
        column, say, stored = query.column(self.headers[name]), query.say, self.stored[name]
        if stored in (Stored.TEXT, Stored.TRUTH):
            return Value(self.text(query, name), is_text=True)
        number = say.double(say.days.format(column) if stored is Stored.DATE else column)
        if stored in (Stored.NUMBER, Stored.FLOAT32):
            number = f"NULLIF({number}, {say.double(_NAN)})"
        return Value(query.named(number))

    def cells(self, query: Query) -> str:
        """Every column, in a type that Arrow has, for a SELECT."""
        say = query.say
        forms = {Stored.NUMBER: say.double, Stored.DATE: say.stamp.format, Stored.TEXT: say.text}
        return ", ".join(
            f"{forms.get(self.stored[name], str)(query.column(header))} AS cell_{at}"
            for at, (name, header) in enumerate(self.headers.items())
        )

    def rows(self, query: Query, ending: str, progress: Progress) -> pa.Table:
        cells = self.cells(query)
        found = self.engine.fetch(f"SELECT {cells}\nFROM {query.rows} {ending}", progress)
        return found.rename_columns(list(self.headers))

    def head(self, rows: int, progress: Progress = no_progress) -> pa.Table:
        return self.rows(self.query(), f"LIMIT {rows}", progress)

    def read(self, cells: pa.Table, options: ReadOptions) -> DataTable:
        """Some of its rows, cleaned as those of a file are."""
        # They are not in the file's order, so the last of them is no row of totals.
        found = table_of(
            Cells(list(self.headers.values()), cells.columns, replace(options, header_row=None)),
            unwatched,
        )
        return replace(found, options=replace(found.options, header_row=options.header_row))

    def _lot(self, query: Query, keys: Sequence[str]) -> str:
        return lots.lot(query, [self.raw(query, name) for name in keys], _SEED)

    def survey(self, keys: Sequence[str], progress: Progress = no_progress) -> Survey:
        """Each column's checksum is by the lots of `keys`, so it sees a cell move between rows."""
        names = list(self.headers)
        known = self.engine.digest(progress)
        digest = hashlib.sha256(repr((names, known)).encode())
        names = names if known is None else []
        for start in range(0, len(names) or 1, _COLUMNS_A_SURVEY):
            query, totals = self.query(), ["COUNT(*)"]
            bucket = query.named(f"{self._lot(query, keys)} % {_BUCKETS}")
            for name in names[start : start + _COLUMNS_A_SURVEY]:
                totals.append(f"SUM({self._checksum(query, name)}) % {2**52}")
            (found,) = query.grouped([[Value(bucket)]], totals, progress)
            sums = np.array([one.cast(pa.float64()).fill_null(0).to_numpy() for one in found])
            digest.update((sums + 0.0).tobytes())
        if not sums.size:
            raise ScoreDeskError("It has no rows of data.")
        return Survey(sums[1], f"sums:{digest.hexdigest()}")

    def _checksum(self, query: Query, name: str) -> str:
        value = self.raw(query, name)
        if value.is_text:
            return f"CAST({query.say.checksum.format(value.name)} AS BIGINT)"
        # A term alone is the same for -5 and 5, and for 0 and a blank.
        sign = f"CASE WHEN {value.name} < 0 THEN 1 WHEN {value.name} >= 0 THEN 2 ELSE 0 END"
        if self.stored[name] in (Stored.NUMBER, Stored.FLOAT32):
            # It also stops at thousandths, where a rate or a PD has only begun.
            small = f"ABS({value.name}) < 1000", f"{value.name} * 1000000"
            value = Value(query.named(case([small], value.name)))
        return f"{lots.term(query, value)} + {sign}"

    def sample(self, keys: Sequence[str], wanted: int, rows: int, progress: Progress) -> pa.Table:
        """About so many of its `rows`, or all. Without `keys`, they are other ones each time."""
        query, test = self.query(), "1 = 1"
        if wanted < rows:
            test = f"{query.say.random} < {query.say.literal(wanted / rows)}"
            test = lots.is_under(query, self._lot(query, keys), wanted / rows) if keys else test
        most = min(4 * wanted, rows)
        found = self.rows(query, f"WHERE {test} LIMIT {most + 1}", progress)
        if wanted >= rows and len(found) != rows:
            raise TableChanged("The table changed while it was being read. Open it again.")
        if not 0 < len(found) <= most:
            raise ScoreDeskError(
                f"Too many rows are alike in {', '.join(map(repr, keys))} to draw a sample by."
            )
        return in_set_order(found, keys)

    def examples(self, wanted: Mapping[str, Sequence[float | str]], progress: Progress) -> pa.Table:
        """A few rows, among which each of these cells of each of these columns is found."""
        query = self.query()
        raws = {name: self.raw(query, name).name for name in self.headers}
        tests = {raws[name]: query.say.among(raws[name], cells) for name, cells in wanted.items()}
        which = ", ".join(f"CASE WHEN {test} THEN {raw} END" for raw, test in tests.items())
        place = f"ROW_NUMBER() OVER (PARTITION BY {which} ORDER BY {', '.join(raws.values())})"
        cells = self.cells(query)
        found = self.engine.fetch(
            f"SELECT * FROM (SELECT {cells}, {place} AS place\nFROM {query.rows}\n"
            f"WHERE {' OR '.join(tests.values())}) AS found WHERE place <= {_EXAMPLES}",
            progress,
        )
        return in_set_order(found.drop_columns("place").rename_columns(list(self.headers)), ())


def in_set_order(rows: pa.Table, first: Sequence[str]) -> pa.Table:
    """An engine gives its rows in any order that suits it."""
    names = dict.fromkeys(chain(first, rows.column_names))
    # By place, since Arrow takes a name that starts with a dot for a path.
    places = {name: str(at) for at, name in enumerate(rows.column_names)}
    by_place = rows.rename_columns(list(places.values()))
    ordered = by_place.sort_by([(places[name], "ascending") for name in names])
    return ordered.rename_columns(rows.column_names)
