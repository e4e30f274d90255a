"""The order that a column's categories plainly have.

A false order costs a model strength in silence, and a missed one is easily given by hand.
So codes that merely sort, such as `branch 17` or `945xx`, have none.
"""

import re
from collections.abc import Sequence
from typing import Any

import pandas as pd

from scoredesk.core.values import level_name
from scoredesk.data.level_ranges import ENUMERATOR, in_order_of_amount, starts_after_zero

# Two levels are the same in any order; hundreds are codes.
_FEWEST_LEVELS, _MOST_LEVELS = 3, 200
_MOST_OUTSIDE = 3
# Grades or words of a scale bear a level that is neither, for each so many that are.
_STEPS_PER_STRAY = 4
_FIRST_ROWS = 2000
_NO_ANSWER = re.compile(
    r"n[/.]a\.?|na|nan|null|missing|unknown|refused|no (answer|data)|do(n.?t| not) know|[?.-]"
    r"|not (applicable|available|known|stated|given|asked|rated)|unrated|nr|未知"
)
_OFF_THE_SCALE = re.compile(rf"{_NO_ANSWER.pattern}|none|other|no .+")
_ZERO = re.compile(
    r"current|up to date|on time|none|nil|zero|never( .+)?|not (late|past due|in arrears|overdue)"
    r"|no (?!hit|match|record|file|history|info|account|bureau|score).+|正常|无|未逾期"
)
_NUMBERED_STEP = re.compile(r"(band|grade|rating|tier|stage|bucket|decile|quintile) ?(\d{1,2})")
_GRADED_NAME = re.compile(
    r"(?<!up)(?<!down)grade|(?<!ope)rating|tier|band|rank|risk|score|等级|评级"
)
_GRADE = re.compile(r"(?P<letters>([A-Z])(\2{1,2}|a{1,2})?)(?P<notch>[-+0-9])?")
_NOTCHES = "+0-123456789"
_SCALES = [
    scale.split(", ")
    for scale in (
        "very low, low, medium low, medium, mid, moderate, medium high, high, very high",
        "very poor, very bad, poor, bad, fair, below average, average, typical, above average, "
        "good, very good, excellent, exceptional",
        "micro, very small, small, medium, large, very large",
        "never, rarely, sometimes, often, always",
        "strongly disagree, disagree, neutral, agree, strongly agree",
        "deep subprime, subprime, near prime, prime, prime plus, super prime",
        "bronze, silver, gold, platinum",
        "pass, standard, watch, watchlist, special mention, substandard, sub standard, doubtful, "
        "loss",
        "primary, lower secondary, secondary, upper secondary, post secondary, tertiary",
        "primary school, middle school, high school, some college, associate, bachelor, master, "
        "doctorate, phd",
        "低, 中, 高",
        "正常, 关注, 次级, 可疑, 损失",
    )
]


def order_of(column: Any, name: str = "") -> tuple[str, ...] | None:
    """The levels of a column of categories from first to last, or None if they have no order.

    A level such as `n/a` is left out, to stand outside the order.
    """
    series = column if isinstance(column, pd.Series) else pd.Series(column)
    if isinstance(series.dtype, pd.CategoricalDtype) and series.dtype.ordered:
        given = dict.fromkeys(map(level_name, series.dtype.categories.tolist()))
        order = [one for one in given if one.strip() and not _NO_ANSWER.fullmatch(_words(one))]
        return tuple(order) if len(order) > 1 else None
    # The first rows settle it for an ID, whose millions of values are costly to list.
    if len(series) > _FIRST_ROWS and series.iloc[:_FIRST_ROWS].nunique() > _MOST_LEVELS:
        return None
    distinct = series.unique()
    if len(distinct) > _MOST_LEVELS + 1:  # one may be the blank
        return None
    levels = {level_name(value) for value in distinct[~pd.isna(distinct)].tolist()}
    return evident_order(sorted(filter(str.strip, levels)), name or str(series.name or ""))


def evident_order(levels: Sequence[str], name: str = "") -> tuple[str, ...] | None:
    """The order that the names of the levels show. `name` is the column's."""
    if len(levels) > _MOST_LEVELS:
        return None
    answers = [level for level in levels if not _OFF_THE_SCALE.fullmatch(_words(level))]
    named = (_as_grades(answers, name), _on_a_scale(answers), _as_numbered_steps(answers))
    whole = (one for one in named if len(one) >= _STEPS_PER_STRAY * (len(answers) - len(one)))
    order = next(filter(None, whole), None) or _as_amounts(levels)
    outside = len(levels) - len(order)
    evident = len(order) >= _FEWEST_LEVELS and outside <= _MOST_OUTSIDE and outside < len(order)
    return tuple(order) if evident else None


def _words(level: str) -> str:
    return re.sub(r"(?<=\w)[\s_-]+(?=\w)", " ", level.strip().casefold())


def _as_amounts(levels: Sequence[str]) -> list[str]:
    """Ranges, after the one level that says "none" in words, if they leave room for it."""
    amounts = [level for level in levels if re.search(r"\d", level)]
    order = in_order_of_amount(amounts) or []
    words = {level: _words(level) for level in levels if level not in amounts}
    zeros = [
        level
        for level, said in words.items()
        if _ZERO.fullmatch(said) and not _NO_ANSWER.fullmatch(said)
    ]
    has_zero = len(zeros) == 1 and len(order) > 1 and starts_after_zero(order)
    return zeros + order if has_zero else order


def _on_a_scale(levels: list[str]) -> list[str]:
    """Those on the scale of words that holds most. A number before a word, `01: low`, is passed."""
    words = {level: ENUMERATOR.sub("", _words(level)).removesuffix(" risk") for level in levels}
    scale = max(_SCALES, key=lambda steps: sum(word in steps for word in words.values()))
    found = [level for level in levels if words[level] in scale]
    return sorted(found, key=lambda level: scale.index(words[level]))


def _as_numbered_steps(levels: list[str]) -> list[str]:
    """`Band 1` to `Band 10`."""
    found = {level: step for level in levels if (step := _NUMBERED_STEP.fullmatch(_words(level)))}
    if len({step[1] for step in found.values()}) > 1:
        return []
    return sorted(found, key=lambda level: int(found[level][2]))


def _as_grades(levels: list[str], name: str) -> list[str]:
    """`AAA`, `BBB+` and `Baa1`; `A1` to `G5`; or bare letters, if the column's name says so."""
    ranks = {
        level: (level[0], -len(found["letters"]), _NOTCHES.index(found["notch"] or "0"))
        for level in levels
        if (found := _GRADE.fullmatch(level))
    }
    # Grades start at A, and skip a letter at most.
    initials = enumerate(sorted({level[0] for level in ranks}), ord("A"))
    letters = [letter for place, letter in initials if ord(letter) <= place + 1]
    levels = [level for level in ranks if level[0] in letters]
    if len(letters) < 2:
        return []
    # Letters that each come in several notches are a ladder; A, B and C alone may be regions.
    notched = len(letters) > 2 and len(levels) >= 2 * len(letters)
    agency = {"AA", "BBB"} <= set(levels) or {"BBB", "BB"} <= set(levels)
    if notched or agency or _GRADED_NAME.search(name.casefold()):
        return sorted(levels, key=ranks.__getitem__)
    return []
