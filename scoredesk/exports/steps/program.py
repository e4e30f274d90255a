"""All that an export computes before it looks up points."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field

from scoredesk.exports.rules import Rules, unused_name
from scoredesk.exports.steps.step import READS, Op, Step, in_order, worth_naming

_LONGEST_LABEL = 20  # some versions of Oracle allow a name 30 letters


@dataclass(frozen=True)
class Reading:
    """How a column is read: by `rules` whose bin numbers are places in `values`.

    Among numbers, the place 0 stands for the cell's own number. Among levels, the last stands for
    the cell's own text. A column of dates has no rules, since its steps read it.
    """

    header: str
    rules: Rules | None = None
    values: tuple[float | str | None, ...] = ()

    def in_python(self, place: int) -> str:
        """Among numbers the place itself, and otherwise its level."""
        assert self.rules is not None
        return repr(place if self.rules.numbers else self.values[place])


@dataclass(frozen=True)
class Program:
    """`results` are what the card's variables look up. A row gets no score if one of the tests in
    `unread` holds, each of which belongs to a column.
    """

    readings: Mapping[str, Reading] = field(default_factory=dict)
    results: Mapping[Step, str] = field(default_factory=dict)
    unread: Mapping[str, Step] = field(default_factory=dict)

    def headers(self, variables: Iterable[Rules]) -> list[str]:
        """Every column that the code needs."""
        direct = [rules.header for rules in variables if rules.computed is None]
        return direct + [reading.header for reading in self.readings.values()]

    def names(self, repeats: Iterable[Op], taken: Iterable[str] = ()) -> dict[Step, str]:
        """A name for each step that is worth one, in order. It holds only a to z, digits and _."""
        others = list(taken)
        steps = worth_naming(list(self.results), list(self.unread.values()), repeats)
        # A step is called after its variable, or else after its column if it has just one.
        sources: dict[Step, set[str]] = {}
        for one in in_order(steps):
            own = {one.detail} if one.op in READS else set()
            sources[one] = own.union(*(sources[part] for part in one.operands))
        labels = {one: min(sources[one]) for one in steps if len(sources[one]) == 1}
        labels |= self.results

        def name(number: int, one: Step) -> str:
            return unused_name(f"v{number}_{label_of(labels.get(one, ''))}".rstrip("_"), others)

        return {one: name(number, one) for number, one in enumerate(steps, 1)}


NO_STEPS = Program()


def label_of(text: str) -> str:
    """As much of it as any language allows in a name."""
    return "_".join(re.findall("[a-z0-9]+", text.lower()))[:_LONGEST_LABEL]
