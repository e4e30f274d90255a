"""Numbers as people write them: `1.250,75`, `$1,250`, `(300)`, `83.70%`.

The patterns mean the same to Python's `re` and to the RE2 of pyarrow.
"""

import re
import unicodedata
from collections.abc import Iterable

OTHER_MARK = {".": ",", ",": "."}
MINUS_SIGNS = "-−–"
GAP = "[ \u00a0\u202f\u2009]"
# Unicode's currency signs, and the usual abbreviations.
_FIRST_CURRENCIES = (
    "(?:US|HK|NT|[ACRS])?[$¢£¤¥֏؋৳฿៛₠-⃀﷼]|USD|EUR|GBP|CNY|RMB|JPY|CHF|INR|CAD|AUD"
    r"|kr\.?|zł|Kč|元"
)
_MORE_CURRENCIES = (
    "SEK|NOK|DKK|ISK|PLN|CZK|HUF|RON|BGN|RSD|RUB|UAH|TRY|ZAR|NGN|KES|EGP|AED|SAR|ILS|BRL|MXN|ARS"
    r"|CLP|COP|NZD|SGD|HKD|TWD|KRW|THB|IDR|MYR|PHP|VND|PKR|Ft|lei|руб\.?|円"
    # Without the gap these start codes, such as the rating R1.
    rf"|(?:R[Mp]?|Rs\.?|Fr\.){GAP}"
)
CURRENCY = f"(?:{_FIRST_CURRENCIES}|{_MORE_CURRENCIES})"
# What parts thousands, besides a point or a comma.
GROUP_GAP = f"{GAP}|['’]"
# What a number may hold that does not change its value, apart from a point or a comma.
ORNAMENT = f"{CURRENCY}|{GROUP_GAP}"
# A dash in place of the cents, as in 7.573,- or 20.–, is no minus sign.
_DASH = "(?:--?|[–—])"
_DECIMALS = f"(?:{_DASH}|[0-9]*)"
NO_CENTS = f"[.,]{_DASH}"
# As pandas, Python and databases write a duration: 235 days, or 3 days 12:00:00.
DURATION = "^(-?[0-9]+) days?(?:,? [+]?([0-9]{1,2}):([0-9]{2}):([0-9]{2}(?:[.][0-9]+)?))?$"
SECONDS_A_DAY = 86_400


def _written(mark: str, currency: str, decimals: str) -> str:
    grouped = f"[1-9][0-9]{{0,2}}(?:(?:[{OTHER_MARK[mark]}]|{GROUP_GAP})[0-9]{{3}})+"
    if mark == ".":
        grouped += "|[1-9][0-9]?(?:,[0-9][0-9])+,[0-9]{3}"  # Indian: 12,34,567
    digits = f"(?:(?:{grouped}|[0-9]+)(?:[{mark}]{decimals})?|[{mark}][0-9]+)(?:[eE][-+]?[0-9]+)?"
    money = f"(?:{GAP}*{currency}{GAP}*)?"
    amount = f"{money}{digits}{money}(?:{GAP}?%)?"
    signed = rf"{money}[{MINUS_SIGNS}+]?{amount}|{amount}-|{money}\({amount}\)"
    return f"^(?:{signed}|[-+]?(?i:inf|infinity))$"


# For each decimal mark, the whole of a cell that is a number.
NUMBER = {mark: _written(mark, CURRENCY, _DECIMALS) for mark in OTHER_MARK}
# The same for cells with no currency but $, and far quicker to compile.
SIMPLE_NUMBER = {mark: _written(mark, "[$]", _DECIMALS) for mark in OTHER_MARK}
NUMBER_IN_VERSION_1 = {
    mark: _written(mark, f"(?:{_FIRST_CURRENCIES})", "[0-9]*") for mark in OTHER_MARK
}


def read_numeral(text: str, decimal: str, *, either_mark: bool = False) -> float | None:
    """The number in a trimmed cell, or None if it holds none.

    With `either_mark`, a cell that makes sense only with the other decimal mark is read with that.
    """
    text = unicodedata.normalize("NFKC", text)
    if not re.match(NUMBER[decimal], text):
        other = OTHER_MARK[decimal]
        return read_numeral(text, other) if either_mark and other in text else None
    bare = re.sub(f"{ORNAMENT}|{NO_CENTS}", "", text)
    bare = bare.replace(OTHER_MARK[decimal], "").replace(",", ".")
    negative = bare[0] in f"{MINUS_SIGNS}(" or bare[-1] == "-"
    digits = bare.strip(f"{MINUS_SIGNS}+()%")
    if "%" not in bare:
        size = float(digits)
    elif "e" in digits.lower():
        size = float(digits) / 100
    else:
        size = float(f"{digits}e-2")  # exactly 0.837, which 83.7 / 100 is not
    return -size if negative else size


def read_days(text: str) -> float | None:
    """The days in a trimmed cell such as `3 days 12:00:00`, or None if it is no duration."""
    found = re.match(DURATION, text)
    if found is None:
        return None
    days, hours, minutes, seconds = map(float, found.groups("0"))
    return (days * SECONDS_A_DAY + hours * 3600 + minutes * 60 + seconds) / SECONDS_A_DAY


def symbols(cells: Iterable[str], decimal: str) -> tuple[str, ...]:
    """What some numbers hold besides digits, a leading sign and the decimal mark, longest first."""
    found: set[str] = set()
    for cell in cells:
        found.update(re.findall(f"{ORNAMENT}|{NO_CENTS}|[%％(−–{OTHER_MARK[decimal]}]|-$", cell))
    if "％" in found:
        found.add("%")
    return tuple(sorted(found, key=lambda symbol: (-len(symbol), symbol)))
