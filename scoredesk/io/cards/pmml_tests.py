"""A PMML field's preparation and an attribute's predicate, tried on one value at a time."""

import math
import operator
import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import TypeAlias
from xml.etree.ElementTree import Element

from scoredesk.core.errors import ScoreDeskError

# None is a missing value.
Value: TypeAlias = float | str | None

_COMPARISONS = {
    "equal": operator.eq,
    "notEqual": operator.ne,
    "lessThan": operator.lt,
    "lessOrEqual": operator.le,
    "greaterThan": operator.gt,
    "greaterOrEqual": operator.ge,
}
PREDICATES = ("SimplePredicate", "CompoundPredicate", "SimpleSetPredicate", "True", "False")
_NUMBERS = ("integer", "float", "double")


class Invalid(Exception):
    """The document gives no result for this value."""


def number(text: str | None) -> float:
    try:
        found = float(text or "")
    except ValueError:
        found = math.nan
    if math.isnan(found):
        raise ScoreDeskError(f"{text!r} is not a number.")
    return found


def array_items(test: Element) -> list[str]:
    items = re.findall(r'"((?:[^"\\]|\\.)*)"|(\S+)', test.findtext("Array") or "")
    return [bare or quoted.replace('\\"', '"') for quoted, bare in items]


@dataclass(frozen=True)
class Field:
    """A `DataField`, and the `MiningField` that says how the model treats it."""

    data: Element
    mining: Element

    @property
    def numeric(self) -> bool:
        return self.data.get("dataType") in _NUMBERS

    def value(self, text: str | None) -> float | str:
        if self.data.get("dataType") == "boolean":
            return "True" if (text or "").lower() in ("true", "1") else "False"
        return number(text) if self.numeric else text or ""

    def listed(self, kind: str) -> list[float | str]:
        """The values that are declared valid, invalid or missing. Among numbers, some are words."""
        found: list[float | str] = []
        for one in self.data.iterfind("Value"):
            if one.get("property", "valid") == kind:
                try:
                    found.append(self.value(one.get("value")))
                except ScoreDeskError:
                    found.append(one.get("value", ""))
        return found

    def landmarks(self) -> Iterator[float | str]:
        """The values at which its preparation changes."""
        for kind in ("valid", "invalid", "missing"):
            yield from self.listed(kind)
        for interval in self.data.iterfind("Interval"):
            margins = (interval.get("leftMargin"), interval.get("rightMargin"))
            yield from (number(margin) for margin in margins if margin)
        if self.mining.get("outliers", "asIs") != "asIs":
            ends = (self.mining.get("lowValue"), self.mining.get("highValue"))
            yield from (number(end) for end in ends if end)

    def prepared(self, value: Value) -> Value:
        treat = self.mining.get
        if value in self.listed("missing"):
            value = None
        if value is not None and not self._is_valid(value):
            how = treat("invalidValueTreatment", "returnInvalid")
            if how == "returnInvalid":
                raise Invalid
            if how != "asIs":
                value = None if how == "asMissing" else self.value(treat("invalidValueReplacement"))
        if isinstance(value, float) and treat("outliers", "asIs") != "asIs":
            low, high = number(treat("lowValue", "-inf")), number(treat("highValue", "inf"))
            within = min(max(value, low), high)
            value = within if within == value or treat("outliers") == "asExtremeValues" else None
        if value is None and treat("missingValueTreatment") == "returnInvalid":
            raise Invalid
        if value is None and (replacement := treat("missingValueReplacement")) is not None:
            return self.value(replacement)
        return value

    def _is_valid(self, value: float | str) -> bool:
        valid, intervals = self.listed("valid"), self.data.findall("Interval")
        if value in self.listed("invalid"):
            return False
        within = isinstance(value, float) and any(_within(value, one) for one in intervals)
        return within or value in valid or not (valid or intervals)

    def passes(self, test: Element, value: Value) -> bool | None:
        """None is PMML's unknown, which a missing value gives."""
        if test.tag in ("True", "False"):
            return test.tag == "True"
        if test.tag == "CompoundPredicate":
            parts = [self.passes(one, value) for one in test if one.tag in PREDICATES]
            return _joined(test.get("booleanOperator"), parts)
        how = test.get("operator") or test.get("booleanOperator")
        if how in ("isMissing", "isNotMissing"):
            return (value is None) == (how == "isMissing")
        if how not in (*_COMPARISONS, "isIn", "isNotIn"):
            raise ScoreDeskError(f"PMML has no operator {how!r}.")
        if value is None:
            return None
        if how in ("isIn", "isNotIn"):
            return (value in map(self.value, array_items(test))) == (how == "isIn")
        if not self.numeric and how not in ("equal", "notEqual"):
            raise ScoreDeskError("It compares text by its order, which a card's bins cannot do.")
        return bool(_COMPARISONS[how](value, self.value(test.get("value"))))


def _within(value: float, interval: Element) -> bool:
    low, high = (
        number(interval.get("leftMargin", "-inf")),
        number(interval.get("rightMargin", "inf")),
    )
    closure = interval.get("closure", "")
    on_edge = (value == low and closure.startswith("closed")) or (
        value == high and closure.endswith("Closed")
    )
    return on_edge or low < value < high


def _joined(how: str | None, parts: list[bool | None]) -> bool | None:
    if how == "surrogate":
        return next((part for part in parts if part is not None), None)
    if how == "xor":
        return None if None in parts else parts.count(True) % 2 == 1
    if how not in ("and", "or"):
        raise ScoreDeskError(f"PMML has no operator {how!r}.")
    deciding = how == "or"
    return deciding if deciding in parts else None if None in parts else not deciding
