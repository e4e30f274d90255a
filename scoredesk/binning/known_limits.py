"""Holding bins that were found with inferred rejects to a limit on p-values of known outcomes."""

from dataclasses import replace

import numpy as np

from scoredesk.binning.problem import Solution, VariableProblem
from scoredesk.core.binning import Binning
from scoredesk.core.clustering import discounted
from scoredesk.sdk.recurrence import neighbour_p_values


def significant_on_known(prepared: VariableProblem, solution: Solution) -> Binning:
    """The solution's bins, less the cuts that only the rejects made significant. Pins stay."""
    binning, problem = prepared.binning(solution), prepared.problem
    while binning.tally.known is not None and problem.max_p_value < 1 and len(solution.positions):
        known = discounted(binning.tally.known, prepared.totals.design_effect)
        p_values = np.nan_to_num(neighbour_p_values(known, range(binning.bins.regular)), nan=1.0)
        # A pin beyond the values adds an empty bin, so cuts are matched by the rows below them.
        below = binning.tally.row_counts[0, : len(p_values)].cumsum()
        own = p_values[
            below.searchsorted(problem.rows[0, solution.positions]).clip(max=len(below) - 1)
        ]
        own[np.isin(solution.positions, problem.pins)] = 0
        if own.max() <= problem.max_p_value:
            break
        solution = replace(
            solution, positions=np.delete(solution.positions, own.argmax()), proof=""
        )
        binning = prepared.binning(solution)
    return binning
