"""How strong a variable would look if it were noise, given that its bins were searched for.

On noise, the chi-square of bins that were fixed in advance averages 1 for each cut. A search finds
more, and behaves like a test with more degrees of freedom. The formulas here are fitted to
simulated noise, and the tests hold them to it.
"""

import math

import numpy as np

from scoredesk.core.arrays import Floats
from scoredesk.core.bin_stats import BinStats
from scoredesk.core.binning import Binning
from scoredesk.core.limits import Trend
from scoredesk.core.target import Kind


def freedom(binning: Binning) -> float:
    """The degrees of freedom that a variable's bins have used, their search included."""
    bins, tally = binning.bins, binning.tally
    classes = np.count_nonzero(tally.matrix[1:].sum(axis=1))
    dimensions = int(classes) - 1 if tally.kind is Kind.MULTICLASS else 1
    cuts = max(int(np.count_nonzero(tally.count[: bins.regular])) - 1, 0)
    unsearched = dimensions * (int(np.count_nonzero(tally.count)) - 1 - cuts)
    # Blanks or codes whose WoE does not come from their own rows have used none.
    given = sum(at >= bins.regular and tally.sums[0][at] > 0 for at in binning.decided)
    unsearched = max(unsearched - given, 0 if cuts else min(unsearched, 1))
    if not cuts:
        return unsearched
    values = binning.searched or sum(map(len, bins.groups or ())) or math.inf
    if bins.in_order:
        searched = _of_cuts(binning, cuts, values, dimensions)
    else:
        # The groups take most of the levels' spread, along the one direction of the ranking.
        spread = (math.sqrt(values - 1) + math.sqrt(dimensions) - 1) ** 2
        searched = (1 - 1.45 / (cuts + 1) ** 2) * spread + 0.7 + (cuts - 1) * (dimensions - 1)
    return unsearched + max(min(searched, dimensions * (values - 1)), dimensions * cuts)


def _of_cuts(binning: Binning, cuts: int, values: float, dimensions: int) -> float:
    # Places for a cut that lie closer than a sixth of the least share hardly differ.
    places = math.log(1 / (1 / values + max(binning.min_share, 0.001) / 6))
    if binning.trend.directions is None:
        return cuts * (dimensions + (0.9 * places - 1) * math.sqrt(dimensions))
    monotonic = 0.7 + 0.92 * places
    return monotonic * (2 if binning.trend in (Trend.PEAK, Trend.VALLEY) else 1)


def chance(binning: Binning, design_effect: float = 1.0) -> float:
    """The probability that the same search would find bins as strong in pure noise."""
    from scipy.special import chdtrc

    degrees = freedom(binning)
    chi_square = _chi_square(binning.tally) * binning.share_kept / design_effect
    return float(chdtrc(degrees, chi_square)) if degrees else 1.0


def _chi_square(tally: BinStats) -> float:
    """The likelihood ratio of the bins against none, in effective rows."""
    cells: Floats = tally.as_evidence(tally.matrix)
    rows = float(cells[0].sum())
    if tally.kind is Kind.CONTINUOUS:
        return -rows * math.log(max(1 - tally.strength, 1e-300))
    lines = cells[1:]
    expected = np.outer(lines.sum(axis=1), cells[0] / rows)
    present = lines > 0
    return max(2 * float(lines[present] @ np.log(lines[present] / expected[present])), 0.0)
