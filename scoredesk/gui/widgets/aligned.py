"""Writing a column's figures so that their decimal points line up."""

import math
from collections.abc import Callable
from statistics import median

from scoredesk.sdk import Column, Style

_DIGITS, _MOST_DECIMALS = 4, 8


def writer_for(column: Column) -> Callable[[float], str]:
    """Amounts all take the decimals of the middle one: 0.9300 beside 0.9212."""
    sizes = [abs(value) for value in column.values.tolist() if value and math.isfinite(value)]
    if column.style is not Style.AMOUNT or not sizes:
        return column.style.write
    decimals = max(_DIGITS - 1 - math.floor(math.log10(median(sizes))), 0)

    def write(value: float) -> str:
        lost = value and abs(value) < 10**-decimals
        if math.isnan(value) or lost or decimals > _MOST_DECIMALS:
            return column.style.write(value)
        return f"{value:z,.{decimals}f}"

    return write
