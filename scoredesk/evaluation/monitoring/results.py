"""What monitoring finds."""

from dataclasses import dataclass, field
from enum import IntEnum, StrEnum

from scoredesk.core.stability import Shift
from scoredesk.core.target import Kind
from scoredesk.evaluation.monitoring.outturn import Outturn
from scoredesk.project.baseline import HeldOut, Measured
from scoredesk.project.monitoring import Monitoring, PeriodBy

ALL_PERIODS, NO_DATE = "All periods", "No date"


class Level(IntEnum):
    """A figure past its limit raises no alarm if it could be `CHANCE`, or rests on `IMMATURE`
    outcomes.
    """

    OK = 0
    CHANCE = 1
    IMMATURE = 2
    WATCH = 3
    BREACH = 4

    @property
    def alarms(self) -> bool:
        return self >= Level.WATCH


class Measure(StrEnum):
    """What is limited. Each names a field of `Limits`."""

    SCORE_PSI = "score_psi"
    APPROVAL = "approval"
    POWER = "power"
    CALIBRATION = "calibration"
    VARIABLE_PSI = "variable_psi"
    BLANK_OR_UNSEEN = "blank_or_unseen"


OF_OUTCOMES = (Measure.POWER, Measure.CALIBRATION)


@dataclass(frozen=True)
class Check:
    """`value` is the period's figure, and `reference` the training or expected one. `size` is
    what the limit is held against, and `p_value` the chance of such a difference without a change.
    """

    period: str
    measure: Measure
    variable: str
    value: float
    reference: float
    size: float
    p_value: float
    level: Level = Level.OK


@dataclass(frozen=True, eq=False)
class VariableFigures:
    """`points` are each bin's, and `moved` is each bin's part of the change in the mean score."""

    shift: Shift
    points: tuple[float, ...]
    moved: tuple[float, ...]
    blank: float
    unseen: float
    training_blank: float
    outturn: Outturn | None

    @property
    def name(self) -> str:
        return self.shift.name

    @property
    def points_shift(self) -> float | None:
        return sum(self.moved) if self.moved else None


@dataclass(frozen=True, eq=False)
class Period:
    """`known` rows have an outcome, and `judged` are those behind the figures that need one.

    An inherited card may leave some `unscored`. With groups, rows are `alike` times less evidence.
    """

    label: str
    rows: int
    weight: float
    known: int
    judged: int
    mature: bool
    unscored: int
    alike: float
    mean_score: float | None
    approval: float | None
    score: Shift
    variables: tuple[VariableFigures, ...]
    power: dict[str, Measured]
    # Where the judged rows lack the riskiest scores, the earlier Gini without those.
    like_gini: Measured | None
    actual: float | None
    by_band: Outturn | None
    by_grade: Outturn | None
    grades: Shift | None

    @property
    def expected(self) -> float | None:
        return None if self.by_band is None else float(self.by_band.whole.expected[0])


@dataclass(frozen=True, eq=False)
class Training:
    """Power is held against that of any `held_out` rows, since training rows flatter a model.

    `usual_ratio` is the actual over the expected, where inferred rejects keep that from being 1.
    """

    rows: int
    alike: float
    mean_score: float | None
    approval: float | None
    power: dict[str, Measured]
    actual: float
    expected: float | None
    held_out: HeldOut | None = None
    usual_ratio: float = 1.0


@dataclass(frozen=True, eq=False)
class Monitored:
    """`whole` is all the periods together, or the only one. Its outcomes are those of the mature
    periods, if any are. `unseen` has examples of such values, by variable.
    """

    model: str
    kind: Kind
    sources: tuple[str, ...]
    by: PeriodBy
    settings: Monitoring
    training: Training
    periods: tuple[Period, ...]
    whole: Period
    unseen: dict[str, list[str]]
    notes: tuple[str, ...]
    # Whether the variables' shifts are in an amount's logit.
    fractional: bool = False
    # The place in `sources` of the last one whose outcomes count in `whole`.
    last_judged: int | None = None
    checks: dict[tuple[str, Measure, str], Check] = field(default_factory=dict)

    @property
    def columns(self) -> tuple[Period, ...]:
        """The periods and, if there are several, the whole."""
        return self.periods if len(self.periods) == 1 else (*self.periods, self.whole)

    @property
    def level(self) -> Level:
        return max((one.level for one in self.alarms), default=Level.OK)

    @property
    def latest_level(self) -> Level:
        """Of the last period's stability, and of the outcomes of the last that is mature."""
        dated = [one for one in self.periods if one.label != NO_DATE] or self.periods
        mature = next((one.label for one in reversed(dated) if one.mature), None)
        latest = (
            one.level
            for one in self.checks.values()
            if one.period == (mature if one.measure in OF_OUTCOMES else dated[-1].label)
        )
        return max((level for level in latest if level.alarms), default=Level.OK)

    @property
    def alarms(self) -> list[Check]:
        """The worst first, and of those the latest. The whole has only what no period has."""
        raised = [one for one in self.checks.values() if one.level.alarms]
        places = {one.label: at for at, one in enumerate(self.periods)}
        of_periods = [one for one in raised if one.period in places]
        told = {(one.measure, one.variable, one.level) for one in of_periods}
        told |= {(measure, name, Level.WATCH) for measure, name, _ in told}
        kept = of_periods + [
            one
            for one in raised
            if one.period not in places and (one.measure, one.variable, one.level) not in told
        ]
        return sorted(kept, key=lambda one: (-one.level, -places.get(one.period, -1)))

    def check(self, period: Period, measure: Measure, variable: str = "") -> Check | None:
        return self.checks.get((period.label, measure, variable))

    def level_of(self, period: Period) -> Level:
        own = (one.level for one in self.checks.values() if one.period == period.label)
        return max((level for level in own if level.alarms), default=Level.OK)
