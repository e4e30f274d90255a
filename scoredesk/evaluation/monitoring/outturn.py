"""Actual against expected, in groups such as bands, grades or bins."""

from dataclasses import astuple, dataclass
from functools import cached_property

import numpy as np
from scipy.special import stdtr

from scoredesk.core.arrays import Bools, Floats, Ints, ratio
from scoredesk.core.calibration import Calibration, binomial_p, count_calibration
from scoredesk.core.clustering import design_effect
from scoredesk.core.target import Kind
from scoredesk.evaluation.monitoring.scored import Scored

# Amounts are too skewed for a t test of fewer rows.
_LEAST_FOR_T = 10


@dataclass(frozen=True, eq=False)
class Outturn:
    """`totals` has a column for each group, and adds up over periods.

    Its lines start with the rows, their weight, and the weighted sums of actual and expected.
    Rates have the lines of a `Calibration`. Amounts go on with Σw², Σw²e and Σw²e² of the errors.
    """

    totals: Floats
    rates: bool

    @property
    def rows(self) -> Floats:
        return np.asarray(self.totals[0])

    @property
    def actual(self) -> Floats:
        return ratio(self.totals[2], self.totals[1])

    @property
    def expected(self) -> Floats:
        return ratio(self.totals[3], self.totals[1])

    @property
    def ratio(self) -> Floats:
        return ratio(self.actual, self.expected)

    @cached_property
    def calibration(self) -> Calibration | None:
        return Calibration(*self.totals) if self.rates else None

    @cached_property
    def p_value(self) -> Floats:
        """Two-sided: twice the smaller binomial tail or, for amounts, of a t test."""
        if found := self.calibration:
            rows = found.effective
            fewer = binomial_p(rows, rows * (1 - found.observed), 1 - found.mean_pd)
            return np.asarray(np.minimum(2 * np.minimum(found.binomial, fewer), 1))
        rows, weight, _, _, squares, errors, squared = self.totals
        gap = self.actual - self.expected
        spread = np.maximum(squared - 2 * gap * errors + gap**2 * squares, 0)
        error = ratio(np.sqrt(spread * np.abs(ratio(rows, rows - 1))), weight)
        p_value = 2 * stdtr(rows - 1, -np.abs(ratio(gap, error)))
        return np.where(rows >= _LEAST_FOR_T, p_value, np.nan)

    @cached_property
    def whole(self) -> "Outturn":
        """All the groups as one."""
        return Outturn(self.totals.sum(axis=1, keepdims=True), self.rates)

    def expecting(self, times: float) -> "Outturn":
        """As if each expected rate were so many `times` what it is."""
        totals = self.totals.copy()
        totals[3] *= times
        return Outturn(totals, self.rates)


@dataclass(frozen=True, eq=False)
class Outturns:
    """Totals of shape (lines, periods, groups)."""

    totals: Floats
    rates: bool

    @classmethod
    def count(cls, known: Scored, cells: Ints, periods: int, groups: int) -> "Outturns":
        """A row's cell is its period times `groups`, plus its group."""
        size, outcome, rates = periods * groups, known.outcome, known.kind is not Kind.CONTINUOUS
        if rates:
            lines = astuple(count_calibration(cells, size, outcome, known.expected))
        else:
            weights, errors = known.weights, outcome.y - known.expected
            squares = outcome.squared_weights * (design_effect(cells, outcome) if len(cells) else 1)
            sums = outcome.counts, weights, weights * outcome.y, weights * known.expected
            terms = (*sums, squares, squares * errors, squares * errors**2)
            lines = tuple(np.bincount(cells, term, size) for term in terms)
        return cls(np.array(lines, np.float64).reshape(-1, periods, groups), rates)

    def of(self, periods: Bools) -> Outturn:
        return Outturn(self.totals[:, periods].sum(axis=1), self.rates)
