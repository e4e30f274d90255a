"""The steps as PMML's derived fields.

Evaluators differ on missing arguments: PyPMML takes missing text for empty text, and JPMML stops at
any but those of + - * /. So other steps ask first, and a comparison says what a missing one gives.
JPMML also keeps whole results as 32-bit integers, which overflow and divide without a remainder.
"""

import string
from collections.abc import Sequence
from copy import deepcopy
from functools import reduce
from xml.etree.ElementTree import Element, SubElement

from scoredesk.exports.pmml_fields import (
    NUMBER,
    TEXT,
    TRUTH,
    Document,
    Fields,
    applied,
    constant,
    reference,
    replaced,
    verbatim,
)
from scoredesk.exports.steps.program import Program, Reading
from scoredesk.exports.steps.step import Kind, Op, Step, branches_of

_TYPES = {Kind.NUMBER: NUMBER, Kind.TEXT: TEXT, Kind.TEST: TRUTH}
_FUNCTIONS = {
    Op.ADD: "+",
    Op.SUBTRACT: "-",
    Op.MULTIPLY: "*",
    Op.DIVIDE: "/",
    Op.BLANK: "isMissing",
    Op.KNOWN: "isNotMissing",
    Op.ALL: "and",
    Op.ANY: "or",
}
_MATHS = {Op.POWER: "pow", Op.ABS: "abs", Op.SQRT: "sqrt", Op.LN: "ln", Op.EXP: "exp"}
_ORDERS = {Op.LESS: "lessThan", Op.AT_MOST: "lessOrEqual"}
_ASKING = (
    *(Op.LENGTH, Op.TO_NUMBER, Op.JOIN, Op.PART, Op.LAST, Op.TRIM, Op.REPLACE, Op.UPPER, Op.LOWER),
    *(Op.EQUAL, Op.UNEQUAL, Op.AMONG, Op.HOLDS, Op.CONTAINS, Op.TO_TEXT, Op.FLOOR, *_MATHS),
)
_MOST_CHOICES = 12


class PmmlSteps:
    """Declares the columns that the program reads, and derives its fields."""

    def __init__(self, program: Program, document: Document) -> None:
        self._program, self._document = program, document
        self._fields = {
            name: Fields(reading.rules, document)
            for name, reading in program.readings.items()
            if reading.rules is not None
        }
        for reading in program.readings.values():
            if reading.rules is None:
                document.declare(reading.header, TEXT, [""])
        self.names = program.names((*_ASKING, Op.COALESCE), document.taken)
        document.taken += self.names.values()
        for one, name in self.names.items():
            expression = self._spelt(one)
            SubElement(document.derived, "DerivedField", name=name, **_TYPES[one.kind]).append(
                expression
            )

    def written(self, one: Step) -> Element:
        return reference(self.names[one]) if one in self.names else self._spelt(one)

    def _spelt(self, one: Step) -> Element:
        op = one.op
        if one.is_constant:
            return _constant(one.kind, one.detail)
        if op in (Op.CELL, Op.STATE, Op.NUMBER, Op.LEVEL):
            return self._read(one, self._program.readings[one.detail])
        if op is Op.CHOOSE:
            choices = [(self.written(a), self.written(b)) for a, b in branches_of(one)]
            last = one.operands[-1]
            is_blank = last.is_constant and last.detail is None
            return self._chosen(one.kind, choices, None if is_blank else self.written(last))
        parts = [self.written(part) for part in one.operands]
        if op in _FUNCTIONS:
            return applied(_FUNCTIONS[op], *parts)
        if op in _ORDERS:
            return _or_false(applied(_ORDERS[op], *parts))
        known = [applied("isNotMissing", self.written(part)) for part in one.operands]
        if op is Op.COALESCE:
            return self._chosen(one.kind, list(zip(known, parts[:-1], strict=False)), parts[-1])
        asked = [
            test for test, part in zip(known, one.operands, strict=True) if not part.is_constant
        ]
        value = self._of_known(one, parts)
        if not asked:
            return value
        test = asked[0] if len(asked) == 1 else applied("and", *asked)
        otherwise = [_constant(Kind.TEST, False)] if one.kind is Kind.TEST else []
        return applied("if", test, value, *otherwise)

    def _of_known(self, one: Step, parts: list[Element]) -> Element:
        text, detail = parts[0], one.detail
        if one.op in _MATHS:
            return applied(_MATHS[one.op], *parts)
        # Patterns count code points, where Java's own functions count halves of some.
        match one.op:
            case Op.FLOOR:  # `rint` gives a double, where `floor` gives an integer
                nearest = applied("rint", *parts)
                not_over = deepcopy(applied("lessOrEqual", nearest, *parts))
                return applied("-", nearest, applied("if", not_over, 0, 1))
            case Op.EQUAL | Op.UNEQUAL:
                return applied("equal" if one.op is Op.EQUAL else "notEqual", *parts)
            case Op.AMONG:
                return applied("isIn", text, *detail)
            case Op.HOLDS:
                return applied("matches", text, "|".join(detail))
            case Op.CONTAINS:
                return applied("matches", text, verbatim(detail))
            case Op.LENGTH:
                length = applied("stringLength", applied("replace", text, "(?s).", "x"))
                return applied("+", length, 0)  # as a double
            case Op.TO_NUMBER:  # a field's type is PMML's only conversion
                return reference(self._document.derive("digits", text, NUMBER))
            case Op.TO_TEXT:
                whole = self._document.derive("whole", text, NUMBER | {"dataType": "integer"})
                return reference(self._document.derive("written", reference(whole), TEXT))
            case Op.JOIN:
                return applied("concat", *parts)
            case Op.PART:
                kept = f"(?s)^.{{0,{detail[0] - 1}}}(.{{0,{detail[1]}}}).*"
                return applied("replace", text, kept, "$1")
            case Op.LAST:
                return applied("replace", text, f"(?s)^.*(.{{{detail}}})", "$1")
            case Op.TRIM:
                return applied("replace", text, r"^[ ]+|[ ]+\z()", "$1")
            case Op.REPLACE:
                return replaced(text, *detail)
        letters = string.ascii_lowercase if one.op is Op.UPPER else string.ascii_uppercase
        return reduce(lambda done, a: applied("replace", done, a, a.swapcase()), letters, text)

    def _chosen(
        self, kind: Kind, choices: Sequence[tuple[Element, Element]], last: Element | None
    ) -> Element:
        """A long choice goes on in other fields, since a parser limits how deep elements nest."""
        for at, (test, value) in reversed(list(enumerate(choices))):
            last = applied("if", test, value, *([] if last is None else [last]))
            if at and not at % _MOST_CHOICES:
                last = reference(self._document.derive("otherwise", last, _TYPES[kind]))
        assert last is not None
        return last

    def _read(self, one: Step, reading: Reading) -> Element:
        cell = reference(reading.header)
        if reading.rules is None:
            return applied("if", applied("isNotMissing", cell), applied("trimBlanks", cell))
        fields = self._fields[one.detail]
        if one.op is Op.NUMBER:
            number = fields.number if reading.rules.ticks_a_day is None else fields.amount
            return applied("if", self.written(one.operands[0]), reference(str(number)))

        def outcome(place: float) -> Element:
            if one.op is Op.STATE:
                return constant(place)
            if place == len(reading.values):
                return applied("trimBlanks", cell)
            return _constant(Kind.TEXT, reading.values[int(place)])

        choices = [(self._as_test(test), outcome(place)) for test, place in fields.attributes()]
        return self._chosen(one.kind, choices, None)

    def _as_test(self, predicate: Element) -> Element:
        """An attribute's predicate as an expression."""
        if predicate.tag == "True":
            return _constant(Kind.TEST, True)
        if predicate.tag == "CompoundPredicate":
            return applied(predicate.attrib["booleanOperator"], *map(self._as_test, predicate))
        name, how = predicate.attrib["field"], predicate.attrib["operator"]
        if "value" not in predicate.attrib:
            return applied(how, reference(name))
        value, kind = predicate.attrib["value"], self._document.kinds[name]
        if not value:  # some evaluators take an empty constant for a missing one
            return _or_false(applied(how, applied("stringLength", reference(name)), 0))
        if kind is TRUTH:
            return reference(name)
        return _or_false(applied(how, reference(name), float(value) if kind is NUMBER else value))


def _constant(kind: Kind, value: float | str | None) -> Element:
    if value is None:
        return Element("Constant", dataType=_TYPES[kind]["dataType"], missing="true")
    # PyPMML does not read a constant truth.
    return applied("equal", 1, float(bool(value))) if kind is Kind.TEST else constant(value)


def _or_false(test: Element) -> Element:
    test.set("mapMissingTo", "false")
    return test
