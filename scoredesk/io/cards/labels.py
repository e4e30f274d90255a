"""A bin's label, as a tool or a person writes it: `[25, 35)`, `25-34`, `60+`, `own%,%rent`."""

import ast
import math
import re
import unicodedata
from collections.abc import Iterable
from dataclasses import dataclass
from enum import StrEnum

from scoredesk.core.codes import codes_for
from scoredesk.core.decimals import just_above, write_number
from scoredesk.core.errors import ScoreDeskError
from scoredesk.core.numerals import CURRENCY, read_numeral
from scoredesk.core.words import BLANKS, BLANKS_AMONG_NUMBERS
from scoredesk.io.cards.lines import Holds, Range
from scoredesk.project.read_options import Misread


class Maker(StrEnum):
    PERSON = "a points table"
    OPTBINNING = "a points table of optbinning"
    SCORECARDPY = "a points table of scorecardpy or R's scorecard"
    TOAD = "a points table of toad"
    SCOREDESK = "a points table of ScoreDesk"


_BLANK = {*BLANKS, "missing", "(missing)", "_missing_", "missing value", "missing values", "缺失"}
_BLANK |= {"blank", "(blank)", "empty", "no value", "is missing", "is null"}
_OTHER = {"else", "otherwise", "(unseen)", "_unknown_", "all other", "all others", "any other"}
_OTHER |= {"anything else", "everything else", "all other values", "all else"}
# A level of this name is common too, so it stands for the rest only if nothing else does.
LIKELY_OTHER = {"other", "others", "其他"}

_INFINITE = r"[-+]?(?:inf(?:inity)?|∞)|low|high"
_NUMBER = (
    rf"(?:{_INFINITE}|-?(?:(?-i:{CURRENCY}) ?)?[-+]?(?:\d+(?:[.,' ]\d+)*\.?|[.,]\d+)(?:e[-+]?\d+)?"
    rf"(?:k\b| ?%| ?(?-i:{CURRENCY}))?)"
)
_UNIT = r"(?: ?(?:years?|yrs?|months?|mths?|weeks?|days?|times?)(?: old)?)?"
_A, _B = (rf"(?P<{end}>{_NUMBER}){_UNIT}" for end in ("low", "high"))
_NAME = r"(?:[^\W\d][\w .]*?|\.\.\.)"
_UNDER, _UP_TO = r"<|under|below|less than|fewer than", r"<=|=<|up to(?: and including)?|at most"
_OVER, _FROM = r">|over|above|more than|greater than", r">=|=>|from|at least"
_LOWER = rf"(?:(?:(?P<low_in>{_FROM})|{_OVER}) ?)"
_UPPER = rf"(?:(?:(?P<high_in>{_UP_TO})|{_UNDER}) ?)"
_TO = r"(?:-|~|\.\.\.?|to|through)"
# Each with whether its low and its high edge are in it, where no sign says so.
_FORMS = tuple(
    (re.compile(pattern, re.IGNORECASE), low_in, high_in)
    for pattern, low_in, high_in in (
        (rf"{_A} ?{_TO} ?{_B}", True, True),
        (rf"(?:from|between) {_A} (?:to|and) {_B}", True, True),
        (rf"{_A} ?{_TO} ?{_UPPER}{_B}", True, False),
        (rf"{_LOWER}{_A} ?{_TO} ?{_B}", False, True),
        (rf"{_NAME}?? ?{_LOWER}{_A} ?(?:and|&|,|{_TO})? ?{_NAME}?? ?{_UPPER}{_B}", False, False),
        (rf"{_A} ?<(?P<low_in>=)? ?(?:{_NAME}|-) ?<(?P<high_in>=)? ?{_B}", False, False),
        (rf"{_A} ?<(?P<low_in>=)? ?{_NAME}", False, False),
        (rf"{_UPPER}{_B}", False, False),
        (rf"{_LOWER}{_A}", False, False),
        (rf"{_NAME} ?<(?P<high_in>=)? ?{_B}", False, False),
        (rf"{_NAME} ?>(?P<low_in>=)? ?{_A}", False, False),
        (rf"{_A} ?(?:\+|plus|(?:or|and|&) (?:more|over|above|older|up|higher)){_UNIT}", True, True),
        (rf"{_B} (?:or|and|&) (?:less|fewer|under|below|younger|lower)", True, True),
    )
)
_ALONE = re.compile(rf"=? ?{_A}", re.IGNORECASE)
_BRACKETS = re.compile(r"([\[(\]])([^][()]+)([\])\[])")
_SPECIAL = re.compile(r"\(special (.+)\)|special(?: codes?| values?)?[ :]+\(?(.+?)\)?", re.I)
_REMARKED = re.compile(r"(-?\d+) ?[(:=] ?[^\W\d][^\d]*")
_DATE = re.compile(r"\d{4}-\d\d-\d\d|\d{1,2}-(jan|feb|ma[ry]|apr|ju[nl]|aug|sep|oct|nov|dec)", re.I)
_QUOTED = r"""'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*\""""
_ARRAY = re.compile(r"(?:<\w+>\s*)?\[(.*?)\](?:\s*(?:Length:|Categories \().*)?", re.DOTALL)
_PLAIN_SIGNS = str.maketrans(
    {"≤": "<=", "≥": ">=", "⩽": "<=", "⩾": ">=", "−": "-", "–": "-", "—": "-"}
)
_LONGEST_RANGE = 120


@dataclass(frozen=True)
class Numerals:
    """Reads a file's numbers. `mark` is its decimal mark, if that is known."""

    mark: str | None
    commas_may_be_decimal: bool = False

    @staticmethod
    def mark_shown(cells: Iterable[str]) -> str | None:
        shown = {
            marks[0]
            for cell in cells
            if len(marks := [one for one in ".," if read_numeral(cell, one) is not None]) == 1
        }
        return shown.pop() if len(shown) == 1 else None

    def read(self, text: str) -> float | None:
        by_mark = {mark: read_numeral(text, mark) for mark in ".,"}
        readings = set(by_mark.values()) - {None}
        if len(readings) < 2:
            return next(iter(readings), None)
        if self.mark is None and ("." in text or self.commas_may_be_decimal):
            either = " or ".join(write_number(one) for one in by_mark.values() if one is not None)
            raise Misread(f"{text} could be {either}: say which the decimal mark is.", "decimal")
        return by_mark[self.mark or "."]

    def edge(self, text: str) -> tuple[float, float]:
        """A number, and one in its last written place."""
        text = text.strip()
        if re.fullmatch(_INFINITE, text, re.IGNORECASE):
            return -math.inf if text[0] in "-lL" else math.inf, 0.0
        thousands = text[-1:] in ("k", "K")
        number = self.read(text[:-1] if thousands else text)
        if number is None:
            raise ScoreDeskError(f"{text!r} is not a number.")
        digits = re.sub(r"\D", "", text)
        step = abs(number) / int(digits) if digits.strip("0") and "e" not in text else 1.0
        return (float(f"{number!r}e3"), 1.0) if thousands else (number, step)


def _plain(label: str) -> str:
    return " ".join(unicodedata.normalize("NFKC", label).translate(_PLAIN_SIGNS).split())


def _between(low: float, high: float, low_in: bool, high_in: bool, step: float = 0) -> Range:
    start = low if low_in or math.isinf(low) else just_above(low)
    end = just_above(high) if high_in and not math.isinf(high) else high
    if not start < end:
        raise ScoreDeskError("No number is in that range.")
    return Range(start, end, step)


def read_range(label: str, numerals: Numerals, maker: Maker) -> Range | None:
    """Tools write ranges in brackets, so any other label of theirs is a category's."""
    text = _plain(label)
    if len(text) > _LONGEST_RANGE:
        return None
    if found := _BRACKETS.fullmatch(text):
        return _in_brackets(found, numerals, maker)
    for form, low_in, high_in in _FORMS if maker is Maker.PERSON else ():
        if (found := form.fullmatch(text)) and not _DATE.fullmatch(text):
            parts = found.groupdict()
            low, high = parts.get("low") or "-inf", parts.get("high") or "inf"
            # In 10-20% and 10-20k, the unit is that of both.
            unit = re.search(r"(?<=\d) ?[%kK]$", high)
            low += unit[0] if unit and low[-1].isdigit() else ""
            (start, first), (end, last) = numerals.edge(low), numerals.edge(high)
            low_in, high_in = (
                low_in or bool(parts.get("low_in")),
                high_in or bool(parts.get("high_in")),
            )
            return _between(start, end, low_in, high_in, last or first)
    return None


def _in_brackets(found: re.Match[str], numerals: Numerals, maker: Maker) -> Range | None:
    opening, inside, closing = found.groups()
    if maker is Maker.OPTBINNING and closing != ")":  # [12, 24] lists two categories
        return None
    for separator in ("~", ";", ", ", ",", " to ", "..", " - "):
        ends = inside.split(separator)
        if len(ends) == 2 and all(re.fullmatch(_NUMBER, end.strip(), re.I) for end in ends):
            own = Numerals(".") if separator == "," or maker is not Maker.PERSON else numerals
            (low, first), (high, last) = map(own.edge, ends)
            return _between(low, high, opening == "[", closing == "]", last or first)
    return None


def parts_of_numbers(label: str, numerals: Numerals, maker: Maker) -> list[str]:
    """A range with what is placed beside it, as in `< 25 or missing`."""
    if "%,%" in label or maker is Maker.SCORECARDPY:
        return label.split("%,%")
    if read_range(label, numerals, maker):
        return [label]
    apart = r",(?= )|(?<=[a-z\])]),|,(?=[a-z_-])|[;|/]| \+ | (?:or|and|&) "
    more = r"(?! ?(?:more|over|above|older|up|higher|less|fewer|under|below|younger|lower)\b)"
    outside_brackets = r"(?![^\[(]*[\])])"
    if label.strip().lower() in _BLANK:
        return [label]
    return re.split(rf"(?:{apart}){more}{outside_brackets}", label, flags=re.IGNORECASE)


def among_numbers(label: str, numerals: Numerals, maker: Maker) -> Holds:
    holds = Holds()
    for part in map(str.strip, parts_of_numbers(label, numerals, maker)):
        text = _plain(part)
        if found := read_range(part, numerals, maker):
            holds |= Holds(ranges=(found,))
        elif text.lower() in (*_BLANK, *BLANKS_AMONG_NUMBERS):
            holds |= Holds(blank=True)
        elif text.lower() in _OTHER | LIKELY_OTHER:
            holds |= Holds(other=True)
        elif alone := _ALONE.fullmatch(text):
            number, step = numerals.edge(alone["low"])
            single = Holds(numbers=(_between(number, number, True, True, step),))
            holds |= single if maker is Maker.PERSON else Holds(special=(number,))
        elif code := _SPECIAL.fullmatch(text) or _REMARKED.fullmatch(text):
            holds |= Holds(special=codes_for(code[code.lastindex or 1].split(", "), numeric=True))
        elif any(map(str.isdigit, text)):
            advice = " A spreadsheet may have made a date of it." if _DATE.fullmatch(text) else ""
            raise ScoreDeskError(f"That is no range or number.{advice}")
        else:
            holds |= Holds(special=(part,))
    return holds


def among_categories(label: str, maker: Maker, known: frozenset[str]) -> Holds:
    """A label that is among the `known` levels of the data is never split."""
    if maker is Maker.OPTBINNING and (array := _ARRAY.fullmatch(label)):
        return Holds(
            levels=tuple(
                _array_items(array[1], by_pandas=not label.endswith("]") or "Categories (" in label)
            )
        )
    holds = Holds()
    for part in [label] if label in known else _listed(label, maker):
        word = part.lower()
        if maker is Maker.PERSON and _DATE.fullmatch(part) and part not in known:
            raise ScoreDeskError("That is a date, which a spreadsheet may have made of a range.")
        if word in _BLANKS_OF.get(maker, _BLANK):
            holds |= Holds(blank=True)
        elif word in _OTHER and maker is not Maker.SCORECARDPY:
            holds |= Holds(other=True)
        elif maker is Maker.SCOREDESK and (code := _SPECIAL.fullmatch(part)):
            holds |= Holds(levels=(code[code.lastindex or 1],))
        else:
            holds |= Holds(levels=(_level(part),))
    return holds


_BLANKS_OF = {
    Maker.SCORECARDPY: {"missing"},
    Maker.TOAD: {"nan", "<na>"},
    Maker.SCOREDESK: {"(missing)"},
}


def _listed(label: str, maker: Maker) -> list[str]:
    if "%,%" in label or maker is Maker.SCORECARDPY:
        return [part.strip() for part in label.split("%,%")]
    if maker is Maker.TOAD:
        return re.split(r",(?! )", label)
    apart = r" \| | \+ (?=\()" if maker is Maker.SCOREDESK else r"[,;|\n]| or (?=missing$|blank$)"
    if maker is Maker.PERSON and (array := re.fullmatch(r"\[(.*)\]|\{(.*)\}", label, re.DOTALL)):
        label = re.sub(r"(?<=['\"]) +(?=['\"])", ",", array[array.lastindex or 1])
    parts = re.findall(rf"\s*({_QUOTED}|.+?)\s*(?:{apart}|$)", label, re.IGNORECASE)
    return [part for part in parts if part.strip(",;| ")]


def _level(text: str) -> str:
    """Without its quotes; and 12.0 is the level 12, as it is in data."""
    if re.fullmatch(_QUOTED, text):
        try:
            return str(ast.literal_eval(text))
        except (SyntaxError, ValueError):
            return text[1:-1]
    return write_number(float(text)) if re.fullmatch(r"-?\d+\.\d*(e[-+]?\d+)?", text) else text


def _array_items(inside: str, *, by_pandas: bool) -> list[str]:
    """As NumPy or pandas prints an array, and as Python prints a list of NumPy's scalars."""
    if re.search(r"(?<=[\s,])\.\.\.(?=[\s,])", re.sub(_QUOTED, "", inside)):
        raise ScoreDeskError(
            "The list was cut short when it was printed. Before saving the table, make a full list "
            "of each bin: table['Bin'].map(lambda b: b if isinstance(b, str) else list(b))."
        )
    if by_pandas and inside.lstrip().startswith("'"):  # which leaves a quote in a level as it is
        return re.split(r"',\s+'", inside.strip()[1:-1])
    items = re.findall(rf"np\.\w+\(({_QUOTED}|[^)]*)\)|({_QUOTED}|[^\s,]+)", inside)
    return [_level(wrapped or bare) for wrapped, bare in items]
