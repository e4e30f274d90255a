"""A card as ordered rules, which the SQL, Python and PMML writers each spell in their own way."""

import textwrap
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from itertools import count
from typing import TypeAlias

import pandas as pd

from scoredesk.core.arrays import Floats
from scoredesk.core.codes import CodeRange
from scoredesk.core.scorecard import Characteristic, Scorecard
from scoredesk.sdk.conventions import takes_numbers, takes_truths

# Runs an export on rows whose columns hold floats or text, and gives their scores.
Runner: TypeAlias = Callable[[pd.DataFrame], Floats]

# How databases, spreadsheets and PMML evaluators turn a truth value into text.
_TRUTHS = {"True": ("True", "true", "TRUE", "1"), "False": ("False", "false", "FALSE", "0")}


@dataclass(frozen=True)
class Rules:
    """One variable's points. The first rule that applies wins, in the order of the fields."""

    name: str
    numbers: bool
    truths: bool
    missing: float
    equal: tuple[tuple[tuple[float | str, ...], float], ...]
    within: tuple[tuple[CodeRange, float], ...]
    below: tuple[tuple[float, float], ...]
    other: float
    best: float


def card_rules(card: Scorecard) -> list[Rules]:
    return [_rules(one) for one in card.characteristics]


def _rules(one: Characteristic) -> Rules:
    bins, points, numbers = one.bins, one.points, takes_numbers(one.bins)
    codes = [(code, points[home]) for code, home in zip(bins.special, bins.homes, strict=False)]
    within = tuple((code, earned) for code, earned in codes if isinstance(code, CodeRange))
    special = (((code,), earned) for code, earned in codes if not isinstance(code, CodeRange))
    groups: Sequence[Sequence[str]] = bins.groups or ()
    if truths := takes_truths(bins):
        groups = [
            [word for level in group for word in _TRUTHS[level] if word not in bins.special]
            for group in groups
        ]
    equal: list[tuple[Sequence[float | str], float]] = [
        *special,
        *zip(groups, points, strict=False),
    ]
    return Rules(
        one.name,
        numbers,
        truths,
        points[bins.missing_bin],
        tuple((tuple(map(float, some) if numbers else some), earned) for some, earned in equal),
        within,
        tuple(zip(bins.cuts, points, strict=False)),
        points[len(bins.cuts) if bins.numeric else bins.homes[-1]],
        one.best,
    )


def unused_name(name: str, taken: Iterable[str]) -> str:
    """`score`, or `score_2` where the data has a `score` of its own in any letter case."""
    folded = {one.casefold() for one in taken}
    choices = (f"{name}_{number}" if number > 1 else name for number in count(1))
    return next(choice for choice in choices if choice not in folded)


def commented(notes: Sequence[str], mark: str) -> str:
    """Notes as line comments, out of which no text can break."""
    lines = []
    for note in notes:
        plain = "".join(letter if letter.isprintable() else " " for letter in note)
        indent = "  " * plain.startswith("- ")
        lines += textwrap.wrap(plain, 96, subsequent_indent=indent, break_on_hyphens=False) or [""]
    # In Spark, a backslash at the end of a comment would carry it over the next line.
    return "".join(f"{mark} {line}".rstrip() + " " * line.endswith("\\") + "\n" for line in lines)
