"""Monitoring's figures: their names, what they mean, and each one's value in a period."""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace

from scoredesk.core.target import Kind
from scoredesk.evaluation.calibration.figures import WEIGHT
from scoredesk.evaluation.monitoring.power import POWER, interval
from scoredesk.evaluation.monitoring.results import (
    Level,
    Measure,
    Monitored,
    Period,
    Training,
    VariableFigures,
)
from scoredesk.report.marked import Marked, Tone
from scoredesk.sdk import Figure, Metric, Style
from scoredesk.sdk.figures import Exact

TONES = {Level.WATCH: Tone.WARNING, Level.BREACH: Tone.ALARM}

_PSI = "Σ (share − training share) · ln(share / training share)"
ROWS = Figure("rows", "Rows", Style.COUNT, "The rows that the project's exclusions leave.")
UNSCORED = Figure("unscored", "No score", Style.COUNT, "The rows to which the card gives no score.")
KNOWN = Figure(
    "known",
    "With outcome",
    Style.PERCENT,
    "The share of the rows that have an outcome. The others count for stability only.",
)
APPROVAL = Figure(
    "approval_rate", "Approval rate", Style.PERCENT, "The share that the cut-off approves."
)
VARIABLE_PSI = Figure("psi", "PSI", Style.DECIMAL, f"{_PSI}, over the variable's bins.")
BLANK = Figure("blank", "Blank", Style.PERCENT, "The share of the rows that have no value.")
UNSEEN = Figure(
    "unseen",
    "Unseen",
    Style.PERCENT,
    "The share with a category that no training row had, or a number far outside their range.",
)
RATIO = Figure(
    "actual_to_expected",
    "Actual / expected",
    Style.PERCENT,
    "The actual figure as a share of the model's, among the rows with an outcome. 100% is right.",
)
POWERS = {
    "gini": Figure("gini", "Gini", Style.DECIMAL, "2 · AUC − 1, on known outcomes."),
    "ks": Figure(
        "ks",
        "KS",
        Style.POINTS,
        "The widest gap between the bads' and the goods' scores, times 100.",
    ),
    "r2": Figure("r2", "R²", Style.DECIMAL, "The share of the variance that the model explains."),
    "rmse": Figure("rmse", "RMSE", Style.AMOUNT, "The root of the mean squared error."),
    "accuracy": Figure(
        "accuracy", "Accuracy", Style.PERCENT, "The share of rows in their likeliest class."
    ),
}
_OUTCOMES = {
    Kind.BINARY: ("Bad rate", "Expected bad rate", Style.PERCENT, "the event's probability"),
    Kind.CONTINUOUS: ("Actual mean", "Expected mean", Style.AMOUNT, "the prediction"),
    Kind.MULTICLASS: (
        "Right",
        "Expected right",
        Style.PERCENT,
        "the likeliest class's probability",
    ),
}


def actual_and_expected(kind: Kind) -> tuple[Figure, Figure]:
    actual, expected, style, mean = _OUTCOMES[kind]
    among = "among the rows that have an outcome"
    return (
        Figure("actual", actual, style, f"What came true, {among}."),
        Figure("expected", expected, style, f"The mean of {mean}, {among}."),
    )


def scores_name(found: Monitored) -> str:
    return "Score" if found.kind is Kind.BINARY else "Prediction"


def shift_figure(found: Monitored) -> Figure:
    unit = "points" if found.kind is Kind.BINARY else "logit" if found.fractional else "prediction"
    whole = "score" if found.kind is Kind.BINARY else unit
    return Figure(
        "shift",
        f"Shift in {unit}",
        Style.AMOUNT,
        "Σ (share − training share) · what the bin adds. The variables' shifts add up to the "
        f"change in the mean {whole}.",
    )


def aligned(metric: Metric, places: int) -> Metric:
    """With the same decimals as its neighbours."""
    if metric.value is None:
        return metric
    return Exact(metric.key, metric.title, metric.value, help=metric.help, decimals=places)


def places_for(size: float | None) -> int:
    """The decimals that give a figure of this size four digits."""
    return min(max(3 - math.floor(math.log10(abs(size))), 0), 12) if size else 2


def shift_places(found: Monitored) -> int:
    if found.kind is Kind.BINARY:
        return 2
    return 4 if found.fractional else places_for(found.training.mean_score) + 1


@dataclass(frozen=True)
class Line:
    """A figure that is followed over the periods. `measure` and `variable` find its check."""

    figure: Figure
    value: Callable[[Period], float | None]
    training: float | None = None
    measure: Measure | None = None
    variable: str = ""
    of_outcomes: bool = False
    # The decimals of a figure that is in points, or in the unit of an amount.
    places: int | None = None

    def level(self, found: Monitored, period: Period) -> Level:
        check = self.measure and found.check(period, self.measure, self.variable)
        return check.level if check else Level.OK

    def metric(self, found: Monitored, period: Period | None) -> Metric:
        """None stands for the training sample."""
        metric = self.figure.of(self.training if period is None else self.value(period))
        if period is not None and metric.value is not None:
            level = self.level(found, period)
            doubtful = level is Level.CHANCE or (self.of_outcomes and not period.mature)
            if tone := TONES.get(level, Tone.DOUBT if doubtful else None):
                return Marked(**vars(metric), tone=tone)
        if self.places is None and (self.figure.style is not Style.AMOUNT or not self.training):
            return metric
        return aligned(metric, places_for(self.training) if self.places is None else self.places)


def stability_lines(found: Monitored) -> list[Line]:
    training, whole, name = found.training, found.whole, scores_name(found)
    mean = Figure("mean_score", f"Mean {name.lower()}", Style.AMOUNT, "The mean over all the rows.")
    psi = Figure("psi", f"{name} PSI", Style.DECIMAL, f"{_PSI}, over the training sample's bands.")
    lines = [Line(ROWS, lambda one: one.rows, training.rows)]
    if whole.weight != whole.rows:
        lines.append(Line(WEIGHT, lambda one: one.weight))
    if whole.unscored:
        lines.append(Line(UNSCORED, lambda one: one.unscored))
    if training.approval is not None:
        lines.append(Line(APPROVAL, lambda one: one.approval, training.approval, Measure.APPROVAL))
    if training.mean_score is not None:
        places = 1 if found.kind is Kind.BINARY else None
        lines.append(Line(mean, lambda one: one.mean_score, training.mean_score, places=places))
    return [*lines, Line(psi, lambda one: one.score.psi, None, Measure.SCORE_PSI)]


def outcome_lines(found: Monitored) -> list[Line]:
    """None until some row has an outcome."""
    if not found.whole.known:
        return []
    training, (actual, expected) = found.training, actual_and_expected(found.kind)

    def power(key: str) -> Line:
        def value(one: Period | Training) -> float | None:
            return one.power[key].value if key in one.power else None

        limited = Measure.POWER if key == POWER[found.kind] else None
        return Line(POWERS[key], value, value(training), limited)

    def ratio(one: Period | Training) -> float | None:
        return one.actual / one.expected if one.actual is not None and one.expected else None

    lines = [*map(power, training.power)]
    if found.kind is not Kind.MULTICLASS:  # where it is the accuracy
        lines.append(Line(actual, lambda one: one.actual, training.actual))
    if training.expected is not None:
        lines.append(Line(expected, lambda one: one.expected, training.expected))
        lines.append(Line(RATIO, ratio, ratio(training), Measure.CALIBRATION))
    known = Line(KNOWN, lambda one: one.known / one.rows)
    return [known, *(replace(line, of_outcomes=True) for line in lines)]


def bound_lines(key: str) -> list[Line]:
    """The two ends of a figure's 95% interval."""

    def end(at: int, name: str) -> Line:
        whole = POWERS[key]
        text = f"The {name} end of the 95% confidence interval of the {whole.title}."
        return Line(
            Figure(f"{key}_{name}", f"{whole.title} {name}", whole.style, text),
            lambda one: interval(key, one.power[key])[at] if key in one.power else None,
            of_outcomes=True,
        )

    return [end(0, "low"), end(1, "high")]


def variable_lines(found: Monitored, at: int) -> list[Line]:
    """The figures of the variable at one place on the card."""
    whole = found.whole.variables[at]

    def of(value: Callable[[VariableFigures], float | None]) -> Callable[[Period], float | None]:
        return lambda period: value(period.variables[at])

    name, odd = whole.name, Measure.BLANK_OR_UNSEEN
    lines = [Line(VARIABLE_PSI, of(lambda one: one.shift.psi), None, Measure.VARIABLE_PSI, name)]
    if whole.moved:
        shift = of(lambda one: one.points_shift)
        lines.append(Line(shift_figure(found), shift, variable=name, places=shift_places(found)))
    # The limit is on the two together, and shows on whichever rose more.
    mostly_blank = whole.blank - whole.training_blank >= whole.unseen
    on_blank, on_unseen = (odd, None) if mostly_blank else (None, odd)
    return [
        *lines,
        Line(BLANK, of(lambda one: one.blank), whole.training_blank, on_blank, name),
        Line(UNSEEN, of(lambda one: one.unseen), None, on_unseen, name),
    ]
