"""The editor's columns, figures and chart for several classes."""

from collections.abc import Sequence

import numpy as np

from scoredesk.sdk import (
    BinChart,
    BinStats,
    BinView,
    Column,
    Metric,
    OrderedClasses,
    Statistic,
    Style,
    ratio,
)
from scoredesk_plugins.evaluators.bin_columns import rows_beside_weights


def describe_bins(tally: BinStats, classes: Sequence[str]) -> BinView:
    cells = tally.matrix[1:]
    names = classes or [f"Class {number}" for number in range(1, len(cells) + 1)]
    meaning = "This class's share of the bin's rows."
    shares = tuple(
        Column(f"share_{name}", name, share, Style.PERCENT, meaning, Statistic.CLASS_SHARE)
        for name, share in zip(names, ratio(cells, tally.count), strict=True)
    )
    part = Column("mi", "MI", tally.contribution, help="The bin's part of the mutual information.")
    metrics = (
        Metric(
            "mi",
            "MI",
            tally.strength,
            help="Mutual information, in nats: how much knowing the bin says about the class.",
        ),
        Metric(
            "accuracy",
            "Accuracy",
            float(cells.max(axis=0).sum() / cells.sum()),
            Style.PERCENT,
            "The share of rows that are in their bin's most frequent class.",
        ),
    )
    rows, ordered = rows_beside_weights(tally), isinstance(classes, OrderedClasses)
    mix = BinChart("Class shares", shares, stacked=True, ordered=ordered)
    if not ordered:
        return BinView((*rows, *shares, part), metrics, (mix,))
    places = np.arange(1, len(cells) + 1) @ cells
    meaning = f"The rows' mean place in the order: {names[0]} is 1, and {names[-1]} {len(names)}."
    notch = Column("notch", "Mean notch", ratio(places, tally.count), Style.AMOUNT, meaning)
    overall = float(places.sum() / tally.count.sum())
    by_notch = BinChart(notch.title, (notch,), overall, ordered=True)
    return BinView((*rows, notch, *shares, part), metrics, (mix, by_notch))
