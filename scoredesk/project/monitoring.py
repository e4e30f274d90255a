"""How a project is monitored: its later files, their periods, and the limits."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, fields, replace
from numbers import Integral, Real
from pathlib import Path, PurePath

from scoredesk.core.errors import ScoreDeskError, not_found
from scoredesk.core.named import Named
from scoredesk.core.samples import read_start
from scoredesk.core.stability import LARGE_SHIFT, SOME_SHIFT
from scoredesk.project.engine_table import EngineTable

MOST_PERIODS = 240


class PeriodBy(Named, noun="period"):
    """Left `AUTO`, several files are a period each, and one with a date is divided by it."""

    AUTO = "auto"
    FILE = "file"
    MONTH = "month"
    QUARTER = "quarter"
    YEAR = "year"


def _is_within(number: object, low: float, high: float) -> bool:
    return isinstance(number, Real) and low <= float(number) <= high


@dataclass(frozen=True)
class Limit:
    """A figure is to be watched from `watch`, and is a breach from `breach`."""

    watch: float
    breach: float

    def __post_init__(self) -> None:
        if not (_is_within(self.watch, 1e-6, 100) and _is_within(self.breach, self.watch, 100)):
            raise ScoreDeskError(
                "A limit is two numbers above 0 and up to 100, to watch and to breach, of which "
                f"the first is no greater; not {self.watch!r} and {self.breach!r}."
            )


@dataclass(frozen=True)
class Limits:
    """`approval` and `blank_or_unseen` limit a change in a share of the rows. `power` limits the
    fall in Gini, and `calibration` the gap from the expected rate, each as a part of that figure.
    """

    score_psi: Limit = Limit(SOME_SHIFT, LARGE_SHIFT)
    variable_psi: Limit = Limit(SOME_SHIFT, LARGE_SHIFT)
    approval: Limit = Limit(0.05, 0.10)
    blank_or_unseen: Limit = Limit(0.03, 0.10)
    power: Limit = Limit(0.10, 0.20)
    calibration: Limit = Limit(0.10, 0.25)

    def changed(self, given: Mapping[str, object]) -> "Limits":
        """Each is a pair, or one number for the breach, above which the watch is not left."""
        names = [one.name for one in fields(self)]
        changes = {}
        for typed, value in given.items():
            if (name := str(typed).replace("-", "_")) not in names:
                raise not_found("limit", str(typed), names)
            if isinstance(value, Real):
                value = min(getattr(self, name).watch, value), value
            if not (isinstance(value, tuple | list) and len(value) == 2):
                raise ScoreDeskError(f"The limit {typed!r} is one number or two, not {value!r}.")
            changes[name] = Limit(*value)
        return replace(self, **changes)


@dataclass(frozen=True)
class InEngine:
    """Later rows that are counted where they lie: a server's table, or the files at `path`."""

    place: EngineTable
    path: str | None = None

    def __post_init__(self) -> None:
        if self.place.embedded != bool(self.path) or self.place.embedded == bool(self.place.table):
            raise ScoreDeskError("DuckDB counts a file or a folder, and a server counts a table.")

    @property
    def name(self) -> str:
        return ".".join(self.place.table) if self.path is None else PurePath(self.path).name


def source_of(kept: str | InEngine) -> Path | InEngine:
    """One of the `files`, as the jobs take it."""
    return Path(kept) if isinstance(kept, str) else kept


def to_keep(source: Path | InEngine) -> str | InEngine:
    return str(source.resolve()) if isinstance(source, Path) else source


@dataclass(frozen=True)
class Monitoring:
    """Paths among the `files` are absolute in memory. `date` is None for the project's own.

    Rows dated before `start` are left out. A period is mature once `min_known` of the usual share
    of its rows have an outcome, and it ended `outcome_months` before the latest date of any row.
    """

    files: tuple[str | InEngine, ...] = ()
    by: PeriodBy = PeriodBy.AUTO
    date: str | None = None
    start: str | None = None
    limits: Limits = field(default_factory=Limits)
    min_known: float = 0.8
    outcome_months: int = 0

    def __post_init__(self) -> None:
        if len(self.files) > MOST_PERIODS:
            raise ScoreDeskError(f"At most {MOST_PERIODS} files can be monitored together.")
        if any("\0" in path for path in self.paths):
            raise ScoreDeskError("The name of a monitored file is damaged.")
        if self.start is not None and read_start(self.start) != self.start:
            raise ScoreDeskError(f"The first date must be like 2011-07-01, not {self.start!r}.")
        if not _is_within(self.min_known, 0, 1):
            raise ScoreDeskError(f"Min known must be a share from 0 to 1, not {self.min_known!r}.")
        months = self.outcome_months
        if not (isinstance(months, Integral) and 0 <= months <= 600):
            raise ScoreDeskError(f"The outcome takes from 0 to 600 whole months, not {months!r}.")

    @property
    def paths(self) -> list[str]:
        found = (one if isinstance(one, str) else one.path for one in self.files)
        return [path for path in found if path is not None]

    def moved(self, move: Callable[[str], str]) -> "Monitoring":
        def moved(one: str | InEngine) -> str | InEngine:
            if isinstance(one, str):
                return move(one)
            return replace(one, path=one.path and move(one.path))

        return replace(self, files=tuple(map(moved, self.files)))

    def changed(
        self,
        by: str | None = None,
        date: str | None = None,
        start: str | None = None,
        limits: Mapping[str, object] | None = None,
        min_known: float | None = None,
        outcome_months: int | None = None,
    ) -> "Monitoring":
        """With the settings as they were typed. None keeps one, and "" clears a date."""
        return Monitoring(
            self.files,
            self.by if by is None else PeriodBy(by),
            self.date if date is None else date or None,
            self.start if start is None else read_start(str(start).removesuffix(" 00:00:00")),
            self.limits.changed(limits or {}),
            self.min_known if min_known is None else min_known,
            self.outcome_months if outcome_months is None else outcome_months,
        )

    @property
    def in_words(self) -> dict[str, str]:
        """The decisions that the change log watches."""
        said = {
            f"limit {name}": f"monitoring of {name.replace('_', ' ')}: "
            f"watch from {limit.watch:g}, breach from {limit.breach:g}"
            for name, limit in vars(self.limits).items()
        }
        mature = f"{self.min_known:.0%} of its outcomes and {self.outcome_months} months"
        return said | {"limit of maturity": f"a period is mature with {mature}"}
