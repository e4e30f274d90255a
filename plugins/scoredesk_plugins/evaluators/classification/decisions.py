"""The confusion matrix at a threshold, the metrics that follow, and the best thresholds."""

from dataclasses import dataclass
from typing import NamedTuple

from scoredesk.sdk import Figure, Floats, Metric, Style, Table, kernel, ratio
from scoredesk_plugins.evaluators.ranking import Ranking

ACCURACY = Figure("accuracy", "Accuracy", Style.PERCENT, "The share of rows classed rightly.")
PRECISION = Figure("precision", "Precision", Style.PERCENT, "Of the rows flagged, the events.")
RECALL = Figure("recall", "Recall", Style.PERCENT, "Of the events, those flagged.")
SPECIFICITY = Figure(
    "specificity", "Specificity", Style.PERCENT, "Of the non-events, those not flagged."
)
F1 = Figure("f1", "F1", help="The harmonic mean of precision and recall: 2TP / (2TP + FP + FN).")
F_BETA = Figure(
    "f_beta", "F-beta", help="(1 + β²)PR / (β²P + R). A beta over 1 favours recall over precision."
)
FLAGGED = Figure("flagged", "Flagged", Style.PERCENT, "The share of rows predicted to be events.")
PROFIT = Figure("profit", "Profit", Style.AMOUNT, "Each cell of the matrix times its value.")

_CELLS = (
    Figure("tp", "True positives", Style.COUNT, "True positives: events that are flagged."),
    Figure("fn", "False negatives", Style.COUNT, "False negatives: events that are missed."),
    Figure("fp", "False positives", Style.COUNT, "False positives: non-events that are flagged."),
    Figure("tn", "True negatives", Style.COUNT, "True negatives: non-events that are passed."),
)


class Cells(NamedTuple):
    """A number for each cell of the confusion matrix."""

    tp: float
    fn: float
    fp: float
    tn: float


@dataclass(frozen=True, eq=False)
class Decisions:
    """What flagging a ranking up to any position comes to. `values` is each cell's profit."""

    ranking: Ranking
    beta: float
    values: Cells

    def cells(self, position: int) -> Cells:
        events, others = self.ranking.events, self.ranking.others
        tp, fp = float(events[position]), float(others[position])
        return Cells(tp, float(events[-1]) - tp, fp, float(others[-1]) - fp)

    def profit(self, tp: Floats | float, fp: Floats | float) -> Floats | float:
        value, fn, tn = self.values, self.ranking.events[-1] - tp, self.ranking.others[-1] - fp
        return value.tp * tp + value.fn * fn + value.fp * fp + value.tn * tn  # type: ignore[no-any-return]

    def matrix(self, position: int) -> Table:
        return _matrix("confusion", "Confusion matrix", self.cells(position))

    def row_matrices(self, position: int) -> tuple[Table, ...]:
        """With weights, the matrix once more, counting each row as one."""
        rows = self.ranking.weighted
        if rows is None:
            return ()
        (tp, fp), (events, others) = map(rows.flagged, (position, len(self.ranking.keys)))
        cells = Cells(tp, events - tp, fp, others - fp)
        return (_matrix("confusion_rows", "Confusion in rows", cells),)

    def metrics(self, position: int) -> tuple[Metric, ...]:
        tp, fn, fp, tn = self.cells(position)
        total, square = tp + fn + fp + tn, self.beta**2
        nothing = "There is no event, and no row is flagged."
        return (
            ACCURACY.of((tp + tn) / total),
            PRECISION.of(ratio(tp, tp + fp), "No row is flagged."),
            RECALL.of(ratio(tp, tp + fn), "There is no event."),
            SPECIFICITY.of(ratio(tn, tn + fp), "There is no non-event."),
            F1.of(ratio(2 * tp, 2 * tp + fp + fn), nothing),
            F_BETA.of(ratio((1 + square) * tp, (1 + square) * tp + square * fn + fp), nothing),
            FLAGGED.of((tp + fp) / total),
            PROFIT.of(self.profit(tp, fp)),
        )

    def best(self) -> tuple[int, int, int]:
        """The positions of the best KS, F-beta and profit; of equals, the one that flags fewest."""
        value = self.values
        gains = value.tp - value.fn, value.fp - value.tn
        return _best(self.ranking.events, self.ranking.others, self.beta**2, *gains)


def _matrix(key: str, title: str, cells: Cells) -> Table:
    tp, fn, fp, tn = (figure.of(count) for figure, count in zip(_CELLS, cells, strict=True))
    rows = (("Event", tp, fn), ("Non-event", fp, tn))
    return Table(key, title, ("Actual", "Flagged", "Passed"), rows)


@kernel
def _best(
    events: Floats, others: Floats, square: float, per_tp: float, per_fp: float
) -> tuple[int, int, int]:
    per_event, per_other = 1 / events[-1], 1 / others[-1]
    # Rounding, which varies with the scale of the weights, must not break a tie.
    margin = 1e-12
    profit_margin = margin * (abs(per_tp) * events[-1] + abs(per_fp) * others[-1])
    top_gap = top_f = top_profit = 0.0
    at_gap = at_f = at_profit = 0
    for at in range(1, len(events)):
        tp, fp = events[at], others[at]
        gap = abs(tp * per_event - fp * per_other)
        f = tp / (tp + fp + square * events[-1])
        profit = tp * per_tp + fp * per_fp
        if gap > top_gap + margin:
            top_gap, at_gap = gap, at
        if f > top_f * (1 + margin):
            top_f, at_f = f, at
        if profit > top_profit + profit_margin:
            top_profit, at_profit = profit, at
    return at_gap, at_f, at_profit
