"""Reading the dates that formulas need in new rows, with one order of day and month throughout."""

from dataclasses import dataclass, field
from datetime import date
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from scoredesk.core.errors import ScoreDeskError, listed
from scoredesk.io.tables import blanks, dates, zones
from scoredesk.io.tables.cells import Arrow, counted, decoded, encoded
from scoredesk.io.tables.own_copy import unpacked
from scoredesk.project.input_schema import cell_text
from scoredesk.project.read_options import AmbiguousFile

_EXAMPLES = 3
_NUMBER = r"^[0-9]{1,8}(\.[0-9]*)?$"
# Among more cells than this, most must be dates, or the column is not the one that was meant.
_FEW = 4


@dataclass
class DateReader:
    """`day_first` is as in training, unless the analyst has `told` it. If it is None, the first
    rows that show an order settle it.
    """

    name: str
    day_first: bool | None
    told: bool = False
    version_1: bool = False
    _read: int = 0
    _lost: int = 0
    _examples: list[str] = field(default_factory=list)

    def from_series(self, column: "pd.Series[Any]") -> Any:
        if column.dtype.kind == "M":
            return column.dt.tz_localize(None).to_numpy()
        found, distinct = pd.factorize(column)
        cells = [
            one.isoformat()[:10] if isinstance(one, date) else cell_text(one) for one in distinct
        ]
        return self._from_text(pa.array(cells, pa.string()), found)

    def from_arrow(self, cells: Arrow) -> Any:
        cells = decoded(unpacked(cells))
        if pa.types.is_timestamp(cells.type) or pa.types.is_date(cells.type):
            local = zones.wall_clock(cells)
            return local.cast(dates.TIMESTAMP, safe=False).to_numpy(zero_copy_only=False)
        if pa.types.is_nested(cells.type):
            raise ScoreDeskError(f"{self.name!r} should hold dates, but holds {cells.type}.")
        found = encoded(cells)
        text = pa.array(map(cell_text, found.dictionary.to_pylist()), pa.string())
        return self._from_text(text, found.indices.cast(pa.int64()).fill_null(-1).to_numpy())

    def _from_text(self, distinct: Arrow, places: Any) -> Any:
        text = blanks.without_blanks(blanks.trimmed(distinct), among_numbers=True)
        reading = dates.read_dates(self.name, text, self.day_first, version_1=self.version_1)
        if reading.doubt is not None:
            raise reading.doubt
        self._settle({bool(first) for _, first in reading.shows})
        numbers = pc.if_else(pc.match_substring_regex(text, _NUMBER), text, None)
        stamps = pc.coalesce(reading.values, dates.from_numbers(numbers))
        counts = np.bincount(places[places >= 0], minlength=len(text))
        read = np.asarray(stamps.is_valid())
        lost = np.asarray(text.is_valid()) & ~read
        self._read += int(counts[read].sum())
        self._lost += int(counts[lost].sum())
        examples = text.filter(lost)[:_EXAMPLES].to_pylist()
        self._examples = list(dict.fromkeys(self._examples + examples))[:_EXAMPLES]
        return np.append(stamps.to_numpy(zero_copy_only=False), np.datetime64("NaT", "s"))[places]

    def _settle(self, shown: set[bool]) -> None:
        """A date such as 13/01/2024 shows an order, which the other dates must not contradict."""
        if self.day_first is None and len(shown) == 1:
            self.day_first = shown.pop()
        elif self.day_first is not None and (not self.day_first) in shown and not self.told:
            first, other = ("day", "month") if self.day_first else ("month", "day")
            raise AmbiguousFile(
                f"Column {self.name!r} has dates with the {other} first, where the {first} was "
                "expected first. Which comes first in a date such as 01/02/2024?",
                "day_first",
                {"day first": True, "month first": False},
            )

    def check(self) -> None:
        if self._lost > max(self._read, _FEW):
            raise ScoreDeskError(
                f"{self.name!r} should hold dates, but has {listed(self._examples)}."
            )

    @property
    def notices(self) -> list[str]:
        if not self._lost:
            return []
        cells, examples = counted(self._lost, "cell"), listed(self._examples)
        return [f"{self.name!r}: read {cells} with no date as blank, such as {examples}."]
