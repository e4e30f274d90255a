"""The bottom-up greedy binner."""

import numpy as np

from scoredesk.sdk import (
    Binner,
    Floats,
    Ints,
    Kind,
    Option,
    Problem,
    Proposal,
    best_over_trends,
    hookimpl,
    kernel,
    with_short_cuts,
)

# A pair's rank is its urgency, then its chi-square in whole units, so that equal pairs tie exactly.
_UNIT = 1e-8
_TOO_SMALL, _AGAINST_TREND, _SOUND, _GONE = (tier << 60 for tier in range(4))


class ChiMergeBinner(Binner):
    id = "chi-merge"
    name = "Chi-merge"
    description = "Merges the most alike neighbours, from single values up, until the limits hold."
    options = (
        Option(
            "significance",
            1.0,
            "Significance",
            "Also merge neighbours whose difference has a p-value above this. At 1, none are.",
            low=1e-12,
            high=1.0,
        ),
    )

    def propose(self, problem: Problem, significance: float) -> Proposal:
        least_chi = problem.bin_price * problem.evidence
        if significance < 1:
            from scipy.special import chdtri

            classes = np.count_nonzero(problem.sums[1:, problem.size])
            freedom = max(classes - 1, 1) if problem.kind is Kind.MULTICLASS else 1
            least_chi = max(least_chi, float(chdtri(freedom, significance)))

        # Merging for size takes nearly all the time and is the same under every trend.
        large_enough: dict[int, Ints] = {}

        def search(one: Problem) -> Ints:
            if one.size not in large_enough:
                every = np.arange(one.size + 1)
                large_enough[one.size] = _merged(one, every, one.size, 0.0, 0, 0, 0)
            edges = large_enough[one.size]
            first, last = one.trend.directions or (0, 0)
            # The turn of a peak or valley is at the most extreme of those bins.
            turn = edges[np.argmax(np.round(first * one.means(edges[1:-1]), 11))]
            return _merged(one, edges, one.max_bins, least_chi, first, last, int(turn))[1:-1]

        return with_short_cuts(problem, best_over_trends(problem, search))


def _merged(
    problem: Problem, edges: Ints, max_bins: int, least_chi: float, first: int, last: int, turn: int
) -> Ints:
    whole = problem.sums[:, problem.size]
    variance = 0.0
    if problem.kind is Kind.CONTINUOUS:
        variance = max(whole[2] / whole[0] - (whole[1] / whole[0]) ** 2, 1e-300)
    sums = problem.tally([]).as_evidence(problem.sums[:, edges])
    # Gathered so that the figures of one edge share a cache line.
    table = np.vstack([sums, problem.measures[:, edges]]).T.copy()
    wanted = np.where(edges <= turn, first, last)
    kept = _merge(table, problem.needs, wanted, variance, max_bins, least_chi)
    return edges[kept]


@kernel
def _merge(
    table: Floats,
    needs: Floats,
    wanted: Ints,
    variance: float,
    max_bins: int,
    least_chi: float,
) -> Ints:
    """Remove edges, the lowest rank first and the leftmost of equals; return those that stay."""
    size = len(table) - 1
    before, after = np.arange(-1, size), np.arange(1, size + 2)
    leaves = 1
    while leaves < size:
        leaves *= 2
    # A tournament: each node holds the lowest rank beneath it.
    ranks = np.full(2 * leaves, _GONE)
    for edge in range(1, size):
        ranks[leaves + edge] = _rank(table, needs, edge - 1, edge, edge + 1, wanted[edge], variance)
    for node in range(leaves - 1, 0, -1):
        ranks[node] = min(ranks[2 * node], ranks[2 * node + 1])

    bins = size
    good_enough = _SOUND + int(least_chi / _UNIT)
    while bins > 1 and (bins > max_bins or ranks[1] < good_enough):
        node = 1
        while node < leaves:
            node = 2 * node + (ranks[2 * node] != ranks[node])
        gone = node - leaves
        left, right = before[gone], after[gone]
        after[left], before[right] = right, left
        bins -= 1
        for edge in (gone, left, right):
            if not 0 < edge < size:
                continue
            node, rank = leaves + edge, _GONE
            if edge != gone:
                start, end = before[edge], after[edge]
                rank = _rank(table, needs, start, edge, end, wanted[edge], variance)
            while node and ranks[node] != rank:
                ranks[node] = rank
                rank = min(rank, ranks[node ^ 1])
                node //= 2

    kept = np.zeros(bins + 1, dtype=np.int64)
    for index in range(bins):
        kept[index + 1] = after[kept[index]]
    return kept


@kernel
def _rank(
    table: Floats,
    needs: Floats,
    start: int,
    edge: int,
    end: int,
    wanted: int,
    variance: float,
) -> int:
    """The rank of the two bins beside an edge. `variance` is 0 unless the target is continuous."""
    lines = table.shape[1] - len(needs)
    left_weight, right_weight = table[edge, 0] - table[start, 0], table[end, 0] - table[edge, 0]
    chi = rise = 0.0
    for line in range(1, 2 if variance else lines):
        left, right = table[edge, line] - table[start, line], table[end, line] - table[edge, line]
        gap = right / right_weight - left / left_weight
        spread = variance if variance else (left + right) / (left_weight + right_weight)
        if spread > 0:
            chi += gap * gap / spread
        if line == 1:
            rise = gap
    chi *= left_weight * right_weight / (left_weight + right_weight)
    units = int(chi / _UNIT + 0.5) if chi > 0 else 0
    for line in range(lines, table.shape[1]):
        need, middle = needs[line - lines], table[edge, line]
        if middle < table[start, line] + need or table[end, line] < middle + need:
            return _TOO_SMALL + units
    if wanted and (wanted * rise < 0 or not units):
        return _AGAINST_TREND + units
    return _SOUND + units


@hookimpl
def scoredesk_binners() -> list[Binner]:
    return [ChiMergeBinner()]
