"""Numbers as people write them: `1.250,75`, `$1,250`, `(300)`, `83.70%`."""

import re
from collections.abc import Iterable

import pyarrow as pa
import pyarrow.compute as pc

from scoredesk.core.read_options import AmbiguousFile
from scoredesk.storage.tables import blanks
from scoredesk.storage.tables.cells import Arrow
from scoredesk.storage.tables.reading import Reading

_CURRENCY = r"(?:(?:US|HK|NT|[ACRS])?\p{Sc}|USD|EUR|GBP|CNY|RMB|JPY|CHF|INR|CAD|AUD|kr\.?|zł|Kč|元)"
_GAP = "[ \u00a0\u202f\u2009]"


def _digits(mark: str, group: str) -> str:
    grouped = rf"[1-9]\d{{0,2}}(?:(?:[{group}'’]|{_GAP})\d{{3}})+"
    if group == ",":
        grouped += r"|[1-9]\d?(?:,\d\d)+,\d{3}"  # Indian: 12,34,567
    return rf"(?:(?:{grouped}|\d+)(?:[{mark}]\d*)?|[{mark}]\d+)(?:[eE][-+]?\d+)?"


def _written(digits: str) -> str:
    money = f"(?:{_GAP}*{_CURRENCY}{_GAP}*)?"
    amount = f"{money}{digits}{money}(?:{_GAP}?[%％])?"
    signed = rf"{money}[-+−–]?{amount}|{amount}-|{money}\({amount}\)"
    return f"^(?:{signed}|[-+]?(?i:inf|infinity))$"


_WITH_MARK = {".": _written(_digits(".", ",")), ",": _written(_digits(",", "."))}


_BLANKS = frozenset([*blanks.SPELLINGS, None])
_PLAIN = {mark: re.compile(rf"(-?\d+([{mark}]\d+)?([eE][-+]?\d+)?\n)+") for mark in ".,"}
_NO_THOUSANDS = re.compile(r"(?m)(^-?0|\d{4})[.,]|[.,](\d\d?$|\d{4})")


def plain_mark(cells: Iterable[str | None]) -> str | None:
    """The decimal mark, if these few cells are beyond doubt plain fractions."""
    sample = "".join(f"{cell}\n" for cell in cells if cell not in _BLANKS)
    mark = "," if "," in sample else "."
    sure = mark in sample and _PLAIN[mark].fullmatch(sample) and _NO_THOUSANDS.search(sample)
    return mark if sure else None


def are_numbers(text: Arrow) -> Arrow:
    return pc.or_(*(pc.match_substring_regex(text, form) for form in _WITH_MARK.values()))


def read_numbers(name: str, text: Arrow, decimal: str | None) -> Reading:
    """Floats, with null for what is no number. `decimal` decides only what the column does not."""
    point, comma = (pc.match_substring_regex(text, form) for form in _WITH_MARK.values())
    only = {".": pc.and_not(point, comma), ",": pc.and_not(comma, point)}
    shown = [mark for mark, values in only.items() if values.true_count]
    either = text.filter(pc.and_(point, comma))
    unclear = either.filter(pc.match_substring_regex(either, r"\d[.,]\d"))
    mark = shown[0] if len(shown) == 1 else decimal
    doubt = _doubt(name, unclear[0].as_py()) if len(unclear) and mark is None else None
    by_comma = comma if mark == "," else only[","]
    values = _floats(pc.if_else(pc.and_not(point, by_comma), text, None), ".")
    if by_comma.true_count:
        values = pc.coalesce(_floats(pc.if_else(by_comma, text, None), ","), values)
    shows = frozenset(("decimal", mark) for mark in shown)
    return Reading(values, (), shows, doubt, unclear[0].as_py() if doubt else "")


def _floats(text: Arrow, mark: str) -> Arrow:
    """Rewrite as plain numbers, so that one correctly rounded parse gives the value."""
    bare = pc.replace_substring(text, "," if mark == "." else ".", "")
    bare = pc.replace_substring(bare, ",", ".")
    if not pc.match_substring_regex(bare, r"[^\d.+-]|-$").true_count:
        return bare.cast(pa.float64())
    bare = pc.replace_substring_regex(bare, rf"{_CURRENCY}|{_GAP}|['’]", "")
    negative = pc.match_substring_regex(bare, r"^[-−–(]|-$")
    percent = pc.match_substring_regex(bare, "[%％]")
    bare = pc.utf8_trim(bare, "-−–+()%％")
    scaled = pc.match_substring_regex(bare, "[eE]")
    # 83.7e-2 is exactly 0.837, which 83.7 / 100 is not.
    bare = pc.if_else(
        pc.and_not(percent, scaled), pc.binary_join_element_wise(bare, "e-2", ""), bare
    )
    values = bare.cast(pa.float64())
    values = pc.if_else(pc.and_(percent, scaled), pc.divide(values, 100), values)
    return pc.if_else(negative, pc.negate(values), values)


def _doubt(name: str, value: str) -> AmbiguousFile:
    return AmbiguousFile(
        f"Column {name!r} has {value!r}. Is the decimal mark a point or a comma?",
        "decimal",
        {f"{_floats(pa.array([value]), mark)[0].as_py():g}": mark for mark in ".,"},
    )
