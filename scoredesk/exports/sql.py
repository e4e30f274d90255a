"""A card as one SELECT."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import TypeAlias

from sqlglot import exp

from scoredesk.core.decimals import write_number
from scoredesk.core.errors import ScoreDeskError, listed
from scoredesk.core.numerals import SECONDS_A_DAY
from scoredesk.exports.formats import DIALECTS, Request, usual_name_case
from scoredesk.exports.number_formats import (
    DIGIT,
    NUMERAL,
    THREE_DECIMALS,
    Grouping,
    NumberFormat,
    Replacements,
)
from scoredesk.exports.rules import Matches, Rules, commented, unused_name
from scoredesk.exports.sql_dialects import SPOKEN, Dialect
from scoredesk.exports.sql_text import postgres_name
from scoredesk.model.card import Scorecard

ALIAS = "t"
_LONGEST_LIST = 1000  # Oracle's limit for IN
_LIST_WIDTH = 80
_INTERVAL = "^(-?[0-9]+ (year|mon|month|day)s? ?|-?[0-9]+:[0-5][0-9]:[0-5][0-9]([.][0-9]+)?)+$"
_NEXT_LINE = "\n    "
# Stands for a line break within a name while the lines of the query are indented.
_BREAK_IN_A_NAME = "\ud800"

# A condition, and the points that it earns, or else an expression for them.
_Branch: TypeAlias = tuple[str, float | str]
_NO_SCORE = "NULL"


def write_sql(
    card: Scorecard,
    variables: Sequence[Rules],
    notes: Sequence[str],
    request: Request,
    columns: Sequence[str],
) -> str:
    """The table's own columns and `score`. `columns` are those that the table is known to have."""
    dialect, headers = request.dialect, [rules.header for rules in variables]
    folded = [name.casefold() for name in headers]
    if alike := [name for name in headers if folded.count(name.casefold()) > 1]:
        raise ScoreDeskError(f"SQL cannot tell the columns {listed(alike)} apart: rename one.")
    if dialect == "bigquery" and (dotted := [name for name in headers if "." in name]):
        raise ScoreDeskError(f"BigQuery allows no dot in a column's name: rename {listed(dotted)}.")
    # Qualified, because SQLite reads a bare quoted name that it cannot find as text.
    cases = (
        _Variable(rules, card, SPOKEN[dialect], f"{ALIAS}.{_name(rules.header, request)}").case()
        for rules in variables
    )
    total = "\n+ ".join(cases).replace("\n", "\n  ")
    if card.scaling.decimals:
        total = f"ROUND({total}, {card.scaling.decimals})"
    score = unused_name("score", columns)
    query = f"SELECT\n  {ALIAS}.*,\n  {total} AS {score}\nFROM {_table(request)} {ALIAS}\n"
    own = [
        "",
        f"This {DIALECTS[dialect]} query gives every column of the table, and {score}, which is "
        "null for a row that gets no score. Names are quoted, so their letter case must be as the "
        "database holds it. Letters outside ASCII are given by their Unicode numbers.",
    ]
    if any(rules.format for rules in variables):
        own.append(
            "Each outer CASE gives one variable's points. For numbers, it first sets aside text "
            "that is no number, and then tries the cuts. For a percent sign, 83.7e-2 is 0.837."
        )
    if dialect == "oracle":
        own.append("In SQL*Plus or SQL Developer, run SET DEFINE OFF first.")
    plain = [note.encode("ascii", "backslashreplace").decode() for note in (*notes, *own)]
    return commented(plain, "--") + query.replace(_BREAK_IN_A_NAME, "\n")


def _name(name: str, request: Request) -> str:
    case = request.name_case or usual_name_case(request.dialect)
    # Any other name had to be quoted when its table was made, and so kept its case.
    if name.isidentifier():
        name = {"upper": name.upper(), "lower": name.lower()}.get(case, name)
    if request.dialect == "postgres":
        return postgres_name(name)
    quoted = exp.to_identifier(name, quoted=True).sql(request.dialect)
    return quoted.replace("\n", _BREAK_IN_A_NAME)


def _table(request: Request) -> str:
    parts = [part.strip() for part in request.table.split(".")]
    if len(parts) > 3 or not all(parts) or not request.table.isprintable():
        raise ScoreDeskError(f"A table is named as loans or risk.loans, not {request.table!r}.")
    return ".".join(_name(part, request) for part in parts)


@dataclass(frozen=True)
class _Variable:
    """Writes one variable's CASE. `column` is its column, as the query names it."""

    rules: Rules
    card: Scorecard
    dialect: Dialect
    column: str

    @property
    def text(self) -> str:
        dialect, text = self.dialect, self.dialect.text.format(self.column)
        if not self.rules.days or dialect.seconds is None:
            return text
        days = f"({dialect.seconds.format(text)} / {SECONDS_A_DAY})"
        return f"({_choice(dialect.holds(text, [_INTERVAL]), dialect.text.format(days), text)})"

    def case(self) -> str:
        rules, dialect = self.rules, self.dialect
        branches: list[_Branch] = [(dialect.is_null.format(self.column), rules.missing)]
        branches += self._listed_texts()
        last = self.card.write(rules.other)
        if rules.format is not None:
            number = self._number(rules.format)
            branches += self._no_numbers(rules.format)
            if rules.doubts.thousandths:
                three = dialect.holds(
                    dialect.trim.format(self._numeral(rules.format)), [THREE_DECIMALS]
                )
                branches.append(
                    (self._in_text(f"ABS({number}) BETWEEN 1 AND 999.999", three), _NO_SCORE)
                )
            if rules.ticks_a_day is not None:
                in_ticks = f"{number} / {_numeral(rules.ticks_a_day)}"
                number = _choice(f"ABS({number}) < {SECONDS_A_DAY}", number, in_ticks)
            if rules.format.plain or dialect.named is None:
                branches += self._by_number(number)
            elif by_name := list(self._by_number("amount")):
                named = dialect.named.format(self._written(by_name, last), number)
                last = named.replace("\n", "\n  ")
        elif rules.clean:
            if dialect.is_nan is not None:
                branches.append((dialect.is_nan.format(self.column), rules.missing))
            branches += self._by_number(dialect.clean_number.format(self.column))
        return self._written(branches, last)

    def _written(self, branches: Sequence[_Branch], last: str) -> str:
        lines = (
            f"  WHEN {test} THEN {points if isinstance(points, str) else self.card.write(points)}\n"
            for test, points in branches
        )
        return f"CASE\n{''.join(lines)}  ELSE {last}\nEND"

    def _listed_texts(self) -> Iterator[_Branch]:
        for texts, points in self.rules.exact:
            literals = [self.dialect.literal(text) for text in texts]
            yield from _among(self.text + self.dialect.collation, literals, points)
        yield from self._in_any_case(self.rules.folded)

    def _in_any_case(self, matches: Matches[str]) -> Iterator[_Branch]:
        folded = f"LOWER({self.dialect.trim.format(self.text + self.dialect.collation)})"
        for texts, points in matches:
            yield from _among(folded, [self._lowered(text) for text in texts], points)

    def _lowered(self, text: str) -> str:
        """Databases differ on the lower case of letters outside ASCII, so each is asked."""
        literal = self.dialect.literal(text)
        return literal if text == text.lower() else f"LOWER({literal}{self.dialect.collation})"

    def _no_numbers(self, format: NumberFormat) -> Iterator[_Branch]:
        dialect, missing = self.dialect, self.rules.missing
        numeral = self._numeral(format)
        if dialect.not_numeral is None:
            unread = f"NOT ({dialect.holds(numeral, [NUMERAL])})"
        else:
            unread = dialect.not_numeral.format(self.column if format.plain else numeral)
        has_digit = dialect.holds(numeral if format.wide_digits else self.text, [DIGIT])
        words = [*self._in_any_case(self.rules.words), (has_digit, _NO_SCORE)]
        yield unread, self._written(words, self.card.write(missing)).replace("\n", "\n  ")
        if patterns := self.rules.doubts.other_mark:
            yield (
                self._in_text(f"({dialect.holds(dialect.trim.format(self.text), patterns)})"),
                _NO_SCORE,
            )
        if format.grouping is not None and format.other_way is None:
            misplaced = self._misplaced(format.grouping)
            if self._type_matters(format):
                misplaced = self._in_text(misplaced)
            yield misplaced, missing if format.misplaced_is_blank else _NO_SCORE

    def _in_text(self, *tests: str) -> str:
        return f"{_NEXT_LINE}AND ".join([self.dialect.is_text.format(self.column), *tests])

    def _misplaced(self, grouping: Grouping) -> str:
        used, proper, improper = (
            self.dialect.holds(self.text, patterns)
            for patterns in ([grouping.used], [grouping.proper], grouping.improper)
        )
        either = f"{used} AND NOT ({proper}) OR {improper}"
        return f"({either.replace(' OR ' + self.text, _NEXT_LINE + 'OR ' + self.text)})"

    def _type_matters(self, format: NumberFormat) -> bool:
        """Whether a cell that is a number already would be spoilt by being read as text."""
        return not format.plain and (format.decimal != "." or not self.dialect.exact_text)

    def _numeral(self, format: NumberFormat) -> str:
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
            self._misplaced(format.grouping),
            replaced(format.other_way),
            replaced(format.replacements),
        )

    def _number(self, format: NumberFormat) -> str:
        dialect = self.dialect
        # Through text, a 32-bit 0.7 is 0.7.
        as_it_is = dialect.to_number.format(self.text if dialect.exact_text else self.column)
        if format.plain:
            return as_it_is
        read = dialect.to_number.format(self._numeral(format))
        if not self._type_matters(format):
            return read
        return _choice(dialect.is_text.format(self.column), read, as_it_is)

    def _by_number(self, number: str) -> Iterator[_Branch]:
        for values, points in self.rules.equal:
            yield from _among(number, [_numeral(value) for value in values], points)
        for code, points in self.rules.within:
            yield f"{number} BETWEEN {_numeral(code.low)} AND {_numeral(code.high)}", points
        if (largest := self.rules.doubts.largest_fraction) is not None:
            signed = self.dialect.holds(self.text, [f"[{self.rules.percent_signs}]"])
            finite = self.dialect.holds(self.text, [DIGIT])
            beyond = f"ABS({number}) > {_numeral(largest)}"
            yield f"{beyond}{_NEXT_LINE}AND {finite} AND NOT ({signed})", _NO_SCORE
        for cut, points in self.rules.below:
            yield f"{number} < {_numeral(cut)}", points


def _choice(test: str, then: str, otherwise: str) -> str:
    return f"CASE WHEN {test}{_NEXT_LINE}THEN {then}{_NEXT_LINE}ELSE {otherwise} END"


def _among(value: str, literals: Sequence[str], points: float) -> Iterator[_Branch]:
    for start in range(0, len(literals), _LONGEST_LIST):
        first, *others = literals[start : start + _LONGEST_LIST]
        lines = [f"{value} IN ({first}"]
        for literal in others:
            if len(lines[-1]) + len(literal) > _LIST_WIDTH:
                lines.append(literal)
            else:
                lines[-1] += f", {literal}"
        yield f",{_NEXT_LINE}".join(lines) + ")", points


def _numeral(number: float) -> str:
    text = write_number(number)
    # An exponent makes it a double. A long decimal would be rounded on its way to one.
    return f"{text}e0" if len(text) > 15 and "e" not in text else text
