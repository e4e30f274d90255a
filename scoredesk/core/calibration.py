"""Whether predicted probabilities come true, in groups of rows such as grades, bands or bins."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.special import betainc, chdtrc

from scoredesk.core.arrays import Floats, Ints, ratio
from scoredesk.core.clustering import design_effect
from scoredesk.core.outcome import Outcome


def binomial_p(rows: Floats, events: Floats, pd: Floats) -> Floats:
    """The chance of so many events or more, if the PD is right. Sizes need not be whole."""
    tail = betainc(np.maximum(events, 1e-300), rows - events + 1, pd)
    return np.where(rows > 0, np.where(events > 0, tail, 1.0), np.nan)


def jeffreys_p(rows: Floats, events: Floats, pd: Floats) -> Floats:
    """The probability, from Jeffreys' prior, that the true rate is no higher than the PD."""
    return np.where(rows > 0, betainc(events + 0.5, rows - events + 0.5, pd), np.nan)


@dataclass(frozen=True)
class HosmerLemeshow:
    """`p_value` is None where there are too few groups to leave a degree of freedom."""

    statistic: float
    degrees: int
    p_value: float | None


def hosmer_lemeshow(rows: Floats, events: Floats, pd: Floats, fitted: int = 0) -> HosmerLemeshow:
    """`fitted` is the degrees of freedom lost: 2 on the rows that were learnt from, else none."""
    filled = rows > 0
    expected = (rows * pd)[filled]
    variance = np.maximum(expected * (1 - pd[filled]), 1e-300)
    statistic = float(((events[filled] - expected) ** 2 / variance).sum())
    degrees = max(int(filled.sum()) - fitted, 0)
    p_value = float(chdtrc(degrees, statistic)) if degrees else None
    return HosmerLemeshow(statistic, degrees, p_value)


@dataclass(frozen=True, eq=False)
class Calibration:
    """Totals for each group: its `rows`, their `weight`, and that of actual and expected events.

    The tests take a group as `effective` rows of equal weight. A rate is NaN in an empty group.
    """

    rows: Floats
    weight: Floats
    events: Floats
    expected: Floats
    effective: Floats

    @property
    def share(self) -> Floats:
        return ratio(self.weight, self.weight.sum())

    @cached_property
    def mean_pd(self) -> Floats:
        return ratio(self.expected, self.weight)

    @cached_property
    def observed(self) -> Floats:
        return ratio(self.events, self.weight)

    @cached_property
    def binomial(self) -> Floats:
        return binomial_p(*self._tested)

    @cached_property
    def jeffreys(self) -> Floats:
        return jeffreys_p(*self._tested)

    def hosmer_lemeshow(self, fitted: int = 0) -> HosmerLemeshow:
        return hosmer_lemeshow(*self._tested, fitted)

    @property
    def herfindahl(self) -> float:
        """The sum of the squared shares: 1 / groups if all are equal, and 1 if one holds all."""
        return float(np.square(self.share).sum())

    @property
    def _tested(self) -> tuple[Floats, Floats, Floats]:
        return self.effective, self.effective * self.observed, self.mean_pd


def count_calibration(groups: Ints, size: int, outcome: Outcome, predicted: Floats) -> Calibration:
    """Of rows that all have an outcome and a weight above zero, each in one of `size` groups."""
    alike = design_effect(groups, outcome) if len(groups) else 1.0
    return of_totals(group_totals(groups, size, outcome, predicted), alike)


def group_totals(groups: Ints, size: int, outcome: Outcome, predicted: Floats) -> Floats:
    """A column for each group, of the totals that `of_totals` reads. Columns can be added up."""
    weights, squares, y = outcome.each_weight, outcome.squared_weights, outcome.y
    bad, good = weights * y, weights * (1 - y)
    lines = (outcome.counts, bad, good, weights * predicted, squares * y, squares * (1 - y))
    return np.array([np.bincount(groups, line, size) for line in lines], dtype=np.float64)


def of_totals(totals: Floats, alike: float = 1.0) -> Calibration:
    """`alike` is how many times less evidence the rows are for coming in groups."""
    rows, bads, goods, expected, bad_squares, good_squares = totals
    weight = bads + goods

    def typical_weight(total: Floats, squares: Floats) -> Floats:
        """Σw² / Σw. A group without such rows takes that of all groups."""
        overall = ratio(squares.sum(), total.sum()) if total.any() else ratio(weight, rows)
        return np.where(total > 0, ratio(squares, total), overall)

    of_bads, of_goods = typical_weight(bads, bad_squares), typical_weight(goods, good_squares)
    # If the PD is right, the rate varies as it would among so many rows. Unlike (Σw)² / Σw², this
    # holds where the weights depend on the outcome, as when the goods were sampled.
    pd = np.nan_to_num(ratio(expected, weight))
    effective = np.nan_to_num(weight / (of_bads + pd * (of_goods - of_bads))) / alike
    return Calibration(rows, weight, bads, expected, effective)
