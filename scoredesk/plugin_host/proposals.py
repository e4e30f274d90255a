"""Calling a binner, and checking what it returns."""

from collections.abc import Mapping
from dataclasses import replace
from functools import partial

import numpy as np

from scoredesk.core.arrays import read_only
from scoredesk.core.limits import OptionValue, Trend
from scoredesk.plugin_host.calling import call, is_built_in
from scoredesk.plugin_host.faults import blamed
from scoredesk.plugin_host.returned import member, numbers, text, wrong
from scoredesk.sdk import Binner, Problem, Proposal


def proposal_of(binner: Binner, problem: Problem, options: Mapping[str, OptionValue]) -> Proposal:
    """Its cuts are numbers, in any order."""
    return call(binner, partial(_proposed, problem, options), options)


def _proposed(problem: Problem, options: Mapping[str, OptionValue], binner: Binner) -> Proposal:
    # The totals are cached and shared, so a plugin gets views that it cannot write to.
    values, sums, rows = map(read_only, (problem.values, problem.sums, problem.rows))
    guarded = replace(
        problem, values=values, sums=sums, rows=sums if problem.rows is problem.sums else rows
    )
    with blamed(binner, "propose"):
        result = binner.propose(guarded, **options)
        found = result if isinstance(result, Proposal) else Proposal(result)
        if is_built_in(binner):  # its results are checked by the tests
            return found
        cuts = numbers(found.cuts, "the cuts", kinds="fiu")
        if np.isnan(cuts).any():
            raise wrong(found.cuts, "the cuts", "a list of numbers without blanks")
        trend = member(found.trend, Trend, "the trend") if found.trend else None
        return Proposal(cuts, trend, text(found.proof, "the proof"))
