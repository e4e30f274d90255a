"""What is predicted, and how a target column is read."""

import re
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from enum import StrEnum

from scoredesk.core.classes import Classes
from scoredesk.core.codes import code_name
from scoredesk.core.decimals import read_number
from scoredesk.core.errors import ScoreDeskError, listed, not_found

MOST_CLASSES = 50

# Names that mean the bad outcome wherever they appear as one of a target's two values.
_EVENT_NAMES = {"1", "true", "bad", "default", "defaulted", "charged off", "是", "坏", "违约"}
_NON_EVENT_NAMES = {"good", "fully paid", "好"}

# The two values of a flag, whose column's name says what it marks.
_YES_AND_NO = (("1", "0"), ("true", "false"), ("yes", "no"), ("y", "n"), ("是", "否"))
_GOOD_WORDS = re.compile(
    r"\b(good|paid|repaid|approved?|accept(ed)?|performing|creditworthy|solvent|survived"
    r"|on ?time)\b|好|正常"
)
_BAD_WORDS = re.compile(
    r"\b(bad|default(ed|er|s)?|delinquent|late|overdue|arrears|fraud|bankrupt|charged? ?off"
    r"|declined|rejected)\b|坏|违约|逾期"
)
_NEGATION = re.compile(r"\b(not|non|no|never)\b|[未非不无]")
# The start of `goodloan`, `isbad` and `nodefault`, but not of `goods`, `goodwill` or `badge`.
_RUN_TOGETHER = re.compile(
    r"(\b(?:is|not|non|no|never|fully)(?=good|bad|paid|repaid|default|performing|flag|ind)"
    r"|(?<=[a-z])(?=good\b)|good(?!s\b|will|ness)|bad(?!ge)|(?<![a-z]{2})(?:re)?paid(?=[a-z]))"
)


class Kind(StrEnum):
    BINARY = "binary"
    MULTICLASS = "multiclass"
    CONTINUOUS = "continuous"


@dataclass(frozen=True)
class Target:
    """Rows whose target is blank or `excluded` are set aside. `events` is for a binary target."""

    column: str
    kind: Kind = Kind.BINARY
    events: tuple[str, ...] = ()
    excluded: tuple[str, ...] = ()
    classes: Classes = field(default_factory=Classes)


def match_levels(wanted: Iterable[str], levels: Sequence[str], column: str) -> tuple[str, ...]:
    """The levels that typed values mean, allowing for letter case and 1.0 for 1."""
    exact = set(levels)
    by_spelling = {_spelling(level): level for level in levels}
    matched = []
    for name in wanted:
        level = name if name in exact else by_spelling.get(_spelling(name))
        if level is None:
            raise not_found(f"{column!r} value", name, levels)
        matched.append(level)
    return tuple(dict.fromkeys(matched))


def plain_words(name: str) -> str:
    """A column's name in lower-case words: `isGood`, `IS_GOOD` and `is.good` are `is good`."""
    return " ".join(re.findall(r"[^\W_]+", re.sub("(?<=[a-z])(?=[A-Z])", " ", name))).casefold()


def evident_event(levels: Sequence[str], column: str = "") -> str | None:
    """Of a target's two values, the one that its name or the column's marks as the bad outcome."""
    if len(levels) != 2:
        return None
    spelt = {level.casefold(): level for level in levels}
    words = _RUN_TOGETHER.sub(r"\1 ", plain_words(column))
    good, bad = _GOOD_WORDS.search(words), _BAD_WORDS.search(words)
    for yes, no in _YES_AND_NO:
        if spelt.keys() == {yes, no} and (word := good or bad):
            if good and bad:  # `good_bad` could be coded either way
                return None
            negated = bool(_NEGATION.search(words[: word.start()]))
            return spelt[yes if bool(good) == negated else no]
    for level, other in (levels, levels[::-1]):
        # In a column of 1 and 2, either could be the event.
        if level == "1" and other != "0":
            continue
        if level.casefold() in _EVENT_NAMES or other.casefold() in _NON_EVENT_NAMES:
            return level
    return None


def describe_target(target: Target) -> str:
    """A line that lets the analyst see at once if a card would be upside down."""
    if target.kind is Kind.BINARY:
        return f"Event (the bad outcome): {target.column} is {listed(target.events)}."
    classes = describe_classes(target)
    return f"Target: {target.column} ({target.kind}){classes and ', '}{classes}."


def has_ordered_classes(target: Target | None) -> bool:
    return target is not None and bool(target.classes.order)


def describe_classes(target: Target) -> str:
    """Their order and merges; empty if they have neither."""
    return str(target.classes)


def evident_events(levels: Sequence[str]) -> list[str]:
    """The bad outcomes, where each value is a bad or a good one, perhaps after a colon."""
    outcomes = {level: level.rpartition(":")[2].strip().casefold() for level in levels}
    events = [level for level in levels if outcomes[level] in _EVENT_NAMES - {"1", "true"}]
    others = [level for level in levels if outcomes[level] in _NON_EVENT_NAMES]
    return events if others and len(events) + len(others) == len(levels) else []


def telling_events(levels: Sequence[str]) -> list[str]:
    """The values that name a bad outcome, such as "Late policy: Charged Off", unless all do."""
    names = "|".join(_EVENT_NAMES - {"1", "true"})  # those tell nothing among other values
    words = re.compile(rf"(?<!not )(?<!non-)(?<!no )\b({names})\b", re.IGNORECASE)
    found = [level for level in levels if words.search(level)]
    return found if len(found) < len(levels) else []


def _spelling(name: str) -> str:
    with suppress(ScoreDeskError):
        return code_name(read_number(name))
    folded = name.strip().casefold()
    return {"true": "1", "false": "0"}.get(folded, folded)
