"""Bins as ordered rules, which the SQL, Python and PMML writers each spell in their own way."""

import textwrap
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import count
from typing import Any, TypeAlias, TypeVar

import pandas as pd

from scoredesk.core.bins import Bins
from scoredesk.core.codes import CodeRange
from scoredesk.core.words import fold
from scoredesk.exports.inputs import Input
from scoredesk.exports.number_formats import NumberFormat
from scoredesk.exports.spellings import Spellings, spellings
from scoredesk.exports.steps.step import Step
from scoredesk.project.doubts import Doubts
from scoredesk.project.input_schema import ColumnSchema, InputRule

# Runs an export on rows whose columns hold floats or text. It is given the names of the first so
# many outputs, and gives a column for each, with None or NaN for no result.
Runner: TypeAlias = Callable[[pd.DataFrame, Sequence[str]], list[Sequence[Any]]]

_Value = TypeVar("_Value", str, float)
# Lists of values, each with the number of their bin.
Matches: TypeAlias = tuple[tuple[tuple[_Value, ...], int], ...]


@dataclass(frozen=True)
class Computed:
    """A value that the code has at hand. Beside a number, the text is a word in its place."""

    number: Step | None
    text: Step | None

    @property
    def main(self) -> Step:
        found = self.number or self.text
        assert found is not None
        return found


@dataclass(frozen=True)
class Rules:
    """Which of a variable's bins a cell falls in, by number. The first rule that applies wins.

    A null is `missing`. Then a cell's text is looked for in `exact`, and trimmed and in lower case
    in `folded`. Among `numbers`, it is then read by `format`. Failing that it may be in `words`;
    otherwise it is `missing` if it has no digit, and gets no score if it has. A number is tried on
    `equal`, `within` and `below`. What is left is `other`. Numbers without a `format` are clean:
    the table holds them as numbers. Otherwise a cell among the `doubts` gets no score, unless it
    is listed or is a special code. With `days`, a duration is read as days, and so is a number of
    86,400 or more if there are `ticks_a_day`.

    `header` names the column in a table. If training met only plain numerals and words for a blank,
    `plain_blanks` are those words.

    A variable that is derived, or whose column a formula reads too, is `computed`. Its text is
    looked for in `exact`, and then a blank is `missing`, and a number is tried as a clean one.
    """

    name: str
    header: str
    missing: int
    exact: Matches[str]
    folded: Matches[str]
    words: Matches[str]
    numbers: bool
    format: NumberFormat | None
    plain_blanks: tuple[str, ...] | None
    equal: Matches[float]
    within: tuple[tuple[CodeRange, int], ...]
    below: tuple[tuple[float, int], ...]
    other: int
    doubts: Doubts
    days: bool
    ticks_a_day: float | None
    computed: Computed | None = None

    @property
    def percent_signs(self) -> str:
        replaced = dict(self.format.replacements) if self.format else {}
        return "%％" if "％" in replaced else "%"

    @property
    def clean(self) -> bool:
        return self.numbers and self.format is None


def variable_rules(name: str, source: Input, *, clean_numbers: bool) -> Rules:
    return column_rules(name, range(source.bins.size), source, clean_numbers=clean_numbers)


def computed_rules(name: str, bins: Bins, computed: Computed, words: Iterable[str] = ()) -> Rules:
    """`words` may stand in place of its number."""
    numbers = computed.number is not None
    members = (*(level for group in bins.groups or () for level in group), *bins.special)
    levels = tuple(level for level in members if isinstance(level, str))
    rule = InputRule(ColumnSchema(numbers), bins.numeric, levels, {}, (), flag=False)
    source = Input(bins, rule)
    texts = list(dict.fromkeys([*source.named, *words]))
    homes = source.bins_of_values(texts)
    return replace(
        variable_rules(name, source, clean_numbers=True),
        exact=_by_bin(dict(zip(texts, homes.tolist(), strict=True)), range(bins.size)),
        folded=(),
        words=(),
        format=None,
        computed=computed,
    )


def column_rules(name: str, places: Sequence[int], source: Input, *, clean_numbers: bool) -> Rules:
    """`places` has the number that stands for each of the source's bins."""
    bins, rule = source.bins, source.rule
    # A word that has a bin is no clean number, so its column is read as text even then.
    only_numbers = rule.numbers and not source.named
    clean = clean_numbers and only_numbers
    listed = Spellings() if clean else spellings(source)
    plain = only_numbers and source.format.plain and not rule.schema.label_codes
    plain = plain and all(fold(word) in rule.blanks for word in source.words)
    codes = list(zip(bins.special, bins.homes, strict=False))
    return Rules(
        name,
        rule.schema.header or name,
        places[bins.missing_bin],
        _by_bin(listed.exact, places),
        _by_bin(listed.folded, places),
        _by_bin(listed.words, places),
        rule.numbers,
        source.format if rule.numbers and not clean else None,
        () if clean else tuple(source.words) if plain else None,
        _by_bin(_single_numbers(source), places),
        tuple((code, places[home]) for code, home in codes if isinstance(code, CodeRange)),
        tuple(zip(bins.cuts, places, strict=False)),
        places[len(bins.cuts) if bins.numeric else bins.homes[-1]],
        Doubts() if clean else source.doubts,
        rule.schema.days and rule.numbers and not clean,
        None if clean else rule.schema.ticks_a_day,
    )


def _single_numbers(source: Input) -> dict[float, int]:
    """The special codes of intervals, or the levels of numbers that are binned as categories."""
    rule, bins = source.rule, source.bins
    if rule.intervals:
        numbers = [float(code) for code in bins.special if not isinstance(code, str | CodeRange)]
        numbers += source.doubts.bare
    else:
        named = set(source.named)
        numbers = [float(level) for level in rule.levels if level not in named]
    return dict(zip(numbers, source.bins_of(numbers).tolist(), strict=True))


def _by_bin(homes: Mapping[_Value, int], places: Sequence[int]) -> Matches[_Value]:
    members = defaultdict[int, list[_Value]](list)
    for value, home in homes.items():
        members[home].append(value)
    return tuple((tuple(members[home]), places[home]) for home in sorted(members))


def in_lower_case(folded: Matches[str]) -> Matches[str]:
    """For a language whose lower case and white space are Unicode's."""
    return tuple(
        (tuple(dict.fromkeys(text.strip().lower() for text in texts)), place)
        for texts, place in folded
    )


def unused_name(name: str, taken: Iterable[str]) -> str:
    """`score`, or `score_2` where the data has a `score` of its own in any letter case."""
    folded = {one.casefold() for one in taken}
    choices = (f"{name}_{number}" if number > 1 else name for number in count(1))
    return next(choice for choice in choices if choice.casefold() not in folded)


def unused_names(names: Iterable[str], taken: Iterable[str]) -> list[str]:
    """Each unlike the others too."""
    known, found = list(taken), list[str]()
    for name in names:
        found.append(unused_name(name, [*known, *found]))
    return found


def commented(notes: Sequence[str], mark: str) -> str:
    """Notes as line comments, out of which no text can break."""
    lines = []
    for note in notes:
        plain = "".join(letter if letter.isprintable() else " " for letter in note)
        indent = "  " if plain.startswith("- ") else ""
        lines += textwrap.wrap(plain, 96, subsequent_indent=indent, break_on_hyphens=False) or [""]
    # In Spark, a backslash at the end of a comment would carry it over the next line.
    ended = (f"{line} " if line.endswith("\\") else line for line in lines)
    return "".join(f"{mark} {line}\n" if line else f"{mark}\n" for line in ended)
