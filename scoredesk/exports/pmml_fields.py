"""A variable's fields in PMML: its cell, and what is derived from the cell's text."""

import re
from collections.abc import Iterable, Iterator, Sequence
from copy import deepcopy
from typing import Any, TypeAlias
from xml.etree.ElementTree import Element, SubElement

from scoredesk.core.codes import code_name
from scoredesk.core.decimals import closed_edge
from scoredesk.core.errors import ScoreDeskError
from scoredesk.core.numerals import SECONDS_A_DAY
from scoredesk.exports.markup import UNWRITABLE
from scoredesk.exports.number_formats import DIGIT, NUMERAL, NumberFormat, Replacements
from scoredesk.exports.rules import Rules, in_lower_case, unused_name
from scoredesk.project.doubts import Doubts

NUMBER: dict[str, Any] = {"optype": "continuous", "dataType": "double"}
TEXT: dict[str, Any] = {"optype": "categorical", "dataType": "string"}
TRUTH: dict[str, Any] = {"optype": "categorical", "dataType": "boolean"}

_COMMON_BLANKS = ("NaN", "", "NA", "N/A", "NULL")
# What ScoreDesk takes off a level. In Java, `trimBlanks` would leave a non-breaking space.
_SPACE = r"[\t-\r\x1c-\x1f\x85\p{Z}]"

# A predicate, and the number of its bin.
Attribute: TypeAlias = tuple[Element, int]


class Document:
    """The parts of a document to which fields are added. `taken` are the names in use."""

    def __init__(self, dictionary: Element, derived: Element, taken: Iterable[str]) -> None:
        self.dictionary, self.derived, self.taken = dictionary, derived, list(taken)
        self.kinds: dict[str, dict[str, Any]] = {}

    def declare(self, column: str, kind: dict[str, Any], blanks: Iterable[str]) -> None:
        self.kinds[column] = kind
        field = SubElement(self.dictionary, "DataField", name=checked(column), **kind)
        for word in dict.fromkeys(blanks):
            SubElement(field, "Value", value=checked(word), property="missing")

    def derive(self, name: str, expression: Element, kind: dict[str, Any]) -> str:
        """Gives the name that the field got."""
        name = unused_name(name, self.taken)
        self.taken.append(name)
        self.kinds[name] = kind
        SubElement(self.derived, "DerivedField", name=name, **kind).append(expression)
        return name


class Fields:
    """Declares the fields, and holds their names. Each but `cell` is None where none is needed.

    `folded` is the text, trimmed and in lower case. `blank` is whether it stands for no number.
    `amount` is the `number` in the unit of the cuts, unless its unit is in doubt.
    """

    def __init__(self, rules: Rules, document: Document):
        self._rules, self._document = rules, document
        self.cell = rules.header
        self.folded: str | None = None
        self.blank: str | None = None
        self.number: str | None = None
        self.amount: str | None = None
        if rules.plain_blanks is not None:
            blanks = ("NaN",) if rules.clean else (*_COMMON_BLANKS, *rules.plain_blanks)
            document.declare(self.cell, NUMBER, blanks)
            self.number = self.cell
            self._derive_amount(rules, self.cell)
            return
        document.declare(self.cell, TEXT, [""])
        # The empty group stands for an empty constant, as in `replaced`.
        bare = applied("replace", reference(self.cell), rf"^{_SPACE}+|{_SPACE}+\z()", "$1")
        self.folded = self._derive("text", applied("lowercase", bare), TEXT)
        if rules.format is not None:
            self.number = self._derive_number(rules.format, rules.doubts)
            self._derive_amount(rules, self.number)

    def attributes(self) -> Iterator[Attribute]:
        rules = self._rules
        yield predicate(self.cell, "isMissing"), rules.missing
        if self.folded is not None:
            yield from among(self.cell, rules.exact)
            yield from among(self.folded, in_lower_case(rules.folded + rules.words))
        if self.blank is not None:
            yield predicate(self.blank, "equal", "true"), rules.missing
        yield from by_number(rules, self.number, self.amount)

    def _derive(self, what: str, expression: Element, kind: dict[str, Any]) -> str:
        return self._document.derive(f"{self.cell} ({what})", expression, kind)

    def _trimmed(self) -> Element:
        return applied("trimBlanks", reference(self.cell))

    def _replaced(self, format: NumberFormat, replacements: Replacements) -> Element:
        text = self._trimmed()
        if format.trailing_minus:
            text = applied("replace", text, "^(.+)-$", "-$1")
        for old, new in replacements:
            text = replaced(text, old, new)
        return text

    def _derive_number(self, format: NumberFormat, doubts: Doubts) -> str:
        text = self._replaced(format, format.replacements)
        blank = applied(
            "not", _holds(deepcopy(text) if format.wide_digits else self._trimmed(), DIGIT)
        )
        if format.grouping is not None:
            misplaced = _holds(self._trimmed(), format.grouping.misplaced)
            if format.other_way is not None:
                text = applied("if", misplaced, self._replaced(format, format.other_way), text)
            elif format.misplaced_is_blank:
                blank = applied("or", blank, misplaced)
            else:
                text = applied("if", applied("not", misplaced), text)
        if doubts.other_mark:
            sure = applied("not", _holds(self._trimmed(), "|".join(doubts.other_mark)))
            blank, text = applied("and", sure, blank), applied("if", sure, text)
        self.blank = self._derive("is blank", blank, TRUTH)
        numeral = self._derive("numeral", text, TEXT)
        readable = _holds(reference(numeral), NUMERAL)
        if doubts.thousandths:
            doubted = _holds(reference(numeral), "^ *[-+]?[1-9][0-9]{0,2}[.][0-9]{3} *$")
            readable = applied("and", readable, applied("not", doubted))
        return self._derive("number", applied("if", readable, reference(numeral)), NUMBER)

    def _derive_amount(self, rules: Rules, number: str) -> None:
        size = applied("abs", reference(number))
        if (largest := rules.doubts.largest_fraction) is not None:
            signed = _holds(self._trimmed(), f"[{rules.percent_signs}]")
            sure = applied("or", signed, applied("lessOrEqual", size, largest))
            self.amount = self._derive("amount", applied("if", sure, reference(number)), NUMBER)
        elif rules.ticks_a_day is not None:
            short = applied("lessThan", size, SECONDS_A_DAY)
            days = applied("/", reference(number), rules.ticks_a_day)
            self.amount = self._derive(
                "days", applied("if", short, reference(number), days), NUMBER
            )
        else:
            self.amount = number


def predicate(field: str, how: str, value: float | str | None = None) -> Element:
    test = Element("SimplePredicate", field=field, operator=how)
    if value is not None:
        test.set("value", checked(code_name(value)))
    return test


def _compound(how: str, tests: Sequence[Element]) -> Element:
    if len(tests) == 1:
        return tests[0]
    joined = Element("CompoundPredicate", booleanOperator=how)
    joined.extend(tests)
    return joined


def among(field: str, matches: Iterable[tuple[Sequence[float | str], int]]) -> Iterator[Attribute]:
    # Not a set predicate: evaluators disagree on the quotes and backslashes in its array.
    for values, place in matches:
        yield _compound("or", [predicate(field, "equal", value) for value in values]), place


def by_number(rules: Rules, number: str | None, amount: str | None) -> Iterator[Attribute]:
    """The last attributes of a variable, which may have no number."""
    if number is None or amount is None:
        yield Element("True"), rules.other
        return
    yield from among(number, rules.equal)
    for code, place in rules.within:
        ends = ("greaterOrEqual", code.low), ("lessOrEqual", code.high)
        yield _compound("and", [predicate(number, *end) for end in ends]), place
    for cut, place in rules.below:
        edge = closed_edge(cut)
        test = ("lessThan", cut) if edge is None else ("lessOrEqual", edge)
        yield predicate(amount, *test), place
    # Text that could not be read matches nothing, which leaves its row without a score.
    yield predicate(amount, "isNotMissing"), rules.other


def verbatim(text: str) -> str:
    """A pattern for just this text. Evaluators trim a constant, so a space is in brackets too."""
    return re.sub(r"[\s.$()+*?|{}]", r"[\g<0>]", re.sub(r"[][\\^]", r"\\\g<0>", text))


def replaced(text: Element, old: str, new: str) -> Element:
    # Some take an empty constant for a missing one, so an empty group stands for it.
    if not new:
        return applied("replace", text, f"{verbatim(old)}()", "$1")
    return applied("replace", text, verbatim(old), re.sub(r"[\\$]", r"\\\g<0>", new))


def _holds(text: Element, pattern: str) -> Element:
    return applied("matches", text, pattern)


def reference(field: str) -> Element:
    return Element("FieldRef", field=field)


def applied(function: str, *arguments: Element | float | str) -> Element:
    call = Element("Apply", function=function)
    call.extend(one if isinstance(one, Element) else constant(one) for one in arguments)
    return call


def constant(value: float | str) -> Element:
    is_text = isinstance(value, str)
    element = Element("Constant", dataType="string" if is_text else "double")
    element.text = checked(code_name(value))
    return element


def checked(text: str) -> str:
    if UNWRITABLE.search(text):
        raise ScoreDeskError(f"PMML cannot hold the control character in {text!r}.")
    return text
