"""The editor's columns, figures and chart for a continuous target."""

import numpy as np

from scoredesk.sdk import BinChart, BinStats, BinView, Column, Metric, Statistic, Style, ratio
from scoredesk_plugins.evaluators.bin_columns import rows_beside_weights, used_beside


def describe_bins(tally: BinStats) -> BinView:
    weight, total, squares = tally.matrix
    # Rounding can leave a bin of equal values a variance just under zero.
    variance = np.maximum(ratio(squares, weight) - ratio(total, weight) ** 2, 0)
    spread = np.sqrt(variance)
    mean = Column(
        "mean", "Mean", tally.mean, Style.AMOUNT, "The target's mean in the bin.", Statistic.MEAN
    )
    columns = (
        *rows_beside_weights(tally),
        mean,
        *used_beside(mean, tally),
        Column("sd", "Std dev", spread, Style.AMOUNT, "The target's spread around the bin's mean."),
        Column("r2", "R²", tally.contribution, help="The bin's part of the variance explained."),
    )
    metrics = (
        Metric(
            "r2",
            "R²",
            tally.strength,
            help="The share of the target's variance that the bins' means explain.",
        ),
        Metric(
            "rmse",
            "RMSE",
            float(np.sqrt(np.nansum(variance * tally.share))),
            Style.AMOUNT,
            "The typical error left when each row is predicted by its bin's mean.",
        ),
    )
    return BinView(columns, metrics, (BinChart("Mean", (mean,), tally.overall_mean, spread),))
