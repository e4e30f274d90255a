"""The decimal mark of a column to be scored: set before any cell is seen, and checked after all."""

from collections import Counter
from dataclasses import dataclass, field, replace

import numpy as np

from scoredesk.core.arrays import Bools, Floats, Ints
from scoredesk.core.bins import Bins
from scoredesk.core.numerals import OTHER_MARK
from scoredesk.core.words import STRAY_SHARE, are_slips
from scoredesk.io.tables.cells import Arrow
from scoredesk.io.tables.numbers import Numerals, ask_for_mark
from scoredesk.project.input_schema import ColumnSchema
from scoredesk.project.read_options import AmbiguousFile, ReadOptions
from scoredesk.project.state import DataSource

_NAMES = {".": "point", ",": "comma"}


@dataclass
class Marks:
    """Reads a column's numbers with `mark`, and counts what its cells show about that.

    With `either`, a cell that makes sense only with the other mark is read with it. A file of
    another make than the training file has a `usual` mark, which its separator implies.
    """

    name: str
    schema: ColumnSchema
    mark: str
    either: bool
    usual: str | None = None
    told: bool = False
    # Version 1 took any cell that fitted either mark, and left only its cuts to say which it used.
    version_1: bool = False
    old_cuts: tuple[float, ...] = ()
    _filled: int = 0
    _fractions: Counter[str] = field(default_factory=Counter)
    _only: Counter[str] = field(default_factory=Counter)
    # The first cell that showed each mark, and the first unclear one that was read with it.
    _showing: dict[str, str] = field(default_factory=dict)
    _unclear: dict[str, str] = field(default_factory=dict)

    @classmethod
    def for_column(cls, name: str, bins: Bins, data: DataSource, options: ReadOptions) -> "Marks":
        schema, trained = data.schema.get(name), data.options
        old_cuts = bins.cuts if schema is None and trained.version_1 else ()
        if schema is None:
            schema = ColumnSchema(decimal=trained.decimal or ".", either_mark=True)
        if options.decimal not in (None, trained.decimal):
            return cls(name, schema, str(options.decimal), either=True, told=True)
        if options.decimal or (options.separator or ",") == (trained.separator or ","):
            told = options.decimal is not None
            marks = cls(name, schema, schema.decimal, schema.either_mark, told=told)
            return replace(marks, version_1=trained.version_1, old_cuts=old_cuts)
        usual = "," if options.separator == ";" else "."
        # Cells that look as they did in training mean what they did then.
        grouped = OTHER_MARK[schema.decimal] in schema.symbols
        return cls(name, schema, schema.decimal if grouped else usual, True, usual)

    @property
    def plain_mark(self) -> str | None:
        """The mark with which plain numbers can be read without a look at each."""
        return self.mark if self.usual in (None, self.mark) else None

    def add_plain(self, numbers: Floats) -> None:
        self._filled += int(np.count_nonzero(~np.isnan(numbers)))
        self._fractions[self.mark] += int(np.count_nonzero(np.floor(numbers) < numbers))

    def read(self, cells: Numerals, counts: Ints) -> Arrow:
        """The floats of distinct cells, of which `counts` holds the rows."""
        other = OTHER_MARK[self.mark]
        by_other = cells.fractions[other] & self.either
        if self.version_1 or self.usual == other:
            by_other = cells.only[other]
        if (self.usual and other not in self.schema.symbols) or self._was_misled(cells, counts):
            by_other = by_other | (cells.unclear & cells.having(other))
        self._filled += int(counts[np.asarray(cells.text.is_valid())].sum())
        for mark, read in ((self.mark, ~by_other), (other, by_other)):
            self._fractions[mark] += int(counts[cells.fractions[mark]].sum())
            self._only[mark] += int(counts[cells.only[mark]].sum())
            _keep_first(self._showing, mark, cells, cells.only[mark])
            _keep_first(self._unclear, mark, cells, cells.unclear & read)
        return cells.values(self.mark, np.asarray(by_other))

    def _was_misled(self, cells: Numerals, counts: Ints) -> bool:
        """Whether version 1 took these cells, like 8,500, for fractions because of one 12,50.

        Its cuts show it, and only the same reading gives that model's scores.
        """
        if not self.old_cuts or max(map(abs, self.old_cuts)) >= 1000:
            return False
        other = OTHER_MARK[self.mark]
        thousands = counts[cells.unclear & cells.having(other)].sum() > counts.sum() / 2
        return bool(thousands and cells.only[other].any() and not cells.only[self.mark].any())

    @property
    def shown(self) -> str | None:
        """The mark that most of the telling cells have shown."""
        votes = self._fractions if self._fractions.total() else self._only
        return None if votes["."] == votes[","] else votes.most_common(1)[0][0]

    def check(self, shown_elsewhere: set[str | None]) -> None:
        """Raise if the cells were plainly, or may well have been, written with another mark."""
        if self.told:
            return
        shown = self.shown
        if shown is not None and OTHER_MARK[shown] in (self.mark, *self._unclear):
            telling = max(self._fractions[shown], self._only[shown])
            plainly = telling > STRAY_SHARE * self._filled and not are_slips(telling, self._filled)
            if plainly and (not self.either or OTHER_MARK[shown] in self._unclear):
                raise self._other_mark(shown)
        for mark, cell in self._unclear.items():
            familiar = any(symbol in cell for symbol in {*".,"}.intersection(self.schema.symbols))
            if self.usual not in (None, mark) and not familiar and mark not in shown_elsewhere:
                raise ask_for_mark(self.name, cell)

    def _other_mark(self, shown: str) -> AmbiguousFile:
        return AmbiguousFile(
            f"Column {self.name!r} has numbers like {self._showing[shown]!r}, but was to be read "
            f"with a decimal {_NAMES[OTHER_MARK[shown]]}. What does this file use?",
            "decimal",
            {f"decimal {_NAMES[mark]}": mark for mark in (shown, OTHER_MARK[shown])},
        )


def _keep_first(found: dict[str, str], mark: str, cells: Numerals, chosen: Bools) -> None:
    if mark not in found and chosen.any():
        found[mark] = cells.first(chosen)
