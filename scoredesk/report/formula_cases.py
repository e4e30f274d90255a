"""Made-up raw values that try the edges of a card's formulas. None comes from a row of the data."""

import math
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from datetime import date, timedelta
from functools import cached_property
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
from scoredesk.report.test_cases import Input, edge_values, typical

# A value for each column. A date is written as 2024-01-31.
Row: TypeAlias = Mapping[str, Input]

_BASE_DAY = "2020-06-15"
_MONTH_ENDS = ("2019-12-31", "2020-01-31", "2020-02-29", "2020-03-01", "2021-02-28", "2020-06-30")
_OTHER_DAYS = ("2020-06-14", "2020-06-16", "2000-02-29", "1969-12-31", "1900-03-01", "2100-02-28")
_NUMBERS = (0.0, 1.0, -1.0, 0.5, -2.5, 2.0, 3.0, 10.0, 1000.0)
_EXTREMES = (1e-300, 1e-90, 1e90, -1e90, 1e300, -math.inf, math.inf)
_UNSEEN = "never seen"
_SIZES = np.array([lead * 10.0**power for power in range(-6, 10) for lead in (1, 2, 5)])
_GRIDS = {
    Type.NUMBER: np.concatenate([-_SIZES[::-1], [0], _SIZES]),
    Type.DATE: np.arange(-25_000.0, 47_000, 90),
}
_COMPARISONS = (
    *(Op.EQUAL, Op.NOT_EQUAL, Op.LESS, Op.LESS_OR_EQUAL, Op.GREATER, Op.GREATER_OR_EQUAL, Op.IN),
)
_MIXED_ROWS = 600
# Libraries differ in the last bit of a logarithm, so no case may hang on it.
_MOST_DIGITS = 9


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
                base |= next((changes for _, changes, below in found if not below), {})
            settled.update(free)
        return base

    def listed(self) -> Iterator[Case]:
        """Cases that a person can retype: each cut, each group, and each way to a blank."""
        for one in self._derived:
            if one.bins.numeric:
                yield from self._at_cuts(one)
            else:
                yield from self._in_groups(one)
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
            if kind not in _GRIDS or not len(left):
                continue

            def value(tried: Floats, varied: Column = Column(name, kind)) -> Floats:  # noqa: B008
                read = fixed | {varied: Values(tried.ravel())}
                return evaluate(expression, read.__getitem__, tried.size).numbers.reshape(
                    tried.shape
                )

            under, reached = _crossings(value, _GRIDS[kind], left, whole=kind is Type.DATE)
            for limit, *pair in zip(left.tolist(), under.tolist(), reached.tolist(), strict=True):
                for below, one in zip((True, False), pair, strict=True):
                    if not math.isnan(one):
                        yield limit, {name: _day(one) if kind is Type.DATE else one}, below
            left = left[np.isnan(reached)]


def _crossings(value: Any, grid: Floats, limits: Floats, *, whole: bool) -> tuple[Floats, Floats]:
    """For each limit, a short input whose `value` is just below it, and one at or just above it."""
    on_grid = value(grid)[None, :]
    below, reached = on_grid < limits[:, None], on_grid >= limits[:, None]
    rising, falling = below[:, :-1] & reached[:, 1:], reached[:, :-1] & below[:, 1:]
    crossed = rising | falling
    at = crossed.shape[1] - 1 - crossed[:, ::-1].argmax(axis=1)  # the last: amounts are positive
    rises = rising[np.arange(len(limits)), at]
    low, high = grid[at + ~rises], grid[at + rises]
    for _ in range(40):
        middle = np.floor((low + high) / 2) if whole else (low + high) / 2
        under = value(middle) < limits
        low, high = np.where(under, middle, low), np.where(under, high, middle)
    if not whole:
        low, high = _shortened(value, high, np.where(rises, 1.0, -1.0), limits)
    found = crossed.any(axis=1)
    return (
        np.where(found & (value(low) < limits), low, np.nan),
        np.where(found & (value(high) >= limits), high, np.nan),
    )


def _shortened(value: Any, edge: Floats, way: Floats, limits: Floats) -> tuple[Floats, Floats]:
    """Short decimals on either side of each `edge`. The value rises with the sign of `way`."""
    near = np.array([[float(f"{round(one, 12):.{_MOST_DIGITS}g}")] for one in edge.tolist()])
    unit = 10.0 ** (np.floor(np.log10(np.where(near == 0, 1, np.abs(near)))) - 4)
    steps_away = (np.round(near / unit) + way[:, None] * np.array([-1, 1])) * unit
    under, over = np.vectorize(lambda one: float(f"{one:.6g}"))(steps_away).T
    return under, np.where(value(near[:, 0]) == limits, near[:, 0], over)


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


def _codes(raw: RawInput) -> Iterator[Input]:
    for code in raw.bins.special if raw.type is Type.NUMBER else raw.special:
        if isinstance(code, CodeRange):
            yield from (code.low, code.high) if raw.type is Type.NUMBER else ()
        elif raw.type is Type.NUMBER or isinstance(code, str):
            yield code


def _odd_values(raw: RawInput) -> list[Input]:
    if raw.type is Type.DATE:
        return [None, *_MONTH_ENDS, *_OTHER_DAYS]
    others = _NUMBERS if raw.type is Type.NUMBER else (_UNSEEN, *raw.levels)
    return [None, *_codes(raw), *others]
