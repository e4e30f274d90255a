"""The editor's columns, figures and charts for a binary target."""

import numpy as np

from scoredesk.sdk import BinChart, BinStats, BinView, Column, Metric, Statistic, Style
from scoredesk_plugins.evaluators.bin_columns import rows_beside_weights, used_beside


def describe_bins(tally: BinStats) -> BinView:
    events, non_events = tally.matrix[1:]
    rate = Column(
        "event_rate",
        "Event rate",
        tally.mean,
        Style.PERCENT,
        "Events over all rows.",
        Statistic.MEAN,
    )
    woe = Column(
        "woe",
        "WoE",
        tally.woe,
        help="Weight of evidence: ln(share of non-events / share of events). Higher is safer.",
        statistic=Statistic.WOE,
    )
    columns = (
        *rows_beside_weights(tally),
        Column("events", "Events", events, Style.COUNT, "Rows with the bad outcome."),
        Column(
            "non_events",
            "Non-events",
            non_events,
            Style.COUNT,
            "Rows with the good outcome.",
            implied=True,
        ),
        rate,
        *_known_and_inferred(tally),
        woe,
        *used_beside(woe, tally),
        Column(
            "iv",
            "IV",
            tally.contribution,
            help="The bin's part of the IV: (share of non-events − share of events) × WoE.",
        ),
    )
    riskiest_first = np.argsort(-tally.mean)
    caught, flagged = (
        np.append(0, np.cumsum(c[riskiest_first])) / c.sum() for c in tally.observed.matrix[1:]
    )
    metrics = (
        Metric(
            "iv",
            "IV",
            tally.strength,
            help="Information value: how well the bins separate events from non-events. "
            "By custom, under 0.02 is useless, over 0.1 medium and over 0.3 strong.",
        ),
        Metric(
            "ks",
            "KS",
            float(np.abs(caught - flagged).max()),
            Style.POINTS,
            "The largest gap between the cumulative shares of events and non-events, from 0 to "
            "100, with the bins in order of event rate.",
        ),
        Metric(
            "gini",
            "Gini",
            float(2 * np.trapezoid(caught, flagged) - 1),
            help="2 × AUC − 1 of this variable alone, with the bins in order of event rate.",
        ),
    )
    charts = (BinChart("WoE", (woe,), 0.0), BinChart("Event rate", (rate,), tally.overall_mean))
    return BinView(columns, metrics, charts)


def _known_and_inferred(tally: BinStats) -> tuple[Column, ...]:
    """The two parts of the event rate, where it takes in inferred rejects."""
    if tally.known is None:
        return ()
    weight, events, _ = (tally.matrix - tally.known.matrix).clip(0)
    inferred = events / np.where(np.isclose(tally.count, tally.known.count), np.nan, weight)
    known_help = "The event rate of the accepts alone. Tests, KS and Gini rest on it."
    return (
        Column("known_rate", "Known", tally.known.mean, Style.PERCENT, known_help),
        Column(
            "inferred_rate",
            "Inferred",
            inferred,
            Style.PERCENT,
            "The rejects' assumed rate.",
            implied=True,
        ),
    )
