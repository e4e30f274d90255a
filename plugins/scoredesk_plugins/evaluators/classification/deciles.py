"""Tenths of the population, riskiest first."""

import numpy as np

from scoredesk.sdk import Column, Floats, Ints, Style, Table, column_rows, metric_rows, ratio
from scoredesk_plugins.evaluators.classification.decisions import Decisions
from scoredesk_plugins.evaluators.ranking import Ranking


def decile_edges(ranking: Ranking) -> Ints:
    """The positions that bound each tenth. Ties stay whole, so there may be fewer than ten."""
    tenths = np.arange(1, 10) / 10 * ranking.flagged[-1] * (1 - 1e-12)
    return np.unique(np.concatenate(([0, len(ranking.keys)], ranking.flagged.searchsorted(tenths))))


def mean_scores(ranking: Ranking, edges: Ints) -> Floats:
    weighted = np.diff(ranking.flagged)
    weighted *= ranking.keys
    sums = ranking.sign * np.add.reduceat(weighted, edges[:-1])
    return ratio(sums, np.diff(ranking.flagged[edges]))


def decile_table(decisions: Decisions, edges: Ints, means: Floats) -> Table:
    ranking, ends = decisions.ranking, edges[1:]
    flagged, events, others = ranking.flagged[ends], ranking.events[ends], ranking.others[ends]
    count, caught = np.diff(flagged, prepend=0), np.diff(events, prepend=0)
    share, response, gain = flagged / flagged[-1], events / flagged, ratio(events, events[-1])
    gap = np.abs(gain - ratio(others, others[-1]))
    profit = np.asarray(decisions.profit(events, others))
    amount, percent, so_far = Style.AMOUNT, Style.PERCENT, "this band and the riskier ones"
    columns = (
        Column("from", "From", ranking.scores(edges[:-1] + 1), amount, "The riskiest score."),
        Column("to", "To", ranking.scores(ends), amount, "The safest score."),
        Column("mean", "Mean", means, amount, "The mean score."),
        Column("count", "Count", count, Style.COUNT, "The rows in the band, or their weight."),
        Column("events", "Events", caught, Style.COUNT, "The band's events, or their weight."),
        *_row_columns(ranking, edges),
        Column("event_rate", "Event rate", ratio(caught, count), percent, "Within the band."),
        Column("population", "Population", share, percent, f"The share of rows in {so_far}."),
        Column("response", "Response", response, percent, f"The event rate of {so_far}."),
        Column("gain", "Gain", gain, percent, f"The share of all events in {so_far}."),
        Column("lift", "Lift", ratio(response, ranking.rate), amount, "Response over base rate."),
        Column("ks", "KS", gap, Style.POINTS, "The gap between the classes' cumulative shares."),
        Column("profit", "Profit", profit, amount, f"The profit from flagging {so_far}."),
    )
    last = np.maximum(np.floor(10 * share + 1e-9).astype(int), 1).tolist()
    first = [1, *(tenth + 1 for tenth in last[:-1])]
    labels = [f"{a}–{b}" if a < b else str(b) for a, b in zip(first, last, strict=True)]
    rows = column_rows(
        labels, columns, dict.fromkeys(("gain", "lift", "ks"), "There is one class.")
    )
    explanation = "Tenths of the rows, riskiest first. Rows with the same score stay together."
    return metric_rows("deciles", "Deciles", "Decile", rows, explanation)


def _row_columns(ranking: Ranking, edges: Ints) -> tuple[Column, ...]:
    if ranking.weighted is None:
        return ()
    events, others = np.diff([ranking.weighted.flagged(edge) for edge in edges], axis=0).T
    return (
        Column("rows", "Rows", events + others, Style.COUNT, "The rows in the band, unweighted."),
        Column("event_rows", "Event rows", events, Style.COUNT, "The band's events, unweighted."),
    )
