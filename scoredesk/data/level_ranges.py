"""Levels that name amounts, such as `< 1 year`, `2 years` and `501-1000`, put in order."""

import math
import re
from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

_MULTIPLES = {"k": 1e3, "m": 1e6, "mm": 1e6, "mn": 1e6, "million": 1e6, "bn": 1e9, "万": 1e4}
_DAYS = {
    **dict.fromkeys(("day", "dpd", "天"), 1),
    **dict.fromkeys(("week", "wk"), 7),
    **dict.fromkeys(("month", "mth", "mo", "个月"), 30),
    **dict.fromkeys(("year", "yr", "年"), 360),
}
_NUMBER = r"(?:(?<![^\s(\[,<>=~–-])(?<!\d )(?P<minus>-)(?=[\d.i]))?(?P<digits>{}|\binf\b)"
_SUFFIXES = (
    rf"\+?\s*(?:(?P<multiple>{'|'.join(_MULTIPLES)})(?![a-z]))?"
    rf"\s*(?:(?P<unit>{'|'.join(_DAYS)})s?(?![a-z]))?"
)
# By decimal mark. The other mark, or a space, may stand between thousands.
_AMOUNTS = {
    ".": re.compile(_NUMBER.format(r"\d+(?:[, ]\d{3}(?!\d))*(?:\.\d+)?") + _SUFFIXES),
    ",": re.compile(_NUMBER.format(r"\d+(?:[. ]\d{3}(?!\d))*(?:,\d+)?") + _SUFFIXES),
}
_BELOW = re.compile(r"[<≤]|\b(less|fewer|under|below|up to|at most|younger)\b|以下|以内")
_ABOVE = re.compile(r"[>≥+]|\b(more|over|above|greater|at least|plus|older|up$)\b|以上")
_LINKS = re.compile(r"\b(than|to|and|or|from|between|x)\b|s\b|[\W_]")
_TURNED_ROUND = re.compile(r"\d\s*(<=?|≤)\s*(\.\.\.|x)[^<≤]*$")  # 7 <= ...
ENUMERATOR = re.compile(r"^(\d{1,2}|[a-z])[.:)]\s+")


class _Range(NamedTuple):
    """`unit` is the number of days in a unit of time, or 0; `words` is whatever else is said."""

    low: float
    high: float
    unit: int
    words: str


def in_order_of_amount(levels: Sequence[str]) -> list[str] | None:
    """The levels from least to most, if they are plainly the steps of one scale."""
    for mark in _AMOUNTS:
        ranges = {}
        for level in levels:
            if (found := _read(level, mark)) is None:
                break
            ranges[level] = found
        else:
            if _one_scale(sorted(ranges.values())):
                return sorted(levels, key=ranges.__getitem__)
    return None


def starts_after_zero(order: Sequence[str]) -> bool:
    """Whether zero would be the step before these, as before `1-29 days` or `30 DPD`, `60 DPD`."""
    first, second = (_read(level, ".") for level in order[:2])
    if first is None or second is None:
        return False
    if first.low == -math.inf:  # `< 30 days` late is still late
        return first.unit == 1 and first.high > 0
    return 0 < first.low <= max(second.low - first.low, first.unit) + 1


def _read(level: str, mark: str) -> _Range | None:
    text = ENUMERATOR.sub("", level.casefold().partition(" / ")[0]).replace("_", " ").strip()
    found = list(_AMOUNTS[mark].finditer(text))
    if not 1 <= len(found) <= 2:
        return None
    first, last = found[0], found[-1]
    unit = _DAYS.get(last["unit"], int(text.startswith("dpd")))
    high = _amount(last, mark) * (unit or 1)
    low = _amount(first, mark) * (_DAYS.get(first["unit"], unit) or 1)
    multiple = _MULTIPLES.get(last["multiple"], 1)
    if not first["multiple"] and low * multiple < high:  # 10-20k
        low *= multiple
    if first is last:
        if _ABOVE.search(text) or _TURNED_ROUND.search(text):
            high = math.inf
        elif _BELOW.search(text):
            low = -math.inf
    elif low >= high:
        return None
    rest = _BELOW.sub(" ", _ABOVE.sub(" ", _AMOUNTS[mark].sub(" ", text)))
    return _Range(low, high, unit, _LINKS.sub("", rest))


def _amount(found: re.Match[str], mark: str) -> float:
    digits = re.sub(rf"[^\w{mark}]", "", found["digits"]).replace(mark, ".")
    return float((found["minus"] or "") + digits) * _MULTIPLES.get(found["multiple"], 1)


def _one_scale(ranges: list[_Range]) -> bool:
    """Codes hold numbers too, but they have no unit of time, and do not lie end to end."""
    if len({each.words for each in ranges} - {""}) > 1:
        return False
    if any(a.high > b.low or a[:2] == b[:2] for a, b in pairwise(ranges)):
        return False
    if all(each.unit for each in ranges):
        return True
    # A range may be missing here and there, where no row has it.
    meet = [
        b.low - a.high <= max(1, a.unit, b.unit, abs(b.low) / 100)
        for a, b in pairwise(ranges)
        if a.low < a.high or b.low < b.high
    ]
    return bool(meet) and sum(meet) >= 0.6 * len(meet)
