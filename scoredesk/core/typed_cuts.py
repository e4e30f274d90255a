"""Reading typed cuts, in which a comma may part cuts, thousands or decimals."""

import re
from contextlib import suppress

import numpy as np

from scoredesk.core.arrays import Floats
from scoredesk.core.decimals import last_place, read_number, write_number
from scoredesk.core.errors import ScoreDeskError

_THOUSANDS = re.compile(r"[-+−]?[1-9]\d{0,2}(,\d{3})+(\.\d*)?")
_DECIMAL = re.compile(r"[-+−]?(\d*|[1-9]\d{0,2}(\.\d{3})+),\d+")
_PADDED = re.compile(r",0\d")  # nobody lists 000 or 05 as a cut

Cuts = tuple[float, ...]


def read_cuts(text: str, values: Floats, decimal_comma: bool = False) -> Cuts:
    """The cuts meant for a variable with these sorted values: `60,120,180`, `1,500` or `0,5`.

    `decimal_comma` is the custom of the analyst's region. What stays ambiguous is an error.
    """
    words = [word for part in re.split(r"[\s;]+", text) if (word := part.strip(","))]
    if not any("," in word for word in words):
        return tuple(map(read_number, words))
    listed, thousands, decimal = _as_list(words), _as_thousands(words), _as_decimals(words)
    readings = [cuts for cuts in (listed, thousands, decimal) if cuts]
    if not readings:
        raise ScoreDeskError(f"{text.strip()!r} is not a number, or a list of numbers.")
    if decimal and _finer_than(values, decimal):
        readings = _without(decimal, readings)
    if len(words) > 1:  # something else already parts the cuts
        readings = _without(listed, readings)
    inside = {cuts: _share_inside(values, cuts) for cuts in readings}
    readings = [cuts for cuts in inside if inside[cuts] == max(inside.values())]
    if not decimal_comma:
        readings = _without(decimal, readings)
    if len(readings) > 1:
        choices = " or ".join(f"“{'; '.join(map(write_number, cuts))}”" for cuts in readings)
        raise ScoreDeskError(f"{text.strip()} could be {choices}: type one of those.")
    return readings[0]


def _without(unlikely: Cuts, readings: list[Cuts]) -> list[Cuts]:
    return [cuts for cuts in readings if cuts != unlikely] or readings


def _as_list(words: list[str]) -> Cuts:
    if any(map(_PADDED.search, words)):
        return ()
    return _numbers([part for word in words for part in word.split(",") if part])


def _as_thousands(words: list[str]) -> Cuts:
    if not all(_THOUSANDS.fullmatch(word) for word in words if "," in word):
        return ()
    return _numbers([word.replace(",", "") for word in words])


def _as_decimals(words: list[str]) -> Cuts:
    if not all(_DECIMAL.fullmatch(word) for word in words if "," in word):
        return ()
    return _numbers([w.replace(".", "").replace(",", ".") if "," in w else w for w in words])


def _numbers(words: list[str]) -> Cuts:
    with suppress(ScoreDeskError):
        return tuple(map(read_number, words))
    return ()


def _finer_than(values: Floats, cuts: Cuts) -> bool:
    """Whether a cut has more decimals than the values, other than to lie halfway between two."""
    some = values[:: len(values) // 200 + 1]
    finest = min([0, *map(last_place, some[np.isfinite(some)].tolist())])
    return any(last_place(2 * cut) < finest for cut in cuts)


def _share_inside(values: Floats, cuts: Cuts) -> float:
    """The share of the cuts that have values on both sides."""
    below = values.searchsorted(cuts)
    return float(np.mean((below > 0) & (below < len(values))))
