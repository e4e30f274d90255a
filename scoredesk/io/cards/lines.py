"""A card as its file has it, line by line, before it is checked and made into bins."""

import math
from dataclasses import dataclass, field

from scoredesk.core.codes import Code
from scoredesk.core.errors import ScoreDeskError


@dataclass(frozen=True)
class Range:
    """The numbers from `start` up to but not including `end`, as `Bins` would cut them.

    A range such as 25-34 is written to a `step`, here 1. One that states its edges has none.
    """

    start: float = -math.inf
    end: float = math.inf
    step: float = 0.0


@dataclass(frozen=True)
class Holds:
    """What is in one bin. `numbers` stand alone, and may turn out to be special codes.

    `other` is whatever no other line holds.
    """

    ranges: tuple[Range, ...] = ()
    numbers: tuple[Range, ...] = ()
    special: tuple[Code, ...] = ()
    levels: tuple[str, ...] = ()
    blank: bool = False
    other: bool = False

    def __or__(self, more: "Holds") -> "Holds":
        return Holds(
            self.ranges + more.ranges,
            self.numbers + more.numbers,
            self.special + more.special,
            self.levels + more.levels,
            self.blank or more.blank,
            self.other or more.other,
        )


@dataclass(frozen=True)
class Line:
    """`place` reads as in "row 7 ('25-34')". With None for `points`, it is to get no score."""

    place: str
    holds: Holds
    points: float | None
    reason_code: str = ""


@dataclass(frozen=True)
class Listing:
    """One variable's lines. `best` is what the file measures reasons from."""

    name: str
    numeric: bool
    lines: tuple[Line, ...]
    best: float | None = None
    reason_code: str = ""


@dataclass(frozen=True)
class Doubt:
    """Something that the file leaves open. `option` is the choice that settles it, if one does.

    Once that has been made, it needs no more attention, and is `settled`.
    """

    text: str
    option: str = ""
    settled: bool = False
    variables: tuple[str, ...] = ()


@dataclass(frozen=True)
class StatedScale:
    base_points: float | None = None
    base_odds: float | None = None
    pdo: float | None = None
    higher_is_riskier: bool | None = None


@dataclass(frozen=True)
class Draft:
    """`kind` names the sort of file, as in "a points table of optbinning"."""

    kind: str
    listings: tuple[Listing, ...]
    constant: float | None = None
    scale: StatedScale = field(default_factory=StatedScale)
    doubts: tuple[Doubt, ...] = ()


def fault(name: str, place: str, what: str) -> ScoreDeskError:
    return ScoreDeskError(f"In {name!r}, {place} {what}")
