"""The record of a recalibration, which is all that a card needs to score without its data."""

from dataclasses import dataclass, replace

from scoredesk.core.errors import ScoreDeskError
from scoredesk.core.model_settings import Scaling
from scoredesk.core.named import Named
from scoredesk.core.samples import Sample


class Adjust(Named, noun="method"):
    """What is found again: the level of the log-odds, or their slope too; or a stated rate."""

    INTERCEPT = "intercept"
    SLOPE = "slope"
    RATE = "rate"


@dataclass(frozen=True)
class Band:
    """The rows' figures in a grade or a band. Those that need an outcome are None without one."""

    name: str = ""
    rows: int = 0
    share: float = 0.0
    before: float | None = None
    after: float | None = None
    observed: float | None = None
    p_before: float | None = None
    p_after: float | None = None


@dataclass(frozen=True)
class Fit:
    """How well one card's probabilities suit the rows."""

    mean_pd: float
    gini: float | None = None
    brier: float | None = None
    log_loss: float | None = None
    hosmer_lemeshow_p: float | None = None


@dataclass(frozen=True)
class Recalibration:
    """The scores of the card as printed on the scale `stated` prove to lie on the scale `found`.

    `source` names the rows, and `sample` is the project's own sample that they were, if they were
    one. `rate` is the long-run rate. `errors` are the standard errors of the intercept and of any
    slope. A card that had no probabilities has no figures `before`.
    """

    adjust: Adjust
    stated: Scaling
    found: Scaling
    original: str
    source: str
    time: str
    sample: Sample | None = None
    rate: float | None = None
    points_moved: bool = False
    whole: Band = Band()
    bands: tuple[Band, ...] = ()
    graded: bool = False
    before: Fit | None = None
    after: Fit | None = None
    errors: tuple[float, ...] = ()
    notes: tuple[str, ...] = ()

    def __post_init__(self) -> None:
        if self.stated.sign != self.found.sign:
            raise ScoreDeskError("The record of a recalibration is damaged.")

    @property
    def kept_scale(self) -> Scaling:
        """That of a card whose points moved. A score range would only move them back."""
        return replace(self.stated, score_range=None)

    @property
    def slope(self) -> float:
        """The new log-odds of the event are `intercept` plus this times the old."""
        return self.stated.pdo / self.found.pdo

    @property
    def intercept(self) -> float:
        return (self.found.offset - self.stated.offset) / self.found.factor

    @property
    def in_short(self) -> str:
        """For the change log."""
        if self.before is None:
            return f"{self}, which gives {self.original} its first probabilities"
        moved = "the points moved" if self.points_moved else "the points stayed"
        return f"{self}: {self.formula}; {moved}"

    @property
    def formula(self) -> str:
        times = f"{self.slope:.4f} × " if self.adjust is Adjust.SLOPE else ""
        return f"log-odds {self.intercept:z.4f} + {times}those of {self.original}"

    def __str__(self) -> str:
        rows = f"{self.whole.rows:,} rows of {self.source}"
        if self.adjust is Adjust.RATE:
            return f"recalibrated to a long-run rate of {100 * (self.rate or 0):.6g}% on {rows}"
        what = "intercept and slope" if self.adjust is Adjust.SLOPE else "intercept"
        return f"recalibrated by its {what} on {rows}"
