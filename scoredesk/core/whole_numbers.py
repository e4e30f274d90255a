"""An interval of whole numbers as people write it: 0, 1, 2–3, 4+."""

import math

# Beyond this, neighbouring whole numbers are no longer written apart.
_LARGEST = 1e15


def whole_label(low: float, high: float, *, from_zero: bool) -> str:
    """The whole numbers in [low, high); empty if there is no plainer way to write that.

    The first interval takes every value below it, and says so unless these are counts, which
    start `from_zero`. A spreadsheet would read a hyphen as a date or a formula, so none is used.
    """
    if any(_LARGEST < abs(end) < math.inf for end in (low, high)):
        return ""
    if low == -math.inf and from_zero and high > 0:
        low = 0
    if high == math.inf:
        return "" if low == -math.inf else f"{_written(math.ceil(low))}+"
    if low == -math.inf:  # of terms of 36 and 60 months, "≤ 59" would name one that no loan has
        return f"< {_written(math.ceil(high))}"
    first, last = math.ceil(low), math.ceil(high) - 1
    if first >= last:
        return _written(first) if first == last else ""
    return f"{_written(first)}{' to ' if first < 0 else '–'}{_written(last)}"


def _written(number: int) -> str:
    return str(number).replace("-", "−")
