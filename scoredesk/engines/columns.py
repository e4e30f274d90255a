"""A project's columns, raw or derived, as the values of one query."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from scoredesk.core.bins import Bins
from scoredesk.core.codes import CodeRange
from scoredesk.core.errors import not_found
from scoredesk.core.formula.tree import Column, Expression, Type
from scoredesk.core.grid import Grid
from scoredesk.core.values import as_written
from scoredesk.engines.phrases import case
from scoredesk.engines.query import Query, Value
from scoredesk.engines.readings import Reading
from scoredesk.exports.rules import Computed, computed_rules
from scoredesk.exports.steps import lowering
from scoredesk.exports.steps.arithmetic import tamed
from scoredesk.exports.steps.calendar import Date
from scoredesk.exports.steps.step import Kind, Step, blank
from scoredesk.project.formulas import meaning
from scoredesk.project.state import Project


@dataclass(frozen=True)
class Cell:
    """A column's number or its text. Beside a number, the text is a word in its place.

    A `narrow` number is a float of 32 bits, which stands for the decimal that it is written as.
    """

    number: str | None
    text: str | None
    narrow: bool = False

    @property
    def blank(self) -> str:
        return " AND ".join(f"{one} IS NULL" for one in (self.number, self.text) if one)


@dataclass(frozen=True, eq=False)
class Columns:
    query: Query
    readings: Mapping[str, Reading]
    project: Project

    def _reading(self, name: str) -> Reading:
        if name not in self.readings:
            raise not_found("column", name, self.readings)
        return self.readings[name]

    def cell(self, name: str, *, exact: bool = False, numeric: bool = False) -> Cell:
        """A date is its days since 1970. No `exact` number is narrow.

        A column of text gives its numbers if it is taken as `numeric`.
        """
        query = self.query
        if (expression := meaning(self.project, name)) is not None:
            result = self.formula(expression)
            if result.kind is Kind.TEXT:
                return Cell(None, query.of_step(lowering.unless_empty(result)))
            return Cell(query.named(query.say.double(query.of_step(result))), None)
        reading = self._reading(name)
        if reading.type is Type.DATE:
            return Cell(query.of_step(reading.date(query).days), None)
        if reading.type is Type.TEXT:
            return Cell(reading.number(query), None) if numeric else Cell(None, reading.text(query))
        if exact:
            return Cell(reading.number(query), reading.text(query))
        return Cell(reading.as_stored(query), reading.text(query), reading.narrow)

    def value(self, name: str) -> Value:
        """Its number if it holds numbers, and otherwise its text."""
        cell = self.cell(name, exact=True)
        return Value(cell.number or cell.text or "", cell.number is None)

    def number(self, name: str) -> str:
        """Of a weight or an amount, even one that was read as text."""
        return self.cell(name, exact=True, numeric=True).number or self.query.say.literal(None)

    def month(self, name: str) -> str:
        """Counted from January 1970."""
        if meaning(self.project, name) is None:
            date = self._reading(name).date(self.query)
        else:
            date = Date.of_days(self.query.as_step(self.value(name).name, Kind.NUMBER))
        return self.query.of_step((date.year - 1970) * 12 + date.month - 1)

    def formula(self, expression: Expression) -> Step:
        """A condition is 1, 0 or blank."""
        return lowering.lowered({"": expression}, self._operand)[""]

    def _operand(self, column: Column) -> lowering.Value:
        query, reading = self.query, self._reading(column.name)
        if column.type is Type.DATE:
            return reading.date(query)
        if column.type is Type.NUMBER:
            return tamed(query.as_step(reading.number(query), Kind.NUMBER))
        text = reading.text(query)
        return blank(Kind.TEXT) if text is None else query.as_step(text, Kind.TEXT)

    def by_bin(self, name: str, bins: Bins, figures: Sequence[float]) -> str:
        """The figure of each row's bin, as `Bins.assign` finds it."""
        query, say = self.query, self.query.say
        cell = self.cell(name, exact=not bins.numeric, numeric=bins.numeric)
        number, text = (
            None if sql is None else query.as_step(sql, kind)
            for sql, kind in ((cell.number, Kind.NUMBER), (cell.text, Kind.TEXT))
        )
        rules = computed_rules(name, bins, Computed(number, text))
        tests: list[tuple[str, int]] = []
        if cell.text is not None:
            tests += [(say.among(cell.text, levels), home) for levels, home in rules.exact]
        missing = cell.number if bins.numeric and cell.number else None
        tests.append((f"{missing} IS NULL" if missing else cell.blank, rules.missing))
        if cell.number is not None:
            equal = defaultdict[int, list[float]](list)
            for code, home in zip(bins.special, bins.homes, strict=False):
                if isinstance(code, CodeRange):
                    beyond = np.nextafter(code.high, np.inf)
                    inside = f"NOT {self._under(cell, code.low)} AND {self._under(cell, beyond)}"
                    tests.append((inside, home))
                elif isinstance(code, float):
                    stored = float(np.float32(code)) if cell.narrow else code
                    tests.append((say.among(cell.number, [stored]), home))
            for values, home in () if bins.numeric else rules.equal:
                equal[home] += values
            tests += [(say.among(cell.number, values), home) for home, values in equal.items()]
            tests += [(self._under(cell, cut), home) for cut, home in rules.below]
        written = list(map(say.literal, figures))
        return query.named(case(((test, written[at]) for test, at in tests), written[rules.other]))

    def on_grid(self, cell: Cell, grid: Grid) -> str:
        """The first number of each row's step. Past the grid's ends, the row's own as stored."""
        number, say = cell.number or "", self.query.say
        stretches = zip(pairwise(grid.starts), grid.powers, strict=True)
        steps = [number, *(self._step(cell, ends[0], power) for ends, power in stretches), number]

        def halved(first: int, last: int) -> str:
            if first == last:
                return steps[first]
            middle = (first + last) // 2
            under = self._under(cell, grid.starts[middle])
            return case([(under, halved(first, middle))], halved(middle + 1, last))

        return self.query.named(say.double(halved(0, len(steps) - 1)))

    def _step(self, cell: Cell, start: float, power: int | None) -> str:
        say = self.query.say
        if power is None:
            return say.literal(start)
        size = say.literal(10.0 ** abs(power))
        to_steps, back = ("/", "*") if power >= 0 else ("*", "/")
        if power == 0 and not cell.narrow:
            return f"GREATEST({say.floor(str(cell.number))}, {say.literal(start)})"
        # 0.29 times 100 is just under 29, so the nearest edge is found and then compared.
        nearest = say.floor(f"{cell.number} {to_steps} {size} + {say.literal(0.5)}")
        edge = f"{nearest} {back} {size}"
        edge = f"CAST({edge} AS {say.float32})" if cell.narrow else edge
        passed = f"({nearest} - CAST({cell.number} < {edge} AS INTEGER)) {back} {size}"
        return f"GREATEST({passed}, {say.literal(start)})"

    def _under(self, cell: Cell, bound: float) -> str:
        return (
            f"{cell.number} < {self.query.say.literal(_narrowed(bound) if cell.narrow else bound)}"
        )


def _narrowed(bound: float) -> float:
    """The least float of 32 bits that is written as `bound` or more."""
    with np.errstate(over="ignore"):
        nearest = np.array([bound], np.float32)
    near = np.append(nearest, np.nextafter(nearest, np.float32(np.inf)))
    return float(near[as_written(near) >= bound][0])
