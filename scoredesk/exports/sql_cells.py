"""Reading one column's cell in SQL, and finding what it earns."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import TypeAlias

from scoredesk.core.decimals import closed_edge, write_number
from scoredesk.core.numerals import SECONDS_A_DAY
from scoredesk.exports.number_formats import (
    DIGIT,
    NUMERAL,
    THREE_DECIMALS,
    Grouping,
    NumberFormat,
    Replacements,
)
from scoredesk.exports.rules import Matches, Rules
from scoredesk.exports.sql_dialects import Dialect

ALIAS = "t"
_LONGEST_LIST = 1000  # Oracle's limit for IN
_LIST_WIDTH = 80
_MOST_LISTS = 20
_INTERVAL = "^(-?[0-9]+ (year|mon|month|day)s? ?|-?[0-9]+:[0-5][0-9]:[0-5][0-9]([.][0-9]+)?)+$"
_NEXT_LINE = "\n    "

# A condition, and the number of its bin, or else an expression for what it earns.
Branch: TypeAlias = tuple[str, int | str]
_NO_SCORE = "NULL"


@dataclass(frozen=True)
class Cell:
    """Writes one column's CASE. `column` is as the query names it, and `write` spells a bin."""

    rules: Rules
    write: Callable[[int], str]
    dialect: Dialect
    column: str

    @property
    def text(self) -> str:
        dialect, text = self.dialect, self.dialect.text.format(self.column)
        if not self.rules.days or dialect.seconds is None:
            return text
        days = f"({dialect.seconds.format(text)} / {SECONDS_A_DAY})"
        return f"({_choice(dialect.holds(text, [_INTERVAL]), dialect.text.format(days), text)})"

    @property
    def number(self) -> str:
        """The cell's number, in the unit of the cuts, once it is known to hold one."""
        assert self.rules.format is not None
        number = self._number(self.rules.format)
        if self.rules.ticks_a_day is None:
            return number
        in_ticks = f"{number} / {_numeral(self.rules.ticks_a_day)}"
        return _choice(f"ABS({number}) < {SECONDS_A_DAY}", number, in_ticks)

    def case(self) -> str:
        rules, dialect = self.rules, self.dialect
        branches: list[Branch] = [(dialect.is_null.format(self.column), rules.missing)]
        branches += self._exact_texts()
        last = self.write(rules.other)
        listed = sum(len(texts) for texts, _ in rules.folded)
        if rules.numbers or len(rules.folded) <= max(_MOST_LISTS, listed / 2):
            branches += self._in_any_case(rules.folded)
        else:
            last = self._looked_up(rules.folded, last)
        if rules.format is not None:
            number = self._number(rules.format)
            branches += self._no_numbers(rules.format)
            if rules.doubts.thousandths:
                three = dialect.holds(
                    dialect.trim.format(self.numeral(rules.format)), [THREE_DECIMALS]
                )
                branches.append(
                    (self._in_text(f"ABS({number}) BETWEEN 1 AND 999.999", three), _NO_SCORE)
                )
            if rules.format.plain or dialect.named is None:
                branches += self.by_number(self.number)
            elif by_name := list(self.by_number("amount")):
                named = dialect.named.format(self.written(by_name, last), self.number)
                last = named.replace("\n", "\n  ")
        elif rules.clean:
            if dialect.is_nan is not None:
                branches.append((dialect.is_nan.format(self.column), rules.missing))
            branches += self.by_number(dialect.clean_number.format(self.column))
        return self.written(branches, last)

    def written(self, branches: Sequence[Branch], last: str) -> str:
        lines = (
            f"  WHEN {test} THEN {place if isinstance(place, str) else self.write(place)}\n"
            for test, place in branches
        )
        return f"CASE\n{''.join(lines)}  ELSE {last}\nEND"

    def _exact_texts(self) -> Iterator[Branch]:
        for texts, place in self.rules.exact:
            literals = [self.dialect.literal(text) for text in texts]
            yield from _among(self.text + self.dialect.collation, literals, place)

    @property
    def _folded(self) -> str:
        return f"LOWER({self.dialect.trim.format(self.text + self.dialect.collation)})"

    def _in_any_case(self, matches: Matches[str]) -> Iterator[Branch]:
        for texts, place in matches:
            yield from _among(self._folded, [self._lowered(text) for text in texts], place)

    def _looked_up(self, matches: Matches[str], last: str) -> str:
        """This folds the cell once, however many levels have a result of their own."""
        lines = (
            f"{_NEXT_LINE}WHEN {self._lowered(text)} THEN {self.write(place)}"
            for texts, place in matches
            for text in texts
        )
        return f"CASE {self._folded}{''.join(lines)}{_NEXT_LINE}ELSE {last}\n  END"

    def _lowered(self, text: str) -> str:
        """Databases differ on the lower case of letters outside ASCII, so each is asked."""
        literal = self.dialect.literal(text)
        return literal if text == text.lower() else f"LOWER({literal}{self.dialect.collation})"

    def _no_numbers(self, format: NumberFormat) -> Iterator[Branch]:
        dialect, missing = self.dialect, self.rules.missing
        numeral = self.numeral(format)
        if dialect.not_numeral is None:
            unread = f"NOT ({dialect.holds(numeral, [NUMERAL])})"
        else:
            unread = dialect.not_numeral.format(self.column if format.plain else numeral)
        has_digit = dialect.holds(numeral if format.wide_digits else self.text, [DIGIT])
        words = [*self._in_any_case(self.rules.words), (has_digit, _NO_SCORE)]
        yield unread, self.written(words, self.write(missing)).replace("\n", "\n  ")
        if patterns := self.rules.doubts.other_mark:
            yield (
                self._in_text(f"({dialect.holds(dialect.trim.format(self.text), patterns)})"),
                _NO_SCORE,
            )
        if format.grouping is not None and format.other_way is None:
            misplaced = self.misplaced(format.grouping)
            if self._type_matters(format):
                misplaced = self._in_text(misplaced)
            yield misplaced, missing if format.misplaced_is_blank else _NO_SCORE

    def _in_text(self, *tests: str) -> str:
        return f"{_NEXT_LINE}AND ".join([self.dialect.is_text.format(self.column), *tests])

    def misplaced(self, grouping: Grouping) -> str:
        used, proper, improper = (
            self.dialect.holds(self.text, patterns)
            for patterns in ([grouping.used], [grouping.proper], grouping.improper)
        )
        either = f"{used} AND NOT ({proper}) OR {improper}"
        return f"({either.replace(' OR ' + self.text, _NEXT_LINE + 'OR ' + self.text)})"

    def _type_matters(self, format: NumberFormat) -> bool:
        """Whether a cell that is a number already would be spoilt by being read as text."""
        return not format.plain and (format.decimal != "." or not self.dialect.exact_text)

    def numeral(self, format: NumberFormat) -> str:
        dialect, text = self.dialect, self.text
        if format.trailing_minus:
            moved = dialect.join.format("'-'", f"REPLACE({dialect.trim.format(text)}, '-', '')")
            text = f"CASE WHEN {dialect.trim.format(text)} LIKE '%-' THEN {moved} ELSE {text} END"

        def replaced(replacements: Replacements) -> str:
            done = text
            for old, new in replacements:
                done = f"REPLACE({done}, {dialect.literal(old)}, {dialect.literal(new)})"
            return done

        if format.other_way is None or format.grouping is None:
            return replaced(format.replacements)
        return _choice(
            self.misplaced(format.grouping),
            replaced(format.other_way),
            replaced(format.replacements),
        )

    def _number(self, format: NumberFormat) -> str:
        dialect = self.dialect
        # Through text, a 32-bit 0.7 is 0.7.
        as_it_is = dialect.to_number.format(self.text if dialect.exact_text else self.column)
        if format.plain:
            return as_it_is
        read = dialect.to_number.format(self.numeral(format))
        if not self._type_matters(format):
            return read
        return _choice(dialect.is_text.format(self.column), read, as_it_is)

    def by_number(self, number: str) -> Iterator[Branch]:
        for values, place in self.rules.equal:
            yield from _among(number, [_numeral(value) for value in values], place)
        for code, place in self.rules.within:
            yield f"{number} BETWEEN {_numeral(code.low)} AND {_numeral(code.high)}", place
        if (largest := self.rules.doubts.largest_fraction) is not None:
            signed = self.dialect.holds(self.text, [f"[{self.rules.percent_signs}]"])
            finite = self.dialect.holds(self.text, [DIGIT])
            beyond = f"ABS({number}) > {_numeral(largest)}"
            yield f"{beyond}{_NEXT_LINE}AND {finite} AND NOT ({signed})", _NO_SCORE
        for cut, place in self.rules.below:
            edge = closed_edge(cut)
            test = f"< {_numeral(cut)}" if edge is None else f"<= {_numeral(edge)}"
            yield f"{number} {test}", place


def _choice(test: str, then: str, otherwise: str) -> str:
    return f"CASE WHEN {test}{_NEXT_LINE}THEN {then}{_NEXT_LINE}ELSE {otherwise} END"


def _among(value: str, literals: Sequence[str], place: int) -> Iterator[Branch]:
    return ((test, place) for test in among(value, literals))


def among(value: str, literals: Sequence[str]) -> Iterator[str]:
    """Tests of which one holds if the value is listed."""
    for start in range(0, len(literals), _LONGEST_LIST):
        first, *others = literals[start : start + _LONGEST_LIST]
        lines = [f"{value} IN ({first}"]
        for literal in others:
            if len(lines[-1]) + len(literal) > _LIST_WIDTH:
                lines.append(literal)
            else:
                lines[-1] += f", {literal}"
        yield f",{_NEXT_LINE}".join(lines) + ")"


def _numeral(number: float) -> str:
    text = write_number(number)
    # An exponent makes it a double. A long decimal would be rounded on its way to one.
    return f"{text}e0" if len(text) > 15 and "e" not in text else text
