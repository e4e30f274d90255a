"""Monitoring's figures, worked out the slow and plain way."""

import numpy as np
import pandas as pd
from scipy import stats
from sklearn.metrics import roc_auc_score


def psi(then, now, then_weights=None, now_weights=None):
    """Of two columns of labels. Where one side is empty, a row is shared out to both."""

    def shares(labels, weights):
        weights = np.ones(len(labels)) if weights is None else np.asarray(weights)
        return pd.Series(weights).groupby(np.asarray(labels, object)).sum() / weights.sum()

    both = pd.concat([shares(then, then_weights), shares(now, now_weights)], axis=1).fillna(0)
    both[(both == 0).any(axis=1)] += 1 / (len(then) + len(now))
    return float(((both[1] - both[0]) * np.log(both[1] / both[0])).sum())


def in_bands(scores, labels):
    """Each score's band, from labels such as `[513, 524)`."""
    edges = [float(label[1:].split(",")[0]) for label in labels]
    return np.asarray(labels, object)[np.searchsorted(edges, scores, side="right") - 1]


def ranking(scores, bad):
    """Gini with DeLong's interval from every pair of rows, and KS with its normal one."""
    scores, bad = np.asarray(scores, float), np.asarray(bad, bool)
    pairs = (np.sign(scores[~bad] - scores[bad, None]) + 1) / 2
    variance = pairs.mean(1).var(ddof=1) / bad.sum() + pairs.mean(0).var(ddof=1) / (~bad).sum()
    gini, reach = 2 * roc_auc_score(bad, -scores) - 1, stats.norm.ppf(0.975)
    ks = stats.ks_2samp(scores[bad], scores[~bad], method="asymp")
    sides = [scores[side] <= ks.statistic_location for side in (bad, ~bad)]
    error = np.sqrt(sum(side.var() / len(side) for side in sides))
    return {
        "gini": gini,
        "gini_low": gini - 2 * reach * np.sqrt(variance),
        "gini_high": gini + 2 * reach * np.sqrt(variance),
        "ks": ks.statistic,
        "ks_low": ks.statistic - reach * error,
        "ks_high": ks.statistic + reach * error,
    }


def calibration(bad, probability):
    rows, bads, expected = len(bad), int(np.sum(bad)), float(np.mean(probability))
    return {
        "known_rows": rows,
        "actual": bads / rows,
        "expected": expected,
        "binomial_p": stats.binomtest(bads, rows, expected, "greater").pvalue,
        "jeffreys_p": stats.beta.cdf(expected, bads + 0.5, rows - bads + 0.5),
    }
