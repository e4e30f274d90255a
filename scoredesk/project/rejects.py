"""What a project keeps of reject inference: where the rejects are, and how they were scored."""

import math
from dataclasses import dataclass, field
from enum import StrEnum
from numbers import Real
from pathlib import Path

import pandas as pd

from scoredesk.core.bin_stats import Matrix
from scoredesk.core.bins import Bins
from scoredesk.core.errors import ScoreDeskError, listed
from scoredesk.core.model_settings import Scaling
from scoredesk.project.fitted_model import Model
from scoredesk.project.read_options import ScoringOptions

MOST_FACTOR = 100.0


class InferBy(StrEnum):
    FUZZY = "fuzzy"
    PARCELLING = "parcelling"
    CUTOFF = "cutoff"

    @property
    def caption(self) -> str:
        return _CAPTIONS[self]


_CAPTIONS = {
    InferBy.FUZZY: "Fuzzy augmentation",
    InferBy.PARCELLING: "Parcelling",
    InferBy.CUTOFF: "Hard cut-off",
}


@dataclass(frozen=True)
class RejectSource:
    """With a `fingerprint`, the rejects are a table of their own, at `path`.

    Otherwise they are the project's rows whose target is one of `values` or, with `blank`, blank.
    """

    path: str | None = None
    fingerprint: str = ""
    options: ScoringOptions = field(default_factory=ScoringOptions)
    values: tuple[str, ...] = ()
    blank: bool = False

    def __post_init__(self) -> None:
        if bool(self.fingerprint) == bool(self.values or self.blank) or "\0" in (self.path or ""):
            raise ScoreDeskError("Rejects are either a table, or values of the target.")

    @property
    def identity(self) -> str:
        """The same for the same rows, wherever their file has moved to."""
        if not self.fingerprint:
            return repr((sorted(self.values), self.blank))
        return repr((self.fingerprint, self.options.percent_columns, self.options.decimal))

    def at(self, path: str | None) -> "RejectSource":
        return RejectSource(path, self.fingerprint, self.options, self.values, self.blank)

    def __str__(self) -> str:
        if self.fingerprint:
            return "a table" if self.path is None else Path(self.path).name
        marks = [listed(self.values)] if self.values else []
        return f"the rows whose target is {' or '.join([*marks, 'blank'] if self.blank else marks)}"


@dataclass(frozen=True)
class HeldRejects(RejectSource):
    """A caller's table, which has no file and so travels with the project until that is saved."""

    frame: pd.DataFrame = field(default_factory=pd.DataFrame, compare=False, repr=False)


@dataclass(frozen=True)
class InferenceSettings:
    """A reject's odds of bad are `factor` times those of an accepted applicant of the same score.

    Without an `accept_rate`, rejects keep their own weights. A hard cut-off without a `cutoff`
    labels as many rejects bad as those odds imply. The variables in `keep` are taken as they are,
    even if rejects seem to lack them.
    """

    method: InferBy = InferBy.FUZZY
    factor: float = 2.0
    accept_rate: float | None = None
    cutoff: float | None = None
    seed: int = 1
    keep: tuple[str, ...] = ()

    def __post_init__(self) -> None:
        if not (isinstance(self.factor, Real) and 1 / MOST_FACTOR <= self.factor <= MOST_FACTOR):
            raise ScoreDeskError(
                f"The odds factor is from {1 / MOST_FACTOR:g} to {MOST_FACTOR:g}, "
                f"not {self.factor!r}."
            )
        rate = self.accept_rate
        if rate is not None and not (isinstance(rate, Real) and 0 < rate < 1):
            raise ScoreDeskError(
                f"The accept rate is a share between 0 and 1, such as 0.7, not {rate!r}."
            )
        if self.cutoff is not None:
            if not (isinstance(self.cutoff, Real) and math.isfinite(self.cutoff)):
                raise ScoreDeskError(f"The hard cut-off is a score, not {self.cutoff!r}.")
            if self.method is not InferBy.CUTOFF:
                raise ScoreDeskError(f"{self.method.caption} has no cut-off score.")
        if not isinstance(self.seed, int) or self.seed < 0:
            raise ScoreDeskError("The seed must be a whole number of 0 or more.")

    def __str__(self) -> str:
        given = self.cutoff is not None
        parts = [
            f"{self.method.caption} at {self.cutoff:.12g}" if given else self.method.caption,
            "" if given else f"odds factor {self.factor:g}",
            "" if self.accept_rate is None else f"accept rate {100 * self.accept_rate:g}%",
            f"seed {self.seed}" if self.method is InferBy.PARCELLING else "",
            f"{listed(self.keep, 5)} kept" if self.keep else "",
        ]
        return ", ".join(filter(None, parts))


@dataclass(frozen=True)
class Gap:
    """A variable whose share of blanks, or of one `filler` such as 0, is far higher in rejects.

    If `lacking`, it stays off the card. Otherwise those blanks take other rejects' values.
    A derived variable may lack one of its inputs, `through`, and then the shares are that one's.
    """

    name: str
    rejects: float
    accepts: float
    lacking: bool
    filler: str = ""
    through: str = ""

    def __str__(self) -> str:
        made = f"made from {self.through!r}, which is " if self.through else ""
        return (
            f"{made}{self.filler or 'blank'} in {self.rejects:.1%} of rejects and "
            f"{self.accepts:.1%} of accepts"
        )


@dataclass(frozen=True)
class Inference:
    """All that gives each reject its outcome again. `source` is the rejects' `identity`.

    `base` is the model of the accepts alone, and `points` its card under `scaling`. `bands` cut
    its scores into tenths of all applicants. `digest` differs between inferences that differ,
    and `basis` is the `basis_of` that model.
    """

    settings: InferenceSettings
    source: str
    base: Model
    scaling: Scaling
    points: Matrix
    bands: Bins
    gaps: tuple[Gap, ...]
    digest: str
    basis: str = ""

    def __post_init__(self) -> None:
        sizes = [term.bins.size for term in self.base.terms]
        if not self.bands.numeric or sizes != list(map(len, self.points)):
            raise ScoreDeskError("The card that scored the rejects does not match its model.")
