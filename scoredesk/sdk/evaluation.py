"""What an evaluator is given, and what it returns."""

from collections.abc import Callable
from dataclasses import dataclass, field
from numbers import Integral

from scoredesk.core.arrays import Floats
from scoredesk.core.errors import ScoreDeskError
from scoredesk.core.outcome import Outcome
from scoredesk.sdk.charts import Chart
from scoredesk.sdk.figures import Metric
from scoredesk.sdk.tables import Table


@dataclass(frozen=True, eq=False)
class Predictions:
    """At least one row, checked by the host: nothing is blank, and every weight is positive.

    `predicted` is a score for a binary target (riskier when higher, unless `higher_is_safer`),
    a value for a continuous one, and for several classes either positions in `actual.classes`
    or probabilities of shape (rows, classes). `predictors` counts the model's terms where that
    is known. `training` holds the rows that the model learnt from, where those are known.
    """

    actual: Outcome
    predicted: Floats
    higher_is_safer: bool = False
    predictors: int | None = None
    training: Outcome | None = None

    def __post_init__(self) -> None:
        count = self.predictors
        if count is not None and not (isinstance(count, Integral) and count >= 0):
            raise ScoreDeskError(f"The predictors are a whole number of 0 or more, not {count!r}.")

    @property
    def known(self) -> Outcome:
        """The rows from which a baseline may learn."""
        return self.training or self.actual


@dataclass(frozen=True)
class Rating:
    """How a customary `scale` reads the metric with this key. `bands` words all of its steps."""

    scale: str
    metric: str
    reading: str
    bands: str = ""


@dataclass(frozen=True, eq=False)
class Threshold:
    """The threshold at which an evaluation stands, and the figures that depend on it.

    `scale` names what it is compared with; models on one scale share one threshold. `rule` says
    in words which rows are flagged, and `best` holds thresholds worth jumping to, by title.
    `move` gives the evaluation at another threshold, and is quick enough for a drag. `usual` is
    the scale's customary threshold if it has one, as a probability has 0.5.
    """

    value: float
    scale: str
    rule: str
    matrix: Table
    metrics: tuple[Metric, ...]
    best: dict[str, float]
    move: Callable[[float], "Evaluation"]
    usual: float | None = None


@dataclass(frozen=True, eq=False)
class Evaluation:
    """One set of predictions, judged.

    `metrics` and `tables` are complete: they include the threshold's. `headline` holds the keys
    of the few metrics to show first, the chief one leading, and
    `baselines` the same metrics for trivial predictions.
    """

    metrics: tuple[Metric, ...]
    charts: tuple[Chart, ...] = ()
    tables: tuple[Table, ...] = ()
    headline: tuple[str, ...] = ()
    baselines: dict[str, tuple[Metric, ...]] = field(default_factory=dict)
    ratings: tuple[Rating, ...] = ()
    notices: tuple[str, ...] = ()
    threshold: Threshold | None = None

    def metric(self, key: str) -> Metric:
        return {metric.key: metric for metric in self.metrics}[key]

    def at(self, threshold: float) -> "Evaluation":
        """At another threshold; the same where there is none."""
        return self if self.threshold is None else self.threshold.move(threshold)
