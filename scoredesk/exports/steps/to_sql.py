"""The steps in SQL, as stages that each name some values."""

import string
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from functools import reduce

from scoredesk.core.decimals import write_number
from scoredesk.core.errors import ScoreDeskError
from scoredesk.exports.formats import DIALECTS
from scoredesk.exports.sql_cells import Cell, among
from scoredesk.exports.sql_dialects import SPOKEN
from scoredesk.exports.sql_query import WIDEST, case
from scoredesk.exports.steps.program import Program
from scoredesk.exports.steps.sql_forms import FORMS, Shape
from scoredesk.exports.steps.step import Kind, Op, Step, any_of, branches_of, in_order

_SIGNS = {Op.ADD: "+", Op.SUBTRACT: "-", Op.MULTIPLY: "*", Op.DIVIDE: "/"}
_COMPARISONS = {Op.LESS: "<", Op.AT_MOST: "<=", Op.EQUAL: "=", Op.UNEQUAL: "<>"}


class SqlSteps:
    """`column` turns a header into the query's name for it. `taken` are the table's columns."""

    def __init__(
        self, program: Program, dialect: str, column: Callable[[str], str], taken: Sequence[str]
    ) -> None:
        self._program, self._column, self._title = program, column, DIALECTS[dialect]
        self._dialect, self.forms = SPOKEN[dialect], FORMS[dialect]
        self.names = program.names((Op.LAST, Op.HOLDS), taken)

    @property
    def unread(self) -> str:
        """The test of whether a row holds a cell that no formula can read, if any row can."""
        tests = self._program.unread.values()
        return self.written(any_of(tests)) if tests else ""

    def stages(self, after: int) -> list[dict[str, str]]:
        """A value comes as early as the values that it needs allow. `after` more are to follow."""
        reached: dict[Step, int] = {}
        stages = defaultdict[int, dict[str, str]](dict)
        for one in in_order(self.names):
            reached[one] = max((reached[part] for part in one.operands), default=0)
            if one in self.names:
                stages[reached[one]][self.names[one]] = self.as_value(one)
                reached[one] += 1
        most = self.forms.most_stages
        if most is not None and stages and len(stages) + after > most:
            deepest = self._program.results[
                max(self._program.results, key=lambda one: reached.get(one, 0))
            ]
            raise ScoreDeskError(
                f"{self._title} cannot compute {deepest!r}: its formula takes "
                f"{len(stages) + after} stages, one after another, and a query can have {most}."
            )
        return [stages[at] for at in sorted(stages)]

    def as_value(self, one: Step) -> str:
        """What its name stands for. SQL Server and Oracle cannot hold a truth."""
        return case([(self._spelt(one), "1")], "0") if one.kind is Kind.TEST else self._spelt(one)

    def written(self, one: Step) -> str:
        """As it may stand anywhere, even as an operand."""
        if one in self.names:
            return f"{self.names[one]} = 1" if one.kind is Kind.TEST else self.names[one]
        needs_brackets = one.op in (*_SIGNS, Op.ANY, Op.JOIN)
        return f"({self._spelt(one)})" if needs_brackets else self._spelt(one)

    def _bare(self, one: Step) -> str:
        """As it may stand between commas or keywords."""
        return self.written(one) if one in self.names else self._spelt(one)

    def _beside_a_float(self, one: Step) -> str:
        """A small whole number needs no type there."""
        whole = one.is_constant and one.kind is Kind.NUMBER and _is_small_and_whole(one.detail)
        return _signed(write_number(one.detail)) if whole else self.written(one)

    def constant(self, kind: Kind, value: float | str | None) -> str:
        forms = self.forms
        if kind is Kind.TEST:
            return f"1 = {int(bool(value))}"
        if value is None:
            is_text = kind is Kind.TEXT
            return self._dialect.text.format("NULL") if is_text else self._float("NULL")
        if isinstance(value, str):
            literal = self._dialect.literal(value)
            return forms.text.format(literal if literal.count("'") == 2 else f"({literal})")
        numeral = write_number(abs(value))
        if forms.number is not None:
            numeral = forms.number.format(numeral)
        elif "e" not in numeral:
            numeral += "e0"
        return f"(-{numeral})" if value < 0 else numeral

    def _float(self, number: str) -> str:
        return f"CAST({number} AS {self.forms.double})"

    def _exact(self, text: Step) -> str:
        return self.written(text) + self._dialect.collation

    def _literal(self, text: str) -> str:
        return self.constant(Kind.TEXT, text) if text else "''"

    def is_among(self, one: Step, values: Iterable[float | str]) -> str:
        if one.kind is Kind.NUMBER:
            numerals = (
                write_number(float(n)) if _is_small_and_whole(n) else self.constant(one.kind, n)
                for n in values
            )
            tests = list(among(self.written(one), list(numerals)))
        else:
            end = "." if self.forms.pads else ""
            literals = [self._literal(f"{value}{end}") for value in values]
            tests = list(among(self._compared(one), literals))
        return tests[0] if len(tests) == 1 else f"({' OR '.join(tests)})"

    def _compared(self, one: Step) -> str:
        if one.kind is Kind.NUMBER:
            return self._beside_a_float(one)
        if not self.forms.pads:
            return self._exact(one)
        # A full stop makes the spaces before it count. In SQL Server, CONCAT passes over a null.
        join = "CONCAT({0}, {1})" if self.forms.shape is Shape.STACKED else "({0} + {1})"
        return join.format(self._exact(one), self._literal("."))

    def _spelt(self, one: Step) -> str:
        op, parts, forms = one.op, one.operands, self.forms
        if op in _SIGNS:
            return f" {_SIGNS[op]} ".join(map(self._beside_a_float, parts))
        if op in _COMPARISONS:
            return f" {_COMPARISONS[op]} ".join(map(self._compared, parts))
        match op:
            case Op.CONSTANT:
                return self.constant(one.kind, one.detail)
            case Op.CELL | Op.STATE | Op.NUMBER | Op.LEVEL:
                return self._read(one)
            case Op.ABS | Op.SQRT | Op.EXP | Op.POWER | Op.COALESCE:
                return f"{op.name}({', '.join(map(self._bare, parts))})"
            case Op.LN | Op.FLOOR:
                return (forms.ln if op is Op.LN else forms.floor).format(self._bare(parts[0]))
            case Op.CHOOSE:
                branches = [(self._bare(a), self._bare(b)) for a, b in branches_of(one)]
                is_blank = parts[-1].is_constant and parts[-1].detail is None
                return case(branches, None if is_blank else self._bare(parts[-1]))
            case Op.AMONG:
                return self.is_among(parts[0], one.detail)
            case Op.BLANK | Op.KNOWN:
                return f"{self.written(parts[0])} IS {'NULL' if op is Op.BLANK else 'NOT NULL'}"
            case Op.ALL | Op.ANY:
                return _listed(" AND" if op is Op.ALL else " OR", map(self.written, parts))
            case Op.TO_TEXT:
                return self._dialect.text.format(f"CAST({self._bare(parts[0])} AS {forms.whole})")
            case Op.JOIN:
                return self._dialect.join.format(*map(self._exact, parts))
        return self._on_text(one)

    def _on_text(self, one: Step) -> str:
        dialect, forms, text = self._dialect, self.forms, self._exact(one.operands[0])
        match one.op:
            case Op.LENGTH:
                return self._float(forms.length.format(text))
            case Op.TO_NUMBER:
                return self._float(self._bare(one.operands[0]))
            case Op.PART:
                return forms.part.format(text, *one.detail)
            case Op.LAST:
                return forms.last.format(text, one.detail)
            case Op.TRIM:
                return dialect.trim.format(text)
            case Op.REPLACE:
                return f"REPLACE({text}, {', '.join(map(self._literal, one.detail))})"
            case Op.HOLDS:
                return f"({dialect.holds(text, one.detail)})"
            case Op.CONTAINS:
                return f"{forms.place.format(text, self._literal(one.detail))} > 0"
        form = forms.upper if one.op is Op.UPPER else forms.lower
        if form is not None:
            return form.format(text)
        letters = string.ascii_lowercase if one.op is Op.UPPER else string.ascii_uppercase
        return reduce(lambda done, a: f"REPLACE({done}, '{a}', '{a.swapcase()}')", letters, text)

    def _read(self, one: Step) -> str:
        reading, dialect = self._program.readings[one.detail], self._dialect
        column = self._column(reading.header)
        if reading.rules is None:
            return dialect.trim.format((self.forms.date_text or dialect.text).format(column))

        def outcome(place: int) -> str:
            if one.op is not Op.LEVEL:
                return str(place)
            if place == len(reading.values):
                return dialect.trim.format(dialect.text.format(column) + dialect.collation)
            return self.constant(Kind.TEXT, reading.values[place])

        cell = Cell(reading.rules, outcome, dialect, column)
        if one.op is Op.NUMBER:
            number = self._float(column) if reading.rules.clean else cell.number
            return case([(self._bare(one.operands[0]), number)], None)
        return cell.case()


def _listed(word: str, parts: Iterable[str]) -> str:
    texts = list(parts)
    return f"{word}{' ' if sum(map(len, texts)) < WIDEST else chr(10) + '  '}".join(texts)


def _is_small_and_whole(number: object) -> bool:
    return isinstance(number, float) and number.is_integer() and abs(number) < 1e9


def _signed(numeral: str) -> str:
    return f"({numeral})" if numeral.startswith("-") else numeral
