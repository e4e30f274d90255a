"""Judging predicted classes, or class probabilities."""

import numpy as np

from scoredesk.sdk import (
    Axis,
    Chart,
    Column,
    Evaluation,
    Figure,
    Floats,
    Heat,
    Ints,
    Kind,
    Mark,
    Metric,
    OrderedClasses,
    Outcome,
    Predictions,
    Series,
    Style,
    Table,
    column_rows,
    metric_rows,
    ratio,
)
from scoredesk_plugins.evaluators.ranking import Ranking, rank

ACCURACY = Figure("accuracy", "Accuracy", Style.PERCENT, "The share of rows classed rightly.")
MACRO_F1 = Figure("macro_f1", "Macro F1", help="The plain mean of the classes' F1.")
WEIGHTED_F1 = Figure("weighted_f1", "Weighted F1", help="The classes' F1, weighted by their size.")
MICRO_F1 = Figure("micro_f1", "Micro F1", help="F1 of the pooled counts. It equals the accuracy.")
MACRO_AUC = Figure(
    "macro_auc", "Macro AUC", help="The mean one-against-rest AUC of the classes that have rows."
)
WITHIN_ONE_NOTCH = Figure(
    "within_one_notch",
    "Within one notch",
    Style.PERCENT,
    "The share of rows whose predicted class is the actual one, or next to it in the order.",
)
NOTCHES_OFF = Figure(
    "notches_off",
    "Mean notches off",
    help="How many steps of the order lie between the predicted and the actual class, on average.",
)
NOTCH_BIAS = Figure(
    "notch_bias",
    "Notch bias",
    help="The mean of the predicted place in the order less the actual one. "
    "Above zero, the predictions lean towards the last class.",
)
WEIGHTED_KAPPA = Figure(
    "weighted_kappa",
    "Weighted kappa",
    help="Cohen's kappa with quadratic weights: agreement beyond chance, where a miss by two "
    "notches counts four times as much as by one. 1 is perfect, and 0 is chance.",
)

_UNDEFINED = {
    "precision": "This class is never predicted.",
    "recall": "No row is of this class.",
    "near": "No row is of this class.",
    "f1": "No row is of this class, and it is never predicted.",
    "auc": "It needs rows of this class and of another.",
}


def evaluate(predictions: Predictions) -> Evaluation:
    actual, predicted, known = predictions.actual, predictions.predicted, predictions.known
    classes, size = actual.classes, len(actual.classes)
    labels = predicted if predicted.ndim == 1 else predicted.argmax(axis=1)
    cells = (actual.y * size + labels).astype(np.int64)
    matrix = _matrix(cells, actual.weights, size)
    support = matrix.sum(axis=1)
    usual = np.zeros_like(matrix)
    usual[:, np.bincount(known.y.astype(np.int64), known.weights).argmax()] = support

    columns = _class_columns(matrix)
    matrices = [_matrix_table("confusion", "Confusion matrix", matrix, classes)]
    if actual.weighted:
        rows = _matrix(cells, actual.counts, size)
        matrices.append(_matrix_table("confusion_rows", "Confusion in rows", rows, classes))
        columns[2:2] = _row_columns(rows)
    charts = [*_heat_maps(matrix, classes), _f1_chart(matrix, classes)]
    one_class = "There is only one class." if np.count_nonzero(support) < 2 else ""
    auc, chance = MACRO_AUC.of(None, one_class or "It needs class probabilities."), None
    if predicted.ndim == 2 and not one_class:
        rankings = [
            rank(predicted[:, at], Outcome(Kind.BINARY, (actual.y == at) * 1.0, actual.weights))
            for at in range(size)
        ]
        areas = np.array([ranking.auc for ranking in rankings])
        columns.append(Column("auc", "AUC", areas, help="This class against all the others."))
        charts.insert(1, _roc(rankings, classes))
        auc, chance = MACRO_AUC.of(np.nanmean(areas)), MACRO_AUC.of(0.5)
    headline = ("weighted_f1", "macro_f1", "accuracy")
    if actual.ordered:
        charts.append(_notch_chart(matrix))
        near = ratio((matrix * (np.abs(_notches(size)) <= 1)).sum(axis=1), support)
        meaning = "Predicted as this class or a neighbour, of the rows of this class."
        columns.append(Column("near", WITHIN_ONE_NOTCH.title, near, Style.PERCENT, meaning))
    by_class = column_rows(classes, columns, _UNDEFINED)
    return Evaluation(
        (*_metrics(matrix, actual.ordered), auc),
        tuple(charts),
        (metric_rows("classes", "Classes", "Class", by_class), *matrices),
        headline=(*headline, WITHIN_ONE_NOTCH.key) if actual.ordered else headline,
        baselines={"most frequent class": (*_metrics(usual, actual.ordered), chance or auc)},
        notices=(one_class,) if one_class else (),
    )


def _matrix(cells: Ints, weights: Floats | None, size: int) -> Floats:
    return np.bincount(cells, weights, size * size).reshape(size, size).astype(np.float64)


def _f1(matrix: Floats) -> Floats:
    return ratio(2 * matrix.diagonal(), matrix.sum(axis=0) + matrix.sum(axis=1))


def _metrics(matrix: Floats, ordered: bool) -> tuple[Metric, ...]:
    f1, accuracy = _f1(matrix), matrix.trace() / matrix.sum()
    return (
        ACCURACY.of(accuracy),
        *(_notch_metrics(matrix) if ordered else ()),
        MACRO_F1.of(float(np.nanmean(f1))),
        WEIGHTED_F1.of(np.nansum(f1 * matrix.sum(axis=1)) / matrix.sum()),
        MICRO_F1.of(accuracy),
    )


def _notches(size: int) -> Ints:
    """Each cell's predicted place in the order less its actual one."""
    return np.arange(size) - np.arange(size)[:, np.newaxis]


def _notch_metrics(matrix: Floats) -> tuple[Metric, ...]:
    shares, notches = matrix / matrix.sum(), _notches(len(matrix))
    by_chance = np.outer(shares.sum(axis=1), shares.sum(axis=0))
    kappa = 1 - ratio((shares * notches**2).sum(), (by_chance * notches**2).sum())
    return (
        WITHIN_ONE_NOTCH.of(shares[np.abs(notches) <= 1].sum()),
        NOTCHES_OFF.of((shares * np.abs(notches)).sum()),
        NOTCH_BIAS.of((shares * notches).sum()),
        WEIGHTED_KAPPA.of(kappa, "There is only one class."),
    )


def _notch_chart(matrix: Floats) -> Chart:
    most = len(matrix) - 1
    shares = np.array([matrix.trace(off) for off in range(-most, most + 1)]) / matrix.sum()
    labels = tuple(f"{off:+}" if off else "0" for off in range(-most, most + 1))
    return Chart(
        "notches",
        "Notches off",
        Axis("Predicted less actual, in notches", labels=labels),
        Axis("Share of rows", Style.PERCENT),
        (Series("Model", np.arange(len(shares), dtype=np.float64), shares, Mark.JOINED),),
        help="How far the misses go. To the right, the prediction is nearer to the last class.",
    )


def _class_columns(matrix: Floats) -> list[Column]:
    right, support, called = matrix.diagonal(), matrix.sum(axis=1), matrix.sum(axis=0)
    precision, recall = ratio(right, called), ratio(right, support)
    return [
        Column(
            "actual", "Actual", support, Style.COUNT, "The rows of this class, or their weight."
        ),
        Column("predicted", "Predicted", called, Style.COUNT, "The rows predicted to be of it."),
        Column("precision", "Precision", precision, Style.PERCENT, "Right, of those predicted."),
        Column("recall", "Recall", recall, Style.PERCENT, "Found, of the rows of this class."),
        Column("f1", "F1", _f1(matrix), help="The harmonic mean of precision and recall."),
    ]


def _row_columns(rows: Floats) -> list[Column]:
    support, called, count = rows.sum(axis=1), rows.sum(axis=0), Style.COUNT
    return [
        Column("actual_rows", "Actual rows", support, count, "Its rows, unweighted."),
        Column("predicted_rows", "Predicted rows", called, count, "Those predicted, unweighted."),
    ]


def _matrix_table(key: str, title: str, matrix: Floats, classes: tuple[str, ...]) -> Table:
    columns = [
        Column(name, name, counts, Style.COUNT, "Rows of the row's class, predicted as this one.")
        for name, counts in zip(classes, matrix.T, strict=True)
    ]
    rows = column_rows(classes, columns)
    return metric_rows(key, title, "Actual \\ predicted", rows)


def _heat_maps(matrix: Floats, classes: tuple[str, ...]) -> list[Chart]:
    x, y = Axis("Predicted class", labels=classes), Axis("Actual class", labels=classes)
    shares = ratio(matrix, matrix.sum(axis=1, keepdims=True))
    heats = {
        "counts": Heat("Rows", matrix, Style.COUNT),
        "shares": Heat("Share of the actual class", shares, Style.PERCENT),
    }
    explanation = "Right predictions lie on the diagonal."
    return [
        Chart(f"confusion_{name}", f"Confusion in {name}", x, y, heat=heat, help=explanation)
        for name, heat in heats.items()
    ]


def _f1_chart(matrix: Floats, classes: tuple[str, ...]) -> Chart:
    f1 = _f1(matrix)
    known = np.flatnonzero(~np.isnan(f1))
    x, y = Axis("Class", labels=classes), Axis("F1", Style.DECIMAL, (0, 1))
    points = Series("Model", known.astype(np.float64), f1[known], Mark.POINTS)
    return Chart("f1", "F1 by class", x, y, (points,), help="Where the model is strong or weak.")


def _roc(rankings: list[Ranking], classes: tuple[str, ...]) -> Chart:
    series = []
    for colour, (name, ranking) in enumerate(zip(classes, rankings, strict=True)):
        if ranking.both_classes:
            kept = ranking.thinned()
            x, y = (running[kept] / running[-1] for running in (ranking.others, ranking.events))
            place = colour / (len(classes) - 1) if isinstance(classes, OrderedClasses) else None
            series.append(Series(name, x, y, colour=colour, rank=place))
    ends = np.array([0.0, 1.0])
    return Chart(
        "roc",
        "One-against-rest ROC",
        Axis("Other classes flagged", Style.PERCENT, (0, 1)),
        Axis("This class flagged", Style.PERCENT, (0, 1)),
        (*series, Series("Baseline", ends, ends, colour=None)),
        help="How well each class's probability tells it from all the others.",
    )
