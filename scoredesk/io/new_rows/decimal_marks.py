"""The decimal mark of a column to be scored: set before any cell is seen, and checked after all."""

from collections import Counter
from dataclasses import dataclass, field, replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from scoredesk.core.arrays import Bools, Floats, Ints
from scoredesk.core.bins import Bins
from scoredesk.core.numerals import OTHER_MARK
from scoredesk.core.words import FREQUENT, STRAY_SHARE
from scoredesk.io.tables.cells import Arrow
from scoredesk.io.tables.numbers import Numerals, ask_for_mark
from scoredesk.project.doubts import Doubts, doubts_for
from scoredesk.project.input_schema import ColumnSchema
from scoredesk.project.read_options import AmbiguousFile, ReadOptions
from scoredesk.project.span import Span
from scoredesk.project.state import DataSource

_NAMES = {".": "point", ",": "comma"}


@dataclass
class Marks:
    """Reads a column's numbers with `mark`, and counts what its cells show about that.

    With `either`, a cell that makes sense only with the other mark is read with it. A file of
    another make than the training file has a `usual` mark, which its separator implies. One cell
    that training `doubts` is enough to stop the run.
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
    doubts: Doubts = field(default_factory=Doubts)
    _question: AmbiguousFile | None = None
    _filled: int = 0
    # Whether a number was a blank for its mark, and the first possible slip that was not.
    _lost: bool = False
    _read_slip: str | None = None
    _fractions: Counter[str] = field(default_factory=Counter)
    _only: Counter[str] = field(default_factory=Counter)
    # The first cell that showed each mark, and the first unclear one that was read with it.
    _showing: dict[str, str] = field(default_factory=dict)
    _unclear: dict[str, str] = field(default_factory=dict)

    @classmethod
    def for_column(
        cls, name: str, bins: Bins, span: Span | None, data: DataSource, options: ReadOptions
    ) -> "Marks":
        schema, trained = data.schema.get(name), data.options
        old_cuts = bins.cuts if schema is None and trained.version_1 else ()
        if schema is None:
            schema = ColumnSchema(decimal=trained.decimal or ".", either_mark=True)
        if options.decimal not in (None, trained.decimal):
            return cls(name, schema, str(options.decimal), either=True, told=True)
        doubts = doubts_for(schema, span)
        if options.decimal or (options.separator or ",") == (trained.separator or ","):
            told = options.decimal is not None
            marks = cls(
                name, schema, schema.decimal, schema.takes_either_mark, told=told, doubts=doubts
            )
            return replace(marks, version_1=trained.version_1, old_cuts=old_cuts)
        usual = "," if options.separator == ";" else "."
        # Cells that look as they did in training mean what they did then.
        mark = schema.decimal if schema.grouped else usual
        if usual == schema.decimal:
            return cls(name, schema, mark, schema.takes_either_mark, usual, doubts=doubts)
        # The separator accounts for numbers with the other mark.
        return cls(name, schema, mark, True, usual, doubts=replace(doubts, other_mark=()))

    @property
    def plain_mark(self) -> str | None:
        """The mark with which plain numbers can be read without a look at each."""
        return self.mark if self.usual in (None, self.mark) else None

    def add_plain(self, text: Arrow, numbers: Floats) -> None:
        if self.doubts.thousandths and (small := np.abs(numbers) < 1000).any():
            suspects = text.filter(small)
            cells = Numerals(suspects.filter(pc.match_substring(suspects, self.mark)).unique())
            self._ask_about(cells, cells.unclear)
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
        met = np.asarray(pc.is_in(cells.text, pa.array(self.schema.damaged, cells.text.type)))
        if self.mark == self.schema.decimal:
            slips = self._slips(cells) & ~met
            by_other = by_other & ~met & ~(slips & self.schema.whole)
            if self._read_slip is None and (slips & by_other).any():
                self._read_slip = cells.first(slips & by_other)
        self._look_for_doubts(cells, by_other, met)
        self._lost |= bool((cells.only[other] & ~by_other & ~met).any())
        counts = np.where(met, 0, counts)
        self._filled += int(counts[np.asarray(cells.text.is_valid())].sum())
        for mark, read in ((self.mark, ~by_other), (other, by_other)):
            self._fractions[mark] += int(counts[cells.fractions[mark]].sum())
            self._only[mark] += int(counts[cells.only[mark]].sum())
            _keep_first(self._showing, mark, cells, cells.only[mark])
            _keep_first(self._unclear, mark, cells, cells.unclear & read)
        values = cells.values(self.mark, np.asarray(by_other))
        return pc.if_else(met, None, values) if met.any() and not self.told else values

    def _slips(self, cells: Numerals) -> Bools:
        """Cells such as 12,50, where training had numbers such as 8,500."""
        other = OTHER_MARK[self.mark]
        if self.schema.takes_either_mark:
            return np.zeros(len(cells.text), np.bool_)
        return cells.only[other] & cells.matching(rf"^\D*\d{{1,3}}[{other}]0*[1-9]")

    def _look_for_doubts(self, cells: Numerals, by_other: Bools, met: Bools) -> None:
        other = OTHER_MARK[self.mark]
        if self.doubts.thousandths:
            as_fractions = np.where(by_other, cells.having(other), cells.having(self.mark))
            self._ask_about(cells, cells.unclear & as_fractions)
        if self.doubts.other_mark and self._question is None:
            odd = cells.matching("|".join(self.doubts.other_mark)) & cells.fit[other] & ~met
            self._ask_about(cells, odd & cells.unclear)
            if self._question is None and (odd := odd & ~by_other).any():
                self._question = self._other_mark(other, cells.first(odd))

    def _ask_about(self, cells: Numerals, unclear: Bools) -> None:
        if self._question is None and unclear.any():
            self._question = ask_for_mark(self.name, cells.first(unclear))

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
        if self._question is not None:
            raise self._question
        if self.schema.numbers and self.schema.either_mark and self.usual is None:
            return  # the training file itself had both marks
        if self._read_slip is not None and self._fractions[self.mark]:
            raise self._other_mark(OTHER_MARK[self.mark], self._read_slip)
        shown = self.shown
        if shown is not None and OTHER_MARK[shown] in (self.mark, *self._unclear):
            telling = max(self._fractions[shown], self._only[shown])
            plainly = telling > STRAY_SHARE * self._filled and telling >= FREQUENT
            if plainly and (OTHER_MARK[shown] in self._unclear or self._lost):
                raise self._other_mark(shown, self._showing[shown])
        for mark, cell in self._unclear.items():
            familiar = any(symbol in cell for symbol in {*".,"}.intersection(self.schema.symbols))
            if self.usual not in (None, mark) and not familiar and mark not in shown_elsewhere:
                raise ask_for_mark(self.name, cell)

    def _other_mark(self, shown: str, cell: str) -> AmbiguousFile:
        return AmbiguousFile(
            f"Column {self.name!r} has numbers like {cell!r}, but was to be read "
            f"with a decimal {_NAMES[OTHER_MARK[shown]]}. What does this file use?",
            "decimal",
            {f"decimal {_NAMES[mark]}": mark for mark in (shown, OTHER_MARK[shown])},
        )


def _keep_first(found: dict[str, str], mark: str, cells: Numerals, chosen: Bools) -> None:
    if mark not in found and chosen.any():
        found[mark] = cells.first(chosen)
