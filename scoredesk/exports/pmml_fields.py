"""A variable's fields in PMML: its cell, and what is derived from the cell's text."""

import re
from copy import deepcopy
from typing import Any
from xml.etree.ElementTree import Element, SubElement

from scoredesk.core.decimals import write_number
from scoredesk.core.errors import ScoreDeskError
from scoredesk.core.numerals import SECONDS_A_DAY
from scoredesk.exports.markup import UNWRITABLE
from scoredesk.exports.number_formats import DIGIT, NUMERAL, NumberFormat, Replacements
from scoredesk.exports.rules import Rules, unused_name
from scoredesk.project.doubts import Doubts

NUMBER: dict[str, Any] = {"optype": "continuous", "dataType": "double"}
TEXT: dict[str, Any] = {"optype": "categorical", "dataType": "string"}
_TRUTH: dict[str, Any] = {"optype": "categorical", "dataType": "boolean"}

_COMMON_BLANKS = ("NaN", "", "NA", "N/A", "NULL")


class Fields:
    """Declares the fields, and holds their names. Each but `cell` is None where none is needed.

    `folded` is the text, trimmed and in lower case. `blank` is whether it stands for no number.
    `amount` is the `number` in the unit of the cuts, unless its unit is in doubt.
    """

    def __init__(self, rules: Rules, dictionary: Element, derived: Element, taken: list[str]):
        self._derived, self._taken = derived, taken
        self.cell = checked(rules.header)
        self.folded: str | None = None
        self.blank: str | None = None
        self.number: str | None = None
        self.amount: str | None = None
        if rules.plain_blanks is not None:
            field = SubElement(dictionary, "DataField", name=self.cell, **NUMBER)
            blanks = ("NaN",) if rules.clean else (*_COMMON_BLANKS, *rules.plain_blanks)
            for word in dict.fromkeys(blanks):
                SubElement(field, "Value", value=checked(word), property="missing")
            self.number = self.cell
            self._derive_amount(rules, self.cell)
            return
        field = SubElement(dictionary, "DataField", name=self.cell, **TEXT)
        SubElement(field, "Value", value="", property="missing")
        self.folded = self._derive("text", applied("lowercase", self._trimmed()), TEXT)
        if rules.format is not None:
            self.number = self._derive_number(rules.format, rules.doubts)
            self._derive_amount(rules, self.number)

    def _derive(self, what: str, expression: Element, kind: dict[str, Any]) -> str:
        name = unused_name(f"{self.cell} ({what})", self._taken)
        self._taken.append(name)
        SubElement(self._derived, "DerivedField", name=name, **kind).append(expression)
        return name

    def _trimmed(self) -> Element:
        return applied("trimBlanks", reference(self.cell))

    def _replaced(self, format: NumberFormat, replacements: Replacements) -> Element:
        text = self._trimmed()
        if format.trailing_minus:
            text = applied("replace", text, "^(.+)-$", "-$1")
        for old, new in replacements:
            # Evaluators trim a constant, so a space is given in brackets too.
            pattern = re.sub(r"[\s.$()+*?|{}]", r"[\g<0>]", old)
            # Some take an empty constant for a missing one, so an empty group stands for it.
            text = applied("replace", text, *((pattern, new) if new else (f"{pattern}()", "$1")))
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
        self.blank = self._derive("is blank", blank, _TRUTH)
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


def _holds(text: Element, pattern: str) -> Element:
    return applied("matches", text, pattern)


def reference(field: str) -> Element:
    return Element("FieldRef", field=field)


def applied(function: str, *arguments: Element | float | str) -> Element:
    call = Element("Apply", function=function)
    for argument in arguments:
        if isinstance(argument, Element):
            call.append(argument)
        elif isinstance(argument, str):
            SubElement(call, "Constant", dataType="string").text = checked(argument)
        else:
            SubElement(call, "Constant", dataType="double").text = write_number(argument)
    return call


def checked(text: str) -> str:
    if UNWRITABLE.search(text):
        raise ScoreDeskError(f"PMML cannot hold the control character in {text!r}.")
    return text
