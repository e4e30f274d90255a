"""Holding the figures against their limits. An alarm needs both the size and the evidence."""

import math
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace

import numpy as np
from scipy.special import chdtrc, ndtr, xlogy

from scoredesk.core.arrays import Floats
from scoredesk.core.stability import Shift
from scoredesk.core.target import Kind
from scoredesk.evaluation.monitoring.power import POWER
from scoredesk.evaluation.monitoring.results import (
    OF_OUTCOMES,
    Check,
    Level,
    Measure,
    Monitored,
    Period,
)
from scoredesk.project.monitoring import Limits

# For all the checks of one measure together, over every period and variable. With all the
# measures, chance then raises an alarm in about one run in 20, and a breach in one in 100.
WATCH_P, BREACH_P = 0.01, 0.002


def judged(found: Monitored, limits: Limits) -> Monitored:
    checks = [(one, period) for period in found.columns for one in _checks(found, period)]
    tests = Counter(one.measure for one, _ in checks)

    def level(check: Check, period: Period) -> Level:
        limit, p_value = getattr(limits, check.measure), check.p_value * tests[check.measure]
        if check.size < limit.watch:
            return Level.OK
        if check.measure in OF_OUTCOMES and not period.mature:
            return Level.IMMATURE
        if not p_value < WATCH_P:
            return Level.CHANCE
        breach = check.size >= limit.breach and p_value < BREACH_P
        return Level.BREACH if breach and not _is_for_the_better(found, check) else Level.WATCH

    levelled = {
        (one.period, one.measure, one.variable): replace(one, level=level(one, period))
        for one, period in checks
    }
    return replace(found, settings=replace(found.settings, limits=limits), checks=levelled)


def same_shares_p(first: Floats, second: Floats) -> float:
    """The G test that two samples, given as rows in each group, come from one population.

    With Williams' correction, without which small samples raise too many alarms.
    """
    table = np.array([first, second])[:, first + second > 0]
    samples, groups, total = table.sum(axis=1), table.sum(axis=0), table.sum()
    if len(groups) < 2 or not samples.all():
        return 1.0
    statistic = 2 * xlogy(table, table * total / np.outer(samples, groups)).sum()
    degrees = len(groups) - 1
    excess = ((total / samples).sum() - 1) * ((total / groups).sum() - 1) / (6 * total * degrees)
    # One row in a bin of its own must not hide what all the others show.
    return float(chdtrc(degrees, max(statistic, 0) / (1 + min(excess, 1))))


def _is_for_the_better(found: Monitored, check: Check) -> bool:
    """Fewer bads than expected is also how a period looks whose bads are yet to come."""
    if check.measure is not Measure.CALIBRATION or found.kind is Kind.CONTINUOUS:
        return False
    return (check.value < check.reference) == (found.kind is Kind.BINARY)


def _checks(found: Monitored, period: Period) -> Iterator[Check]:
    training, label, bins = found.training, period.label, period.variables[0].shift
    then = bins.expected.effective_rows.sum() / training.alike
    now = bins.actual.effective_rows.sum() / period.alike

    def of_psi(measure: Measure, name: str, shift: Shift) -> Check:
        p_value = same_shares_p(then * shift.expected.share, now * shift.actual.share)
        return Check(label, measure, name, shift.psi, 0.0, shift.psi, p_value)

    def of_share(measure: Measure, name: str, share: float, before: float, size: float) -> Check:
        lines = (np.array([one, 1 - one]).clip(0) for one in (before, share))
        p_value = same_shares_p(then * next(lines), now * next(lines))
        return Check(label, measure, name, share, before, size, p_value)

    if period.unscored < period.rows:
        yield of_psi(Measure.SCORE_PSI, "", period.score)
    if period.approval is not None and training.approval is not None:
        change = abs(period.approval - training.approval)
        yield of_share(Measure.APPROVAL, "", period.approval, training.approval, change)
    yield from _of_outcomes(found, period)
    for one in period.variables:
        yield of_psi(Measure.VARIABLE_PSI, one.name, one.shift)
        share, before = one.blank + one.unseen, one.training_blank
        yield of_share(Measure.BLANK_OR_UNSEEN, one.name, share, before, share - before)


def _of_outcomes(found: Monitored, period: Period) -> Iterator[Check]:
    key, earlier = POWER[found.kind], found.training.held_out or found.training
    now, then = period.power.get(key), period.like_gini or earlier.power.get(key)
    if now and then and then.value > 0:
        # A handful of rows may understate their own error, so it is at least the earlier, scaled.
        usual = (then.error or 0) * math.sqrt(earlier.rows / period.judged)
        own = math.inf if now.error is None else max(now.error, usual)
        fall, error = then.value - now.value, math.hypot(own, then.error or 0) or math.inf
        p_value = float(ndtr(-fall / error))
        yield Check(
            period.label, Measure.POWER, "", now.value, then.value, fall / then.value, p_value
        )
    if period.by_band is not None:
        whole = period.by_band.whole
        actual, expected = float(whole.actual[0]), float(whole.expected[0])
        # With inferred rejects, any ratio from 1 to that of training is as it should be.
        low, high = sorted((1.0, found.training.usual_ratio))
        nearest = min(max(actual / expected, low), high) if expected else 1.0
        gap = abs(actual / (nearest * expected) - 1) if expected else 0.0
        p_value = float(whole.expecting(nearest).p_value[0])
        yield Check(period.label, Measure.CALIBRATION, "", actual, expected, gap, p_value)
