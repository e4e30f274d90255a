"""Made-up raw values that try the edges of a card's formulas. None comes from a row of the data."""

import math
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from datetime import date, timedelta
from functools import cached_property, partial
from typing import Any, TypeAlias

import numpy as np
import pandas as pd

from scoredesk.core.arrays import Floats, Ints
from scoredesk.core.codes import CodeRange
from scoredesk.core.formula.evaluate import evaluate
from scoredesk.core.formula.parts import EPOCH
from scoredesk.core.formula.tree import Call, Column, Constant, Expression, Op, Type, steps
from scoredesk.core.values import Values
from scoredesk.data.formula_values import read_column, with_derived
from scoredesk.model.card import Characteristic, Scorecard
from scoredesk.project.derived import Formulas, RawInput
from scoredesk.project.doubts import doubts_for
from scoredesk.report.crossings import crossings
from scoredesk.report.test_cases import Input, edge_values, typical

# A value for each column. A date is written as 2024-01-31.
Row: TypeAlias = Mapping[str, Input]

_BASE_DAY = "2020-06-15"
_MONTH_ENDS = ("2019-12-31", "2020-01-31", "2020-02-29", "2020-03-01", "2021-02-28", "2020-06-30")
_OTHER_DAYS = ("2020-06-14", "2020-06-16", "2000-02-29", "1969-12-31", "1900-03-01", "2100-02-28")
_NUMBERS = (0.0, 1.0, -1.0, 0.5, -2.5, 2.0, 3.0, 10.0, 1000.0)
_EXTREMES = (1e-300, 1e-90, 1e90, -1e90, 1e300, -math.inf, math.inf)
_UNSEEN = "never seen"
_COMPARISONS = (
    *(Op.EQUAL, Op.NOT_EQUAL, Op.LESS, Op.LESS_OR_EQUAL, Op.GREATER, Op.GREATER_OR_EQUAL, Op.IN),
)
_MIXED_ROWS = 600


@dataclass(frozen=True)
class Case:
    """The base applicant with some `changes`, which try the variable of this name."""

    name: str
    changes: Row
    purpose: str


@dataclass(frozen=True)
class FormulaCases:
    card: Scorecard
    formulas: Formulas

    @cached_property
    def variables(self) -> list[Characteristic]:
        """Those that are derived, or whose column a formula reads."""
        known = {*self.formulas.derived, *self.formulas.inputs}
        return [one for one in self.card.characteristics if one.name in known]

    def table(self, rows: Sequence[Row]) -> pd.DataFrame:
        """The rows as ScoreDesk holds them once they are read."""
        columns: dict[str, Any] = {}
        for name, raw in self.formulas.inputs.items():
            cells = [row[name] for row in rows]
            is_date = raw.type is Type.DATE
            columns[name] = pd.Series(np.array(cells, "datetime64[s]" if is_date else object))
        return pd.DataFrame(columns, pd.RangeIndex(len(rows)))

    def bins(self, table: pd.DataFrame) -> dict[str, Ints]:
        """Each row's bin of each of the `variables`."""
        derived = with_derived(self.formulas, table, self.card.names)
        return {one.name: one.term.assign(derived) for one in self.variables}

    @cached_property
    def base(self) -> dict[str, Input]:
        """Where it can be found, a row in the fullest bin of each formula."""
        own = {one.name: typical(one) for one in self.variables}
        base = {name: _usual(raw, own.get(name)) for name, raw in self.formulas.inputs.items()}
        settled = set(own)
        for one in self._derived:
            expression = self.formulas.expression(one.name)
            free = [name for name in self._inputs(one) if name not in settled]
            if one.bins.numeric and isinstance(wanted := typical(one), float):
                found = self._reaching(expression, [wanted], base, free)
                likely = (row for _, row, below in found if not below and self._is_likely(row))
                base |= next(likely, {})
            settled.update(free)
        return base

    def listed(self) -> Iterator[Case]:
        """Cases that a person can retype: each cut, each group, and each way to a blank."""
        for one in self._derived:
            cases = self._at_cuts(one) if one.bins.numeric else self._in_groups(one)
            yield from (case for case in cases if self._is_sure(case.changes))
        for name, raw in self.formulas.inputs.items():
            user = next(one.name for one in self._derived if name in self._inputs(one))
            odd: dict[Input, str] = {None: "missing"}
            if raw.type is Type.DATE:
                odd |= dict.fromkeys(_MONTH_ENDS[1:3], "a month's end")
            else:
                odd |= {0.0: "zero"} if raw.type is Type.NUMBER else {_UNSEEN: "unseen"}
                odd |= dict.fromkeys(_codes(raw), "a special code")
            yield from (Case(user, {name: value}, purpose) for value, purpose in odd.items())

    def exhaustive(self) -> list[Row]:
        """Each edge of each column on the base row, and then edges mixed at random."""
        alone = [{name: value} for name, values in self._edges.items() for value in values]
        extreme = [
            {name: value}
            for name, raw in self.formulas.inputs.items()
            for value in (_EXTREMES if raw.type is Type.NUMBER else ())
        ]
        changes = [{}, *(case.changes for case in self.listed()), *alone, *extreme]
        return [*({**self.base, **one} for one in changes), *self._mixed]

    @property
    def _derived(self) -> list[Characteristic]:
        return [one for one in self.variables if one.name in self.formulas.derived]

    def _inputs(self, one: Characteristic) -> list[str]:
        return self.formulas.raw_names([one.name])

    def _numbers(self, changes: Row) -> Iterator[tuple[RawInput, float]]:
        inputs = self.formulas.inputs
        return ((inputs[name], one) for name, one in changes.items() if isinstance(one, float))

    def _is_sure(self, changes: Row) -> bool:
        """Whether no number would be in doubt, even if it were loaded as text."""
        for raw, number in self._numbers(changes):
            doubts = doubts_for(raw.rule.schema, raw.span)
            three = 1 <= abs(number) < 1000 and round(number, 2) != round(number, 3) == number
            if (doubts.thousandths and three) or doubts.lack_a_sign(np.array([number]))[0]:
                return False
        return True

    def _is_likely(self, changes: Row) -> bool:
        within = (
            raw.span and raw.span.low <= number <= raw.span.high
            for raw, number in self._numbers(changes)
        )
        return all(within) and self._is_sure(changes)

    def _at_cuts(self, one: Characteristic) -> Iterator[Case]:
        expression, cuts = self.formulas.expression(one.name), one.bins.cuts
        found = list(self._reaching(expression, cuts, self.base, self._inputs(one)))
        rows = self.table([{**self.base, **changes} for _, changes, _ in found])
        values = evaluate(expression, lambda column: read_column(column, rows), len(rows)).numbers
        for (cut, changes, below), value in zip(found, values, strict=True):
            place = "under" if below else "on" if value == cut else "over"
            yield Case(one.name, changes, f"{place} a cut")

    def _in_groups(self, one: Characteristic) -> Iterator[Case]:
        bins = self.bins(self.table(self._mixed))[one.name]
        for found, at in zip(*np.unique(bins, return_index=True), strict=True):
            if found < one.bins.regular:
                row = self._mixed[at]
                yield Case(one.name, {name: row[name] for name in self._inputs(one)}, "a category")

    @cached_property
    def _mixed(self) -> list[Row]:
        random, rows = np.random.default_rng(0), [dict(self.base) for _ in range(_MIXED_ROWS)]
        for name, values in self._edges.items():
            # Some keep the base's value, or a row would seldom be without a blank.
            for row, at in zip(
                rows, random.integers(len(values) * 5 // 4, size=len(rows)), strict=True
            ):
                row[name] = values[at] if at < len(values) else row[name]
        return list(rows)

    @cached_property
    def _edges(self) -> dict[str, list[Input]]:
        """Each column's values that are worth trying."""
        edges = {name: _odd_values(raw) for name, raw in self.formulas.inputs.items()}
        limits = defaultdict[Expression, list[float]](list)
        for one in self.variables:
            if one.name in edges:
                edges[one.name] += (
                    _as_input(v, self.formulas.inputs[one.name]) for v in edge_values(one.bins)
                )
            elif one.bins.cuts:
                limits[self.formulas.expression(one.name)] += one.bins.cuts
        for part in steps(*(self.formulas.expression(one.name) for one in self._derived)):
            if isinstance(part, Call) and part.op in _COMPARISONS:
                given = [one.value for one in part.args if isinstance(one, Constant)]
                for side in part.args:
                    limits[side] += [value for value in given if isinstance(value, float)]
                    for name in _columns(side, Type.TEXT):
                        edges[name] += [text for text in given if isinstance(text, str) and text]
        for expression, values in limits.items():
            names = [*_columns(expression, Type.NUMBER), *_columns(expression, Type.DATE)]
            for _, changes, _ in self._reaching(expression, sorted(set(values)), self.base, names):
                for name, value in changes.items():
                    edges[name].append(value)
        return {name: list(dict.fromkeys(values)) for name, values in edges.items()}

    def _reaching(
        self, expression: Expression, limits: Sequence[float], base: Row, names: Sequence[str]
    ) -> Iterator[tuple[float, Row, bool]]:
        """For each limit, a change of one column that ends just below it, and one that does not."""
        table, left = self.table([base]), np.array(limits, np.float64)
        fixed = {
            one: read_column(one, table) for one in steps(expression) if isinstance(one, Column)
        }
        for name in names:
            kind = self.formulas.inputs[name].type
            if kind not in (Type.NUMBER, Type.DATE) or not len(left):
                continue
            curve = partial(_varying, expression, fixed, Column(name, kind))
            under, reached = crossings(curve, left, days=kind is Type.DATE)
            for limit, *pair in zip(left.tolist(), under.tolist(), reached.tolist(), strict=True):
                for below, one in zip((True, False), pair, strict=True):
                    if not math.isnan(one):
                        yield limit, {name: _day(one) if kind is Type.DATE else one}, below
            left = left[np.isnan(reached)]


def _varying(
    expression: Expression, fixed: dict[Column, Values], varied: Column, tried: Floats
) -> Floats:
    return evaluate(expression, (fixed | {varied: Values(tried)}).__getitem__, len(tried)).numbers


def _columns(expression: Expression, kind: Type) -> list[str]:
    return [one.name for one in steps(expression) if isinstance(one, Column) and one.type is kind]


def _day(days: float) -> str:
    return date.isoformat(EPOCH + timedelta(days))


def _usual(raw: RawInput, own: Input) -> Input:
    if own is not None:
        return _as_input(own, raw)
    if raw.type is Type.DATE:
        return _BASE_DAY
    if raw.type is not Type.NUMBER:
        return next(iter(raw.levels), _UNSEEN)
    return float(f"{math.sqrt(raw.span.small * raw.span.large):.1g}") if raw.span else 1.0


def _as_input(value: Input, raw: RawInput) -> Input:
    """A level that is a number, as that number."""
    return raw.rule.read(value) if raw.type is Type.NUMBER and isinstance(value, str) else value


def _codes(raw: RawInput) -> list[Input]:
    """Its special codes as they are read, and the words among its numbers."""
    if raw.type is not Type.NUMBER:
        return [raw.rule.read(code) for code in raw.special if isinstance(code, str)]
    codes = (code for code in raw.bins.special if not isinstance(code, str))
    ends = ((code.low, code.high) if isinstance(code, CodeRange) else (code,) for code in codes)
    return [*(end for pair in ends for end in pair), *raw.levels]


def _odd_values(raw: RawInput) -> list[Input]:
    if raw.type is Type.DATE:
        return [None, *_MONTH_ENDS, *_OTHER_DAYS]
    others = _NUMBERS if raw.type is Type.NUMBER else (_UNSEEN, *raw.levels)
    return [None, *_codes(raw), *others]
