"""The steps as lines of Python, in which NaN is every blank."""

from scoredesk.exports.steps.program import Program
from scoredesk.exports.steps.step import Op, Step, branches_of

_BETWEEN = {
    Op.ADD: "+",
    Op.SUBTRACT: "-",
    Op.MULTIPLY: "*",
    Op.DIVIDE: "/",
    Op.LESS: "<",
    Op.AT_MOST: "<=",
    Op.EQUAL: "==",
    Op.ALL: "and",
    Op.ANY: "or",
}
# `{0}` and `{1}` are operands, and `{d}` is the detail.
_FORMS = {
    Op.CELL: "_date_text(row, {d!r})",
    Op.STATE: "0 if isinstance(cells[{d!r}], float) else cells[{d!r}]",
    Op.NUMBER: "cells[{d!r}] if {0} else BLANK",
    Op.LEVEL: "cells[{d!r}] or BLANK",
    Op.ABS: "abs({0})",
    Op.FLOOR: "{0} // 1",
    Op.SQRT: "math.sqrt({0})",
    Op.LN: "math.log({0})",
    Op.EXP: "math.exp({0})",
    Op.POWER: "math.pow({0}, {1})",
    Op.TO_NUMBER: "float({0})",
    Op.JOIN: "{0} + {1} if {0} == {0} and {1} == {1} else BLANK",
    Op.UNEQUAL: "{0} != {1} and {0} == {0} and {1} == {1}",
    Op.AMONG: "{0} in {d!r}",
    Op.CONTAINS: "{0} == {0} and {d!r} in {0}",
    Op.BLANK: "{0} != {0}",
    Op.KNOWN: "{0} == {0}",
}
_ON_TEXT = {
    Op.TO_TEXT: "str(int({0}))",
    Op.LENGTH: "float(len({0}))",
    Op.PART: "{0}[{d}]",
    Op.LAST: "{0}[-{d}:]",
    Op.TRIM: "{0}.strip(' ')",
    Op.REPLACE: "{0}.replace({d[0]!r}, {d[1]!r})",
    Op.UPPER: "{0}.translate(UPPER)",
    Op.LOWER: "{0}.translate(LOWER)",
}
_FORMS |= {op: f"{form} if {{0}} == {{0}} else BLANK" for op, form in _ON_TEXT.items()}
_REPEATS = (*(op for op, form in _FORMS.items() if form.count("{0}") > 1), Op.HOLDS, Op.COALESCE)
_CALLS = (Op.CONSTANT, Op.CELL, Op.ABS, Op.SQRT, Op.LN, Op.EXP, Op.POWER, Op.TO_NUMBER)
# Python's compiler takes each further choice as a level of nesting.
_MOST_CHOICES = 50


class PythonSteps:
    def __init__(self, program: Program) -> None:
        self.names = program.names(_REPEATS)
        self.patterns: dict[str, str] = {}
        self.lines: list[str] = []
        for one, name in self.names.items():
            self.lines.append(f"{name} = {self._spelt(one)}")
        # A number that cannot be read raises as it is read.
        dates = [name for name, reading in program.readings.items() if reading.rules is None]
        self.unread = {name: self.written(program.unread[name]) for name in dates}

    def written(self, one: Step) -> str:
        if one in self.names:
            return self.names[one]
        return self._spelt(one) if one.op in _CALLS else f"({self._spelt(one)})"

    def _spelt(self, one: Step) -> str:
        if one.is_constant:
            return "BLANK" if one.detail is None else repr(one.detail)
        if one.op is Op.CHOOSE:
            choices = [(self.written(a), self.written(b)) for a, b in branches_of(one)]
            return self._chosen(choices, self.written(one.operands[-1]))
        parts = [self.written(part) for part in one.operands]
        if one.op in _BETWEEN:
            return f" {_BETWEEN[one.op]} ".join(parts)
        if one.op is Op.COALESCE:
            return self._chosen([(f"{part} == {part}", part) for part in parts[:-1]], parts[-1])
        if one.op is Op.HOLDS:
            name = self.patterns.setdefault(
                "|".join(one.detail), f"PATTERN_{len(self.patterns) + 1}"
            )
            return f"{parts[0]} == {parts[0]} and {name}.search({parts[0]})"
        if one.op is Op.UNEQUAL and one.operands[1].is_constant:
            return f"{parts[0]} != {parts[1]} and {parts[0]} == {parts[0]}"
        if one.op is Op.PART:
            start, length = one.detail
            return _FORMS[one.op].format(*parts, d=f"{start - 1}:{start - 1 + length}")
        return _FORMS[one.op].format(*parts, d=one.detail)

    def _chosen(self, choices: list[tuple[str, str]], last: str) -> str:
        for start in reversed(range(0, len(choices), _MOST_CHOICES)):
            some = choices[start : start + _MOST_CHOICES]
            last = "".join(f"{value} if {test} else " for test, value in some) + last
            if start:
                self.lines.append(f"rest{len(self.lines)} = {last}")
                last = f"rest{len(self.lines) - 1}"
        return last
