"""A fitted model. It keeps its own bins, so it scores without the data or any plugin."""

from dataclasses import dataclass, field
from enum import StrEnum

import numpy as np
import pandas as pd

from scoredesk.core.arrays import Floats, Ints
from scoredesk.core.bin_stats import BinStats, Matrix
from scoredesk.core.bins import Bins
from scoredesk.core.errors import ScoreDeskError, listed
from scoredesk.core.fixed_points import FixedPoints
from scoredesk.core.model_settings import FitMethod, Selection
from scoredesk.core.outcome import WeightKind
from scoredesk.core.samples import Split
from scoredesk.core.target import Kind, Target
from scoredesk.core.values import as_values
from scoredesk.project.baseline import Baseline
from scoredesk.project.derived import Formulas
from scoredesk.project.inheritance import INHERITED_NAME, Inheritance, Written
from scoredesk.project.recalibration import Recalibration
from scoredesk.project.span import Span
from scoredesk.sdk.figures import Metric

METHOD_NAMES = {
    Kind.BINARY: "Logistic regression on WoE",
    Kind.MULTICLASS: "Multinomial logistic regression on bin indicators",
    Kind.CONTINUOUS: "Least squares on bin means",
}
JOINT_NAME = "Joint fit of bins and points"

# WoE falls as the risk rises, while a bin's mean rises with the target.
RIGHT_SIGN = {Kind.BINARY: -1, Kind.CONTINUOUS: 1}


class Status(StrEnum):
    SELECTED = "selected"
    FORCED = "forced in"
    EXCLUDED = "forced out"
    NOT_BINNED = "not binned"
    CONSTANT = "constant"
    WEAK = "weak"
    NOISE = "could be noise"
    MISSING = "mostly missing"
    LACKING = "rejects lack it"
    UNSTABLE = "unstable"
    CORRELATED = "correlated"
    COLLINEAR = "collinear"
    LEAK = "leak"
    SEPARATES = "separation"
    WRONG_SIGN = "wrong sign"
    INSIGNIFICANT = "not significant"
    NO_ROOM = "over the limit"


@dataclass(frozen=True)
class SelectionResult:
    """A predictor's screening figures, and why it is in the model or out of it.

    `bins` are those that it was judged on, and `used` is their `BinStats.used`. `leak` says why
    it may leak the target, if it may.
    """

    name: str
    status: Status
    reason: str = ""
    bins: Bins | None = None
    strength: float | None = None
    missing: float | None = None
    psi: float | None = None
    leak: str = ""
    used: tuple[float, ...] | None = None

    @property
    def kept(self) -> bool:
        return self.status in (Status.SELECTED, Status.FORCED)


@dataclass(frozen=True)
class Step:
    """One move of the stepwise selection."""

    name: str
    entered: bool
    p_value: float
    wrong_sign: bool = False


@dataclass(frozen=True)
class Estimate:
    """A coefficient. A multinomial model's have no standard error or p-value."""

    value: float
    error: float | None = None
    p_value: float | None = None

    @property
    def wald(self) -> float | None:
        """The Wald chi-square, of one degree of freedom."""
        return (self.value / self.error) ** 2 if self.error else None

    def moved_to(self, value: float) -> "Estimate":
        """Its error grows with it, or rows that add no evidence would seem to sharpen it."""
        stretch = abs(value / self.value) if self.value else 1.0
        return Estimate(value, self.error and self.error * stretch, self.p_value)


@dataclass(frozen=True)
class Term:
    """A variable in the model, with its training totals.

    `estimate` multiplies each bin's `encoding`: its WoE, or its mean. With several classes there
    is no one coefficient, and `class_effects` holds a line of bin effects for each class.
    A joint card has no coefficients either, and `bin_effects` holds each bin's log-odds.
    `span` is where its training numbers lay. The bins in `fixed` have the effects given there.
    An inherited card's points are `written`, and its totals are zero until it is given data.
    """

    name: str
    bins: Bins
    tally: BinStats
    encoding: tuple[float, ...] = ()
    estimate: Estimate | None = None
    class_effects: Matrix = ()
    vif: float | None = None
    span: Span | None = None
    bin_effects: tuple[float, ...] = ()
    fixed: tuple[FixedPoints, ...] = ()
    written: Written | None = None

    def __post_init__(self) -> None:
        lines = self.class_effects if self.estimate is None else (self.encoding,)
        lines = (self.encoding, self.bin_effects) if self.bin_effects else lines
        if not lines or {len(line) for line in (*lines, self.tally.sums[0])} != {self.bins.size}:
            raise ScoreDeskError(f"The model's figures for {self.name!r} do not match its bins.")
        if self.written and len(self.written.points) != self.bins.size:
            raise ScoreDeskError(f"The points of {self.name!r} do not match its bins.")
        if not all(0 <= one.bin < self.bins.size for one in self.fixed):
            raise ScoreDeskError(f"The fixed points of {self.name!r} do not match its bins.")

    @property
    def effects(self) -> Floats:
        """What each bin adds to the log-odds or the prediction: a line for each intercept."""
        if self.bin_effects:
            return np.array([self.bin_effects])
        if self.estimate is None:
            return np.array(self.class_effects)
        effects = np.array([self.encoding], dtype=np.float64) * self.estimate.value
        effects[0, [one.bin for one in self.fixed]] = [one.value for one in self.fixed]
        return effects

    @property
    def wrong_sign(self) -> bool:
        return self.estimate is not None and self.estimate.value * RIGHT_SIGN[self.tally.kind] < 0

    def assign(self, frame: pd.DataFrame) -> Ints:
        """Each row's bin."""
        return self.bins.assign(as_values(frame[self.name], numeric=self.bins.numeric, words=True))


@dataclass(frozen=True)
class FitInputs:
    """What a model was fitted under, apart from the bins."""

    fingerprint: str
    target: Target | None
    weight: str | None
    date: str | None
    split: Split
    selection: Selection
    exclusions: tuple[str, ...] = ()
    weight_kind: WeightKind = WeightKind.SAMPLING
    group: str | None = None
    # The digest of the reject inference, if there was one.
    inference: str = ""
    # The digest of the formulas and special codes behind the exclusions and a derived target.
    row_meaning: str = ""


@dataclass(frozen=True)
class Model:
    """For a binary target, the log-odds of the event are the intercept plus each term's effect.

    There is one intercept, or one for each of `classes`. `rows` and `mean` (the event rate or the
    target's mean) describe the training sample. `deviance` is -2 ln L, or the squared error, and
    `null_deviance` the same without any variable. `selection_results` covers every predictor,
    strongest first, and `psi_between` names the rows that their PSI compares. `correlation` is
    between the terms. `notices` are what a validator must be told, such as separation or leakage.
    Without `balanced_rounding`, each bin's points are rounded alone, as in format version 1.
    With `sandwich`, the standard errors allow for unequal weights or for groups.
    """

    kind: Kind
    fit_inputs: FitInputs
    intercepts: tuple[Estimate, ...]
    terms: tuple[Term, ...]
    rows: int
    mean: float
    deviance: float
    null_deviance: float
    classes: tuple[str, ...] = ()
    selection_results: tuple[SelectionResult, ...] = ()
    steps: tuple[Step, ...] = ()
    psi_between: str = ""
    correlation: Matrix = ()
    notices: tuple[str, ...] = ()
    balanced_rounding: bool = True
    sandwich: bool = False
    # For monitoring without the data. It follows from the rest, and is counted on saving.
    baseline: Baseline | None = field(default=None, compare=False, repr=False, kw_only=True)
    # How the derived terms are computed from raw columns.
    formulas: Formulas = field(default_factory=Formulas)
    # Whether an amount is a share: the effects then add up to its logit, not to the amount.
    fractional: bool = False
    # With points fixed by hand, the training Gini without them and with them.
    fixing_gini: tuple[float, float] | None = None
    # Of a card that was imported. Its `fit_inputs` are only what it was last counted under.
    inherited: Inheritance | None = None
    # Earliest first. They change the card's probabilities, and leave the fit's own figures alone.
    recalibrations: tuple[Recalibration, ...] = ()

    def __post_init__(self) -> None:
        outputs = len(self.classes) if self.kind is Kind.MULTICLASS else 1
        if {len(self.intercepts), *(len(term.class_effects) or 1 for term in self.terms)} != {
            outputs
        }:
            raise ScoreDeskError("The model's coefficients do not match its classes.")

    @property
    def names(self) -> list[str]:
        return [term.name for term in self.terms]

    @property
    def joint(self) -> bool:
        return self.fit_inputs.selection.method is FitMethod.JOINT and not self.inherited

    @property
    def by_bin(self) -> bool:
        """Whether each bin has an effect of its own, so that no variable has a coefficient."""
        return self.kind is Kind.MULTICLASS or self.joint or self.inherited is not None

    @property
    def counted(self) -> bool:
        """False for an inherited card that has been given no data."""
        return self.rows > 0

    @property
    def title(self) -> str:
        if self.inherited:
            return INHERITED_NAME
        if self.fractional:
            return "Fractional logit on bin means"
        return JOINT_NAME if self.joint else METHOD_NAMES[self.kind]

    @property
    def short_name(self) -> str:
        if self.kind is Kind.MULTICLASS:
            return "Multinomial"
        if self.kind is Kind.CONTINUOUS:
            return "Fractional logit" if self.fractional else "Least squares"
        if self.inherited:
            return "Inherited card"
        return "Joint card" if self.joint else "WoE card"

    @property
    def raw_names(self) -> list[str]:
        """The columns that rows need to be scored."""
        return self.formulas.raw_names(self.names)

    @property
    def explained(self) -> float:
        """R² on the training rows; McFadden's for classes."""
        return 1 - self.deviance / self.null_deviance


def check_columns(needed: list[str], present: list[str]) -> None:
    """Refuse rows that lack one of a model's columns, or have it twice."""
    if absent := [name for name in needed if name not in present]:
        raise ScoreDeskError(f"The model needs {listed(absent)}, which the data does not have.")
    if repeated := [name for name in needed if present.count(name) > 1]:
        raise ScoreDeskError(f"The data has more than one column named {listed(repeated)}.")


def write_p_value(p_value: float | None) -> str:
    return "–" if p_value is None else "<0.0001" if p_value < 1e-4 else f"{p_value:.4f}"


@dataclass(frozen=True)
class PValue(Metric):
    @property
    def text(self) -> str:
        return write_p_value(self.value)
