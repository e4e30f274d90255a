"""What the analyst says of a card, where its file leaves that open."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, field, fields
from enum import StrEnum
from numbers import Real
from typing import Any, Self, TypeVar

from scoredesk.core.codes import Code, as_codes
from scoredesk.core.decimals import read_number
from scoredesk.core.errors import ScoreDeskError, not_found

# The key of an answer that holds for every variable without its own.
EVERY = ""


class Gets(StrEnum):
    """What a value gets that the card says nothing of, unless that is a number of points."""

    NONE = "none"
    WORST = "worst"
    BLANK = "blank"


class Gaps(StrEnum):
    """Which neighbour a number between two ranges belongs to."""

    NONE = "none"
    LOWER = "lower"
    UPPER = "upper"


class Ends(StrEnum):
    """What a number gets that is below the first range or above the last."""

    NONE = "none"
    NEAREST = "nearest"


class Closed(StrEnum):
    """Of 25-35 and 35-45, 35 is in the second if they are closed on the left."""

    LEFT = "left"
    RIGHT = "right"


_Choice = TypeVar("_Choice", bound=StrEnum)


@dataclass(frozen=True)
class CardChoices:
    """None, or no entry, is a question that has not been answered.

    `blank` and `unlisted` are by variable, and `special` by variable or by a row's label.
    `constant` is added to every score. `names` takes the card's variables to the data's columns.
    """

    blank: Mapping[str, Gets | float] = field(default_factory=dict)
    unlisted: Mapping[str, Gets | float] = field(default_factory=dict)
    special: Mapping[str, tuple[Code, ...]] = field(default_factory=dict)
    gaps: Gaps | None = None
    ends: Ends | None = None
    closed: Closed | None = None
    constant: float | None = None
    base_points: float | None = None
    base_odds: float | None = None
    pdo: float | None = None
    higher_is_riskier: bool | None = None
    categorical: tuple[str, ...] = ()
    names: Mapping[str, str] = field(default_factory=dict)
    sheet: str | None = None
    encoding: str | None = None
    separator: str | None = None
    decimal: str | None = None

    @classmethod
    def given(cls, keywords: Mapping[str, Any]) -> Self:
        """From plain values, such as `blank=0`, `gaps="lower"` or `special={"age": [-9]}`."""
        known = [one.name for one in fields(cls)]
        if unknown := keywords.keys() - known:
            raise not_found("choice", min(unknown), known)
        said = {name: value for name, value in keywords.items() if value is not None}
        for name, value in said.items():
            if name in ("blank", "unlisted"):
                said[name] = {key: _gets(name, one) for key, one in _by_name(value).items()}
            elif name == "special":
                said[name] = {key: as_codes(one) for key, one in _by_name(value).items()}
            elif kind := {"gaps": Gaps, "ends": Ends, "closed": Closed}.get(name):
                said[name] = _one_of(kind, name, value)
            elif name == "categorical":
                said[name] = (value,) if isinstance(value, str) else tuple(value)
            elif name in ("constant", "base_points", "base_odds", "pdo"):
                said[name] = _finite(name, value)
            elif name == "names" and not isinstance(value, Mapping):
                raise ScoreDeskError("`names` takes each of the card's names to a column's.")
        return cls(**said)

    def __post_init__(self) -> None:
        if Gets.BLANK in self.blank.values():
            raise ScoreDeskError("A blank gets 'none', 'worst' or a number of points.")


def _by_name(value: Any) -> Mapping[str, Any]:
    return value if isinstance(value, Mapping) else {EVERY: value}


def _one_of(kind: type[_Choice], name: str, value: object) -> _Choice:
    if value not in list(kind):
        raise not_found(f"choice for {name} called", str(value), [one.value for one in kind])
    return kind(str(value))


def _finite(name: str, value: object) -> float:
    if isinstance(value, bool) or not isinstance(value, Real) or not math.isfinite(value):
        raise ScoreDeskError(f"The {name.replace('_', ' ')} must be a number, not {value!r}.")
    return float(value)


def _gets(name: str, value: object) -> Gets | float:
    if not isinstance(value, str):
        return _finite(f"points for {name} values", value)
    return read_number(value) if any(map(str.isdigit, value)) else _one_of(Gets, name, value)
