"""How exported code turns a number's text, such as `$1,250` or `83.70%`, into a plain numeral."""

import re
import unicodedata
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any, TypeAlias

import pyarrow.compute as pc

from scoredesk.core.decimals import write_number
from scoredesk.core.numerals import GROUP_GAP, MINUS_SIGNS, OTHER_MARK
from scoredesk.core.words import PADDING
from scoredesk.project.input_schema import ColumnSchema

Replacements: TypeAlias = tuple[tuple[str, str], ...]

# Without a backslash, which each dialect of SQL would want escaped in its own way.
NUMERAL = "^ *[-+]?([0-9]+[.]?[0-9]*|[.][0-9]+)([eE][-+]?[0-9]+)? *$"
DIGIT = "[0-9]"
THREE_DECIMALS = f"[.]{DIGIT * 3}$"

# 83.7e-2 is exactly 0.837, which 83.7 / 100 is not.
_MEANINGS = {"%": "e-2", "(": "-", **dict.fromkeys(MINUS_SIGNS, "-")}


@dataclass(frozen=True)
class Grouping:
    """Patterns that tell whether a thousands mark is misplaced, as in `12,50`.

    It is misplaced in a cell that holds `used`, and either lacks `proper` or holds one of
    `improper`. They have only character classes and `^`, so GLOB and LIKE can say them too.
    """

    used: str
    proper: str
    improper: tuple[str, ...]

    @property
    def misplaced(self) -> str:
        """All of it as one regular expression."""
        return "|".join([f"^(?!.*{self.proper}).*{self.used}", *self.improper])


@dataclass(frozen=True)
class NumberFormat:
    """A minus at the end moves to the front, and then the `replacements` are made in turn.

    A cell with one of the `thousands` marks misplaced is read by `other_way`, if training had many.
    """

    decimal: str = "."
    thousands: str = ""
    trailing_minus: bool = False
    replacements: Replacements = ()
    other_way: Replacements | None = None

    @property
    def plain(self) -> bool:
        return not (self.replacements or self.trailing_minus)

    @property
    def wide_digits(self) -> bool:
        """Whether a number may show its digits only once the replacements are made."""
        return any(new.isdigit() for _, new in self.replacements)

    @property
    def grouping(self) -> Grouping | None:
        if not self.thousands:
            return None
        mark = f"[{self.thousands}]"
        used = DIGIT + mark + DIGIT
        leading = [f"^[{one}]" for one in self.thousands if not one.isspace()]
        improper = used + DIGIT * 3, DIGIT * 3 + used, f"^0{mark}{DIGIT}", *leading
        other = OTHER_MARK[self.decimal]
        if other in self.thousands and (rest := self.thousands.replace(other, "")):
            improper += (f"{DIGIT}[{rest}]{DIGIT * 3}[{other}]",)  # one number has one kind
        return Grouping(used, used + DIGIT * 2, improper)

    @property
    def misplaced_is_blank(self) -> bool:
        """A misplaced point gets no score instead: any program may have written the column so."""
        return self.decimal == "."

    def write(self, number: float) -> str:
        return write_number(number).replace(".", self.decimal)

    def unread(self, cells: Any) -> Any:
        """Which of these Arrow strings the steps do not turn into a numeral."""
        if self.trailing_minus:
            cells = pc.replace_substring_regex(cells, "^ *(.*)- *$", r"-\1")
        unread = None
        for replacements in {self.replacements, self.other_way or self.replacements}:
            text = cells
            for old, new in replacements:
                text = pc.replace_substring(text, old, new)
            failed = pc.invert(pc.match_substring_regex(text, NUMERAL))
            unread = failed if unread is None else pc.and_(unread, failed)
        return unread


def number_format(schema: ColumnSchema, odd_cells: Iterable[str] = ()) -> NumberFormat:
    """`odd_cells` are numbers that may hold what a schema does not record: tabs, wide digits."""
    plainer = {
        letter: "" if letter in PADDING else unicodedata.normalize("NFKC", letter)
        for letter in sorted({letter for cell in odd_cells for letter in cell} - {" "})
    }
    steps = {old: new for old, new in plainer.items() if old != new}
    signs = [symbol for symbol in schema.symbols if symbol not in (".", ",", "-")]
    steps |= {sign: _MEANINGS.get(sign, "") for sign in sorted(signs, key=len, reverse=True)}
    if "(" in signs:
        steps[")"] = ""
    other = OTHER_MARK[schema.decimal]
    # Left alone, the point of 1.250 would be taken for a decimal mark.
    grouped = other in schema.symbols or other == "." or schema.either_mark
    marks = {".": ((",", ""),), ",": ((".", ""), (",", "."))}
    gaps = [] if schema.either_mark else [sign for sign in signs if re.fullmatch(GROUP_GAP, sign)]
    return NumberFormat(
        schema.decimal,
        (other if grouped else "") + "".join(gaps),
        "-" in schema.symbols,
        (*steps.items(), *(marks[schema.decimal] if grouped else ())),
        (*steps.items(), *marks[other]) if schema.either_mark else None,
    )
