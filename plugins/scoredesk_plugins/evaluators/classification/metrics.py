"""Judging scores for a binary target."""

import math
from dataclasses import replace

import numpy as np

from scoredesk.sdk import (
    Evaluation,
    Figure,
    Metric,
    Predictions,
    Rating,
    Style,
    Threshold,
    write_number,
)
from scoredesk_plugins.evaluators.classification import charts, deciles, ratings
from scoredesk_plugins.evaluators.classification.decisions import Cells, Decisions
from scoredesk_plugins.evaluators.classification.delong import auc_interval
from scoredesk_plugins.evaluators.ranking import Ranking, rank

AUC = Figure("auc", "AUC", help="The chance that an event is ranked riskier than a non-event.")
GINI = Figure("gini", "Gini", help="2 × AUC − 1: 0 for a random order, and 1 for a perfect one.")
KS = Figure(
    "ks",
    "KS",
    Style.POINTS,
    "The largest gap between the cumulative shares of events and non-events, from 0 to 100.",
)
EVENT_RATE = Figure("event_rate", "Event rate", Style.PERCENT, "Events over all rows.")
THRESHOLD = Figure("threshold", "Threshold", Style.AMOUNT, "Where rows start to be flagged.")
AVERAGE_PRECISION = Figure(
    "average_precision", "Avg precision", help="The area under the precision-recall curve."
)
BRIER = Figure("brier", "Brier", help="The probabilities' mean squared error. Lower is better.")


def evaluate(predictions: Predictions, beta: float, values: Cells) -> Evaluation:
    """The evaluation at the best-KS threshold, from which any other is a look-up."""
    safer = predictions.higher_is_safer
    ranking = rank(predictions.predicted, predictions.actual, safer)
    decisions = Decisions(ranking, beta, values)
    probable = ranking.span[0] >= 0 and ranking.span[1] <= 1
    scale = "Probability" if probable else "Points" if safer else "Score"
    if probable and safer:
        scale += " of a non-event"
    usual = 0.5 if probable and not safer else None
    edges = deciles.decile_edges(ranking)
    means = deciles.mean_scores(ranking, edges)

    drawn = [charts.distribution_chart(ranking, scale)]
    if probable:
        drawn.append(charts.calibration_chart(ranking, edges, means, scale))
    best: dict[str, float] = {}
    ks = math.nan
    if ranking.both_classes:
        positions = decisions.best()
        best = dict(zip(("KS", "F-beta", "profit"), map(ranking.threshold, positions), strict=True))
        tp, fn, fp, tn = decisions.cells(positions[0])
        ks = abs(tp / (tp + fn) - fp / (fp + tn))
        drawn = charts.curve_charts(decisions, positions) + drawn

    brier = _brier(predictions) if probable else math.nan
    first, last = _ranked_metrics(ranking, ks, brier, auc_interval(ranking, predictions))
    rated, too_good = tuple[Rating, ...](), False
    if ranking.both_classes:
        power = {"ks": ks, "gini": 2 * ranking.auc - 1, "auc": ranking.auc}
        rated, too_good = ratings.rate(**power), ratings.too_good(**power)
    fixed = Evaluation(
        (),
        tables=(deciles.decile_table(decisions, edges, means),),
        headline=("gini", "auc", "ks"),
        baselines={"most frequent class": _baseline(decisions, predictions.known.mean)},
        ratings=rated,
        notices=_notices(ranking, too_good),
    )

    def move(value: float) -> Evaluation:
        position = ranking.position(value)
        matrix, moving = decisions.matrix(position), decisions.metrics(position)
        rule = f"Flagged as an event: {scale.lower()} {'≤' if safer else '≥'} {write_number(value)}"
        notices = fixed.notices
        if not probable and 0 < value < 1 and position in (0, len(ranking.keys)):
            notices += ("The scores are not probabilities: choose a threshold on their scale.",)
        return replace(
            fixed,
            metrics=(*first, THRESHOLD.of(value), *moving, *last),
            charts=charts.marked(drawn, decisions, value),
            tables=(matrix, *fixed.tables, *decisions.row_matrices(position)),
            notices=notices,
            threshold=Threshold(value, scale, rule, matrix, moving, best, move, usual),
        )

    return move(best.get("KS", 0.5 if probable else sum(ranking.span) / 2))


def _ranked_metrics(
    ranking: Ranking, ks: float, brier: float, interval: tuple[Metric, ...] = ()
) -> tuple[tuple[Metric, ...], tuple[Metric, ...]]:
    """The metrics that need no threshold: those to list before the others, and after them."""
    why, auc = _one_class(ranking), ranking.auc
    first = (GINI.of(2 * auc - 1, why), AUC.of(auc, why), *interval, KS.of(ks, why))
    last = (
        AVERAGE_PRECISION.of(ranking.average_precision, why),
        BRIER.of(brier, "The scores are not probabilities."),
        EVENT_RATE.of(ranking.rate),
    )
    return first, last


def _brier(predictions: Predictions) -> float:
    actual = predictions.actual
    errors = predictions.predicted - (1 - actual.y if predictions.higher_is_safer else actual.y)
    if actual.weights is None:
        return float(np.square(errors, out=errors).mean())
    return float(np.einsum("i,i,i", errors, errors, actual.weights) / actual.weights.sum())


def _baseline(decisions: Decisions, known_rate: float) -> tuple[Metric, ...]:
    """Give every row the known event rate, and so the most frequent class."""
    ranking = decisions.ranking
    ends = [0, -1]
    flagged, events, others = ranking.flagged[ends], ranking.events[ends], ranking.others[ends]
    tied = Ranking(1, np.zeros(1), flagged, events, others)
    brier = ranking.rate * (1 - known_rate) ** 2 + (1 - ranking.rate) * known_rate**2
    first, last = _ranked_metrics(tied, 0.0 if tied.both_classes else math.nan, brier)
    moving = replace(decisions, ranking=tied).metrics(int(known_rate > 0.5))
    return *first, *moving, *last


def _one_class(ranking: Ranking) -> str:
    return f"There is only one class: {'every' if ranking.rate else 'no'} row is an event."


def _notices(ranking: Ranking, too_good: bool) -> tuple[str, ...]:
    if not ranking.both_classes:
        return (f"{_one_class(ranking)} AUC, Gini and KS are undefined.",)
    notices = []
    if ranking.auc < 0.5 - 1e-12:
        switch = "off" if ranking.sign > 0 else "on"
        notices.append(
            "The AUC is under 0.5: events are ranked as the safer rows. "
            f'If the scores run the other way, switch "higher is safer" {switch}.'
        )
    if too_good:
        notices.append(
            "This may be too good to be true for a credit model. Look for overfitting, or for a "
            "variable that leaks the outcome."
        )
    if len(ranking.keys) == 1:
        notices.append("Every row has the same prediction.")
    if len(ranking.keys) == 2:
        notices.append("With only two predicted values, AUC and KS rest on a single threshold.")
    return tuple(notices)
