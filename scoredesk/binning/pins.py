"""Cuts that the business demands, and naming their conflicts with the limits."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import pairwise
from numbers import Real
from typing import Any

import numpy as np

from scoredesk.core.arrays import Ints
from scoredesk.core.cumulative_counts import CumulativeCounts
from scoredesk.core.errors import ScoreDeskError
from scoredesk.core.limits import Limits, Trend
from scoredesk.core.target import Kind
from scoredesk.project.ordering import cut_before, cut_name
from scoredesk.sdk import Problem, Style


def as_pins(given: Any, order: Sequence[str] | None = None) -> tuple[float, ...]:
    """One pin or several: numbers or, for an ordered category, the levels that start a bin."""
    pins = list(given) if isinstance(given, Iterable) and not isinstance(given, str) else [given]
    if order is not None:
        pins = [cut_before(level, order) for level in pins]
    if not all(isinstance(pin, Real) and math.isfinite(pin) for pin in pins):
        raise ScoreDeskError(f"Cuts must be finite numbers, not {pins!r}.")
    return tuple(sorted({float(pin) + 0.0 for pin in pins}))


def with_pins(problem: Problem, totals: CumulativeCounts, pins: Sequence[float]) -> Problem:
    """A pin that divides no rows makes an empty bin, which still counts towards the most bins."""
    if totals.unordered:
        raise ScoreDeskError("Categories without an order have no cuts to pin.")
    if len(pins) >= problem.max_bins:
        raise ScoreDeskError(
            f"The pinned cuts make {len(pins) + 1} bins, but the most is {problem.max_bins}."
        )
    positions = sorted(set(totals.positions(pins).tolist()) - {0, problem.size})
    room = problem.max_bins - len(pins) + len(positions)
    return replace(problem, pins=tuple(positions), max_bins=room)


def check_room(
    problem: Problem, totals: CumulativeCounts, pins: Sequence[float], limits: Limits
) -> list[str]:
    """Notices of pins that fence in too few rows. Against a limit that was given, an error."""
    notices = []
    for low, high in pairwise([-math.inf, *pins, math.inf]):
        start, end = totals.positions([low, high]).tolist()
        end = problem.size if high == math.inf else end
        if start == end or end >= problem.first_end(start) or end - start == problem.size:
            continue
        where = _where(low, high, totals.order)
        share = (problem.sums[0, end] - problem.sums[0, start]) / problem.sums[0, -1]
        events = 0.0 if problem.kind is not Kind.BINARY else np.ptp(problem.rows[1, [start, end]])
        if share < problem.min_share * (1 - 1e-10):
            write = Style.PERCENT.write
            lack = f"{write(share)} of the rows {where}, under the min bin size"
            lack, given = f"{lack} of {write(problem.min_share)}", limits.min_share is not None
        elif events < problem.min_events and problem.min_events > 1:
            lack = f"{events:,.0f} events {where}, under the min of"
            lack, given = f"{lack} {problem.min_events:,}", True
        else:
            lack, given = f"only one class {where}", False
        if given:
            raise ScoreDeskError(f"The pinned cuts leave {lack}.")
        notices.append(f"The pinned cuts leave {lack}.")
    return notices


def with_nearest_pinned(problem: Problem, positions: Ints) -> Ints:
    """Add the pins to a binner's cuts, in place of the nearest ones where there is no room."""
    free = np.setdiff1d(positions, problem.pins)
    weight = problem.sums[0]
    distance = np.abs(weight[free, np.newaxis] - weight[list(problem.pins)]).min(axis=1)
    kept = free[np.argsort(-distance, kind="stable")[: problem.max_bins - 1 - len(problem.pins)]]
    return np.union1d(kept, problem.pins).astype(np.int64)


def pin_conflict(
    problem: Problem, totals: CumulativeCounts, pins: Sequence[float]
) -> ScoreDeskError:
    names = ", ".join(cut_name(pin, totals.order) for pin in pins)
    return ScoreDeskError(
        f"No bins around the pinned cuts ({names}) keep "
        f"{between_neighbours(problem)}. Unpin a cut, or loosen that limit."
    )


def between_neighbours(problem: Problem) -> str:
    """The limits in force between neighbouring bins."""
    in_force = {
        f"the {problem.trend} trend": problem.trend not in (Trend.AUTO, Trend.NONE),
        f"a gap of {problem.min_gap:g}": problem.min_gap > 0,
        f"a p-value of at most {problem.max_p_value:g}": problem.max_p_value < 1,
    }
    return " and ".join(limit for limit, holds in in_force.items() if holds)


def _where(low: float, high: float, order: Sequence[str] | None) -> str:
    if low == -math.inf:
        return f"below {cut_name(high, order)}"
    end = "up" if high == math.inf else f"to {cut_name(high, order)}"
    return f"from {cut_name(low, order)} {end}"
