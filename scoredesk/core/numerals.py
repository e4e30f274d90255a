"""Numbers as people write them: `1.250,75`, `$1,250`, `(300)`, `83.70%`.

The patterns mean the same to Python's `re` and to the RE2 of pyarrow.
"""

import re
import unicodedata
from collections.abc import Iterable

OTHER_MARK = {".": ",", ",": "."}
MINUS_SIGNS = "-−–"
# Unicode's currency signs, and the usual abbreviations.
CURRENCY = (
    "(?:(?:US|HK|NT|[ACRS])?[$¢£¤¥֏؋৳฿៛₠-⃀﷼]|USD|EUR|GBP|CNY|RMB|JPY|CHF|INR|CAD|AUD"
    r"|kr\.?|zł|Kč|元)"
)
GAP = "[ \u00a0\u202f\u2009]"
# What parts thousands, besides a point or a comma.
GROUP_GAP = f"{GAP}|['’]"
# What a number may hold that does not change its value, apart from a point or a comma.
ORNAMENT = f"{CURRENCY}|{GROUP_GAP}"


def _digits(mark: str) -> str:
    grouped = f"[1-9][0-9]{{0,2}}(?:(?:[{OTHER_MARK[mark]}]|{GROUP_GAP})[0-9]{{3}})+"
    if mark == ".":
        grouped += "|[1-9][0-9]?(?:,[0-9][0-9])+,[0-9]{3}"  # Indian: 12,34,567
    return f"(?:(?:{grouped}|[0-9]+)(?:[{mark}][0-9]*)?|[{mark}][0-9]+)(?:[eE][-+]?[0-9]+)?"


def _written(mark: str) -> str:
    money = f"(?:{GAP}*{CURRENCY}{GAP}*)?"
    amount = f"{money}{_digits(mark)}{money}(?:{GAP}?%)?"
    signed = rf"{money}[{MINUS_SIGNS}+]?{amount}|{amount}-|{money}\({amount}\)"
    return f"^(?:{signed}|[-+]?(?i:inf|infinity))$"


# For each decimal mark, the whole of a cell that is a number.
NUMBER = {mark: _written(mark) for mark in OTHER_MARK}


def read_numeral(text: str, decimal: str, *, either_mark: bool = False) -> float | None:
    """The number in a trimmed cell, or None if it holds none.

    With `either_mark`, a cell that makes sense only with the other decimal mark is read with that.
    """
    text = unicodedata.normalize("NFKC", text)
    if not re.match(NUMBER[decimal], text):
        other = OTHER_MARK[decimal]
        return read_numeral(text, other) if either_mark and other in text else None
    bare = re.sub(ORNAMENT, "", text).replace(OTHER_MARK[decimal], "").replace(",", ".")
    negative = bare[0] in f"{MINUS_SIGNS}(" or bare[-1] == "-"
    digits = bare.strip(f"{MINUS_SIGNS}+()%")
    if "%" not in bare:
        size = float(digits)
    elif "e" in digits.lower():
        size = float(digits) / 100
    else:
        size = float(f"{digits}e-2")  # exactly 0.837, which 83.7 / 100 is not
    return -size if negative else size


def symbols(cells: Iterable[str], decimal: str) -> tuple[str, ...]:
    """What some numbers hold besides digits, a leading sign and the decimal mark, longest first."""
    found: set[str] = set()
    for cell in cells:
        found.update(re.findall(f"{ORNAMENT}|[%％(−–{OTHER_MARK[decimal]}]|-$", cell))
    if "％" in found:
        found.add("%")
    return tuple(sorted(found, key=lambda symbol: (-len(symbol), symbol)))
