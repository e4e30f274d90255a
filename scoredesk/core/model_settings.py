"""The analyst's choices for selecting variables, scaling points and approving applicants."""

import math
import re
from dataclasses import dataclass, replace
from numbers import Integral, Real

from scoredesk.core.decimals import read_number
from scoredesk.core.errors import ScoreDeskError
from scoredesk.core.named import Named
from scoredesk.core.target import Kind

MOST_DECIMALS = 6
# Other tools write points to the last bit. These keep a score within 1e-9 of theirs.
MOST_WRITTEN_DECIMALS = 11
MOST_FOLDS = 100

# An IV of 0.005, and the same effect in the other two measures. The customary 0.02 is a guard
# against noise, which `max_chance` is; on large data it would drop variables that add to a card.
_MIN_STRENGTH = {Kind.BINARY: 0.005, Kind.MULTICLASS: 0.0006, Kind.CONTINUOUS: 0.00125}


def _check(what: str, value: float | None, low: float = -math.inf, high: float = math.inf) -> None:
    if value is None or (isinstance(value, Real) and math.isfinite(value) and low <= value <= high):
        return
    limits = f" from {low:g} to {high:g}" if high < math.inf else f" of {low:g} or more"
    wanted = f"a number{limits}" if low > -math.inf else "a finite number"
    raise ScoreDeskError(f"The {what} must be {wanted}, not {value!r}.")


def _check_range(ends: tuple[float, float]) -> None:
    if not (isinstance(ends, tuple) and len(ends) == 2):
        raise ScoreDeskError(f"A score range is two numbers, such as 300 and 850, not {ends!r}.")
    _check("lowest score", ends[0], -1e5, 1e5)
    _check("highest score", ends[1], ends[0] + 1, 1e6)


def read_range(text: str) -> tuple[float, float]:
    """The ends in `300-850`, `300 to 850` or `-100..100`."""
    ends = re.fullmatch(r"\s*(-?[\d.]*\d)\s*(?:-|–|to|\.\.|,|\s)\s*(-?[\d.]*\d)\s*", text)
    if ends is None:
        raise ScoreDeskError(f"Write a score range as 300-850, not {text!r}.")
    return read_number(ends[1]), read_number(ends[2])


class Link(Named, noun="link"):
    """How an amount is predicted. `AUTO` takes the logit for a share, such as a loss rate."""

    AUTO = "auto"
    LINEAR = "linear"
    LOGIT = "logit"


class FitMethod(Named, noun="method"):
    """A regression with one coefficient for each variable, or bins and points found together."""

    WOE = "woe"
    JOINT = "joint"


@dataclass(frozen=True)
class Selection:
    """Which variables may enter the model. Those in `forced` pass every limit.

    `min_strength` is IV, mutual information or R², by the kind of target; None is that kind's
    default. Without `max_psi`, drift is only flagged. `max_chance` is the most probability that
    noise would give bins as strong. A variable enters at a p-value up to `entry` and stays up to
    `stay`; None is the default for the sample's size, which `p_values` gives.
    """

    min_strength: float | None = None
    max_missing: float = 0.95
    max_psi: float | None = None
    max_correlation: float = 0.8
    entry: float | None = None
    stay: float | None = None
    # Far more than a card holds. Of thousands of candidates, hundreds would pass by chance.
    max_variables: int | None = 50
    allow_separation: bool = False
    forced: tuple[str, ...] = ()
    max_chance: float = 0.05
    method: FitMethod = FitMethod.WOE
    link: Link = Link.AUTO

    def __post_init__(self) -> None:
        _check("min strength", self.min_strength, 0)
        _check("max share of blanks", self.max_missing, 0, 1)
        _check("max PSI", self.max_psi, 0)
        _check("max chance", self.max_chance, 0, 1)
        _check("max correlation", self.max_correlation, 0, 1)
        _check("p-value to enter", self.entry, 0, 1)
        _check("p-value to stay", self.stay, 0, 1)
        most = self.max_variables
        if most is not None and not (isinstance(most, Integral) and most >= 1):
            raise ScoreDeskError(
                f"Max variables must be a whole number of 1 or more, not {most!r}."
            )
        object.__setattr__(self, "forced", tuple(sorted(set(self.forced))))
        object.__setattr__(self, "method", FitMethod(self.method))
        object.__setattr__(self, "link", Link(self.link))

    def least_strength(self, kind: Kind) -> float:
        return _MIN_STRENGTH[kind] if self.min_strength is None else self.min_strength

    def p_values(self, kind: Kind, evidence: float) -> tuple[float, float]:
        """Those to enter and to stay. `evidence` turns a strength into a chi-square.

        The default is 0.05, or up to 0.3 where the rows are so few that a variable could add the
        default least strength and not reach that.
        """
        z = math.sqrt(_MIN_STRENGTH[kind] * evidence)
        usual = round(min(max(math.erfc(z / math.sqrt(2)), 0.05), 0.3), 2)
        # An entry that the analyst has loosened must not be undone by the default to stay.
        stay = max(usual, self.entry or 0) if self.stay is None else self.stay
        return min(usual if self.entry is None else self.entry, stay), stay


@dataclass(frozen=True)
class Scaling:
    """`base_points` at `base_odds` good to one bad, and `pdo` more points to double the odds.

    `population_rate` is the true event rate, where the sample's own was raised by sampling.
    With `higher_is_riskier`, it is `pdo` fewer points that double them. With a `score_range`, each
    fit finds the base points and the PDO at which the card's scores span it.

    The scale of an inherited card only describes points that are `as_written`. Unless it
    `gives_odds`, nobody has said what they stand for, and a score has no probability.
    """

    base_points: float = 600.0
    base_odds: float = 50.0
    pdo: float = 20.0
    decimals: int = 0
    population_rate: float | None = None
    higher_is_riskier: bool = False
    score_range: tuple[float, float] | None = None
    as_written: bool = False
    gives_odds: bool = True

    def __post_init__(self) -> None:
        _check("base points", self.base_points, -1e6, 1e6)
        _check("base odds", self.base_odds, 1e-6, 1e6)
        _check("points to double the odds", self.pdo, 1e-3, 1e6)
        _check("population's event rate", self.population_rate, 1e-6, 1 - 1e-6)
        most = MOST_WRITTEN_DECIMALS if self.as_written else MOST_DECIMALS
        if not (isinstance(self.decimals, Integral) and 0 <= self.decimals <= most):
            raise ScoreDeskError(f"Points have from 0 to {most} decimals, not {self.decimals!r}.")
        if not isinstance(self.higher_is_riskier, bool):
            raise ScoreDeskError("Whether higher is riskier must be True or False.")
        if self.score_range is not None:
            _check_range(self.score_range)

    @property
    def sign(self) -> int:
        """What turns a score into one in which higher is safer."""
        return -1 if self.higher_is_riskier else 1

    @property
    def factor(self) -> float:
        return self.sign * self.pdo / math.log(2)

    @property
    def direction(self) -> str:
        return "higher is riskier" if self.higher_is_riskier else "higher is safer"

    @property
    def as_asked(self) -> "Scaling":
        """Equal for the same choices, though a range gives each fit its own base and PDO."""
        return self if self.score_range is None else replace(self, base_points=0.0, pdo=1.0)

    def approving(self, cutoff: str) -> str:
        """Reads after "scores of"."""
        return f"{cutoff} or {'less' if self.higher_is_riskier else 'more'}"

    @property
    def offset(self) -> float:
        """The score at even odds: score = offset + factor * ln(odds of good to bad)."""
        return self.base_points - self.factor * math.log(self.base_odds)


@dataclass(frozen=True)
class Policy:
    """Approve scores as safe as `cutoff`; an approved good earns `gain`, a bad costs `loss`."""

    cutoff: float | None = None
    gain: float = 1.0
    loss: float = 5.0

    def __post_init__(self) -> None:
        _check("cut-off", self.cutoff)
        _check("gain on a good", self.gain, 0)
        _check("loss on a bad", self.loss, 0)


@dataclass(frozen=True)
class Incumbent:
    """A column that holds an outside model's predictions, such as a bureau score or a grade."""

    column: str
    higher_is_safer: bool = False


@dataclass(frozen=True)
class Contest:
    """How the models are set against one another and against `incumbents`.

    With no `folds` there is no cross-validation. `approval` is the share of applicants that a
    swap set approves; None takes it from the champion's cut-off.
    """

    incumbents: tuple[Incumbent, ...] = ()
    folds: int | None = 5
    approval: float | None = None

    def __post_init__(self) -> None:
        _check("approval rate", self.approval, 0.001, 0.999)
        folds = self.folds
        if folds is not None and not (isinstance(folds, Integral) and 2 <= folds <= MOST_FOLDS):
            raise ScoreDeskError(
                f"The number of folds must be from 2 to {MOST_FOLDS}, not {folds!r}."
            )

    @property
    def columns(self) -> list[str]:
        return [one.column for one in self.incumbents]
