"""A variable's bins, and the one function that assigns rows to them."""

import json
import math
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from itertools import pairwise

import numpy as np

from scoredesk.core.arrays import Ints
from scoredesk.core.codes import Code, code_name, covered
from scoredesk.core.decimals import closed_edge, write_cut
from scoredesk.core.errors import ScoreDeskError
from scoredesk.core.values import Values
from scoredesk.core.whole_numbers import whole_label

MISSING = "(missing)"
UNSEEN = "(unseen)"


@dataclass(frozen=True)
class Bins:
    """Intervals [a, b) between `cuts`, or `groups` of categories; then the values kept apart.

    Those *extras* are, in order: each special code, the blanks, and for categories any level
    not in a group. `homes` holds the bin number of each. The intervals or groups are the
    *regular* bins, numbered from 0; a higher number is a bin that holds only extras.
    The groups of an `ordered` category are runs of its levels, in their order.

    The rest only changes how they read, so bins that assign rows alike are equal. `names` holds
    the analyst's name for each bin, if any. `whole` says that the training values are whole
    numbers, but no amounts, and `from_zero` that the least of those is 0.
    """

    cuts: tuple[float, ...] = ()
    groups: tuple[tuple[str, ...], ...] | None = None
    special: tuple[Code, ...] = ()
    homes: tuple[int, ...] = ()
    ordered: bool = False
    names: tuple[str, ...] = field(default=(), compare=False)
    whole: bool = field(default=False, compare=False)
    from_zero: bool = field(default=False, compare=False)

    def __post_init__(self) -> None:
        self._check()
        extras = len(self.special) + (1 if self.numeric else 2)
        homes = self.homes or range(self.regular, self.regular + extras)
        if len(homes) != extras or min(homes) < 0:
            raise ScoreDeskError("Each special code and the blanks need exactly one bin.")
        # Bins of extras are numbered in order of appearance, so equal bins compare equal.
        own = list(dict.fromkeys(home for home in homes if home >= self.regular))
        numbered = (h if h < self.regular else self.regular + own.index(h) for h in homes)
        object.__setattr__(self, "homes", tuple(numbered))

    def _check(self) -> None:
        edges = (-math.inf, *self.cuts, math.inf)
        if not all(left < right for left, right in pairwise(edges)):
            raise ScoreDeskError("Cuts must be finite numbers that rise from left to right.")
        if not self.numeric and not all(isinstance(code, str) for code in self.special):
            raise ScoreDeskError("The special codes of categories must be text.")
        if self.numeric and self.ordered:
            raise ScoreDeskError("Only categories take an order.")
        members = [*self.special, *(level for group in self.groups or () for level in group)]
        if len(set(members)) != len(members):
            raise ScoreDeskError("A category or special code cannot be in two bins.")
        if self.groups is not None and (self.cuts or not all(self.groups)):
            raise ScoreDeskError("Categories are binned in groups of one or more, without cuts.")

    @property
    def numeric(self) -> bool:
        return self.groups is None

    @property
    def in_order(self) -> bool:
        """Whether the regular bins have neighbours: intervals, or runs of an ordered category."""
        return self.numeric or self.ordered

    @property
    def regular(self) -> int:
        """How many intervals or groups there are."""
        return len(self.cuts) + 1 if self.groups is None else len(self.groups)

    @property
    def size(self) -> int:
        return max(self.regular, max(self.homes) + 1)

    @property
    def missing_bin(self) -> int:
        return self.homes[len(self.special)]

    @property
    def extra_names(self) -> tuple[str, ...]:
        special = (f"(special {code_name(code)})" for code in self.special)
        return (*special, MISSING, UNSEEN)[: len(self.homes)]

    def extras_in(self, index: int) -> list[int]:
        return [extra for extra, home in enumerate(self.homes) if home == index]

    def bounds(self, index: int) -> tuple[float, float]:
        edges = (-math.inf, *self.cuts, math.inf)
        return edges[index], edges[index + 1]

    def name(self, index: int) -> str:
        """Empty for a bin that has none."""
        return self.names[index] if index < len(self.names) else ""

    def named(self, names: Sequence[str]) -> "Bins":
        """With a name, or an empty one, for each bin. One that reads as another bin is left out."""
        if not any(names):
            return replace(self, names=()) if self.names else self
        contents = [self.contents(index) for index in range(self.size)]
        kept = [
            name if name == own or name not in contents else ""
            for name, own in zip(names, contents, strict=True)
        ]
        return replace(self, names=tuple(kept) if any(kept) else ())

    def label(self, index: int) -> str:
        """The bin's name or, without one, its contents. No two bins have the same."""
        return self.name(index) or self.contents(index)

    def full_label(self, index: int) -> str:
        """The name together with the contents, for wherever the bin must be defined."""
        name, contents = self.name(index), self.contents(index)
        return f"{name}: {contents}" if name else contents

    def contents(self, index: int, *, exact: bool = False) -> str:
        """What the bin holds. With `exact`, whole numbers too are written as [a, b)."""
        extras = [self.extra_names[extra] for extra in self.extras_in(index)]
        if index >= self.regular:
            return " + ".join(extras)
        regular = self.regular_contents(index, exact=exact)
        if extras and self.whole and regular.endswith("+"):  # "4+ + (missing)" is hard to read
            regular = f"≥ {regular[:-1]}"
        return " + ".join([regular, *extras])

    def regular_contents(self, index: int, *, exact: bool = False) -> str:
        """An interval or group, without the extras that are placed in it."""
        if self.groups is not None:
            levels = [_plain(level) for level in self.groups[index]]
            run = self.ordered and len(levels) > 2
            return f"{levels[0]} … {levels[-1]}" if run else " | ".join(levels)
        low, high = self.bounds(index)
        if self.whole and not exact and (text := whole_label(low, high, from_zero=self.from_zero)):
            return text
        return write_interval(low, high)

    @property
    def labels(self) -> list[str]:
        return [self.label(index) for index in range(self.size)]

    def assign(self, values: Values) -> Ints:
        """Each row's bin number. A value is tested as missing, then special, then regular."""
        special_bins = dict(zip(self.special, self.homes, strict=False))
        if self.groups is not None and values.levels is not None:
            known = {level: at for at, group in enumerate(self.groups) for level in group}
            home_of, unseen = known | special_bins, self.homes[-1]
            per_level = [home_of.get(level, unseen) for level in values.levels]
            return values.per_row(per_level, blank=self.missing_bin)
        if self.groups is not None or values.levels is not None:
            raise TypeError("Intervals take numbers, and groups take categories.")
        if len(self.cuts) > 48:
            found = np.searchsorted(self.cuts, values.numbers, side="right").astype(np.int64)
        else:  # counting the cuts passed has no branch to mispredict
            passed = np.zeros(len(values.numbers), np.uint8)
            for cut in self.cuts:
                passed += (values.numbers >= cut).view(np.uint8)
            found = passed.astype(np.int64)
        # Backwards, so that of two codes that cover a number the first takes it.
        for code, home in reversed(special_bins.items()):
            if not isinstance(code, str):
                found[covered(code, values.numbers)] = home
        no_number = np.isnan(values.numbers)
        found[no_number] = self.missing_bin
        if words := values.words:
            per_word = [special_bins.get(word, self.missing_bin) for word in words.levels or ()]
            found[no_number] = words.per_row(per_word, blank=self.missing_bin)[no_number]
        return found


def write_interval(low: float, high: float) -> str:
    """As [a, b), or as (a, b] where the cuts lie just above the edges of an inherited card."""
    after, through = closed_edge(low), closed_edge(high)
    opening = "[" if after is None and low > -math.inf else "("
    start, end = low if after is None else after, high if through is None else through
    return f"{opening}{write_cut(start)}, {write_cut(end)}{')' if through is None else ']'}"


def _plain(level: str) -> str:
    """Quote a level that could be mistaken for two, or for the missing or a special bin."""
    mistakable = "|" in level or " + (" in level or " … " in level or level.startswith(("(", '"'))
    return json.dumps(level, ensure_ascii=False) if mistakable else level
