"""The project: an immutable value that holds every decision and no rows."""

from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from enum import StrEnum
from functools import cached_property
from pathlib import PurePath

from scoredesk.core.binning import Binning
from scoredesk.core.bins import Bins
from scoredesk.core.codes import Code
from scoredesk.core.errors import ScoreDeskError, not_found
from scoredesk.core.exclusion import Exclusion
from scoredesk.core.limits import Method
from scoredesk.core.master_scale import MasterScale
from scoredesk.core.model_settings import Contest, Policy, Scaling, Selection
from scoredesk.core.outcome import WeightKind
from scoredesk.core.overrides import NO_FALLBACKS, Fallbacks
from scoredesk.core.reasons import ReasonCodes
from scoredesk.core.samples import Sample, Split, SplitBy
from scoredesk.core.target import Target
from scoredesk.project.document import Document
from scoredesk.project.engine_table import EngineTable
from scoredesk.project.fitted_model import FitInputs, Model
from scoredesk.project.ignoring import IgnoredAs
from scoredesk.project.input_schema import ColumnSchema, InputRule, input_rule
from scoredesk.project.log_entry import Change
from scoredesk.project.monitoring import Monitoring
from scoredesk.project.read_options import ReadOptions
from scoredesk.project.rejects import Inference, RejectSource
from scoredesk.project.seal import BrokenSeal, Draw
from scoredesk.project.term_names import with_current_names

FIRST_MODEL = "Model 1"


class Role(StrEnum):
    PREDICTOR = "predictor"
    TARGET = "target"
    WEIGHT = "weight"
    DATE = "date"
    GROUP = "group"
    IGNORED = "ignored"


class ColumnType(StrEnum):
    NUMBER = "number"
    CATEGORY = "category"
    ORDERED = "ordered"
    DATE = "date"

    @property
    def has_levels(self) -> bool:
        return self in (ColumnType.CATEGORY, ColumnType.ORDERED)


@dataclass(frozen=True)
class DataSource:
    """`path` is absolute in memory and relative in the file; None for data that has no file.

    `schema` says how each column was read. A project of format version 1 has none.
    With an `engine`, the rows stay where they lie: in the files at `path`, or in a database.
    """

    path: str | None
    fingerprint: str
    rows: int
    options: ReadOptions = field(default_factory=ReadOptions)
    schema: dict[str, ColumnSchema] = field(default_factory=dict)
    engine: EngineTable | None = None

    @property
    def unsaved(self) -> bool:
        """Whether the rows lie nowhere but in memory."""
        return self.path is None and self.engine is None

    @property
    def sampled(self) -> bool:
        """Whether only a sample of the rows is at hand, and an engine counts the rest."""
        return self.engine is not None and self.rows > self.engine.sample_rows

    def drawable(self, split: Split) -> Split:
        """An engine can draw lots only by a stable hash."""
        if self.engine is None or not self.sampled or split.hash_by:
            return split
        return split.hashed(self.engine.sample_by)

    @property
    def name(self) -> str:
        """That of the file or the table; empty for rows that have neither."""
        if self.path is not None:
            return PurePath(self.path).name
        return "" if self.engine is None else ".".join(self.engine.table)

    @property
    def stem(self) -> str:
        """The `name` as the start of a file's, though a table's may hold any character."""
        if self.path is not None:
            return PurePath(self.path).stem
        return "".join(one if one.isalnum() else "_" for one in self.name)

    @property
    def server(self) -> str:
        """The address of the database that holds the rows, if one does."""
        return "" if self.engine is None or self.engine.embedded else self.engine.address

    def input_rule(self, name: str, bins: Bins) -> InputRule:
        return input_rule(self.schema.get(name), bins)


@dataclass(frozen=True)
class Variable:
    """One column. `special` and `method` are None where the project's own apply.

    `reason` says why it is ignored. `stale` marks bins counted under earlier settings, and
    `failure` says why the last attempt to bin it failed. Every re-binning keeps the cuts in `pins`.

    `order` holds an ordered category's levels from first to last, and any other level stands
    outside it. There, a pin is the position in `order` of the level that starts a bin.

    `development` holds copied bins as they were counted in the project that they came from.
    """

    type: ColumnType
    role: Role = Role.PREDICTOR
    reason: IgnoredAs = IgnoredAs.UNSAID
    included: bool = True
    special: tuple[Code, ...] | None = None
    method: Method | None = None
    binning: Binning | None = None
    stale: bool = False
    failure: str = ""
    pins: tuple[float, ...] = ()
    reviewed: bool = False
    order: tuple[str, ...] = ()
    development: Binning | None = None
    # What a derived variable is computed from. A column of the data has none.
    formula: str = ""

    @property
    def hand_edited(self) -> bool:
        return self.binning is not None and self.binning.hand_work

    @property
    def edges(self) -> tuple[float, ...]:
        """Its cuts and pins, at which its rows must be counted apart."""
        return (*(self.binning.bins.cuts if self.binning else ()), *self.pins)

    @property
    def current(self) -> Binning | None:
        """The binning, unless it is waiting to be recounted."""
        return None if self.stale else self.binning


@dataclass(frozen=True)
class Candidate:
    """A model that is not the open one, with the bins and settings that are its own.

    `fit_inputs` and `special` are the shared set-up as it was when the model was last open.
    """

    fit_inputs: FitInputs
    special: tuple[Code, ...]
    variables: dict[str, Variable]
    method: Method
    selection: Selection
    scaling: Scaling
    policy: Policy
    model: Model | None
    inference: Inference | None = None
    rejects: RejectSource | None = None
    fallbacks: Fallbacks = NO_FALLBACKS
    grades: MasterScale | None = None
    reason_codes: ReasonCodes = field(default_factory=ReasonCodes)


@dataclass(frozen=True)
class Project:
    """`test_opened` is the time at which the analyst unsealed the test sample.

    `draw` keeps each row in its sample when the data changes. `candidates` names every model.
    The open one is None there, since its bins and settings are the project's own fields.
    """

    data: DataSource
    target: Target | None = None
    split: Split = field(default_factory=Split)
    test_opened: str | None = None
    special: tuple[Code, ...] = ()
    method: Method = field(default_factory=Method)
    variables: dict[str, Variable] = field(default_factory=dict)
    selection: Selection = field(default_factory=Selection)
    scaling: Scaling = field(default_factory=Scaling)
    policy: Policy = field(default_factory=Policy)
    model: Model | None = None
    changes: tuple[Change, ...] = ()
    weight_kind: WeightKind = WeightKind.SAMPLING
    exclusions: tuple[Exclusion, ...] = ()
    draw: Draw | None = None
    broken_seal: BrokenSeal | None = None
    fallbacks: Fallbacks = NO_FALLBACKS
    candidates: dict[str, Candidate | None] = field(default_factory=lambda: {FIRST_MODEL: None})
    champion: str = FIRST_MODEL
    contest: Contest = field(default_factory=Contest)
    document: Document = field(default_factory=Document)
    monitoring: Monitoring = field(default_factory=Monitoring)
    rejects: RejectSource | None = None
    inference: Inference | None = None
    grades: MasterScale | None = None
    reason_codes: ReasonCodes = field(default_factory=ReasonCodes)

    def __post_init__(self) -> None:
        if self.target is not None and self.variable(self.target.column).role is not Role.TARGET:
            raise ScoreDeskError(f"The target {self.target.column!r} has another role.")

    @property
    def model_name(self) -> str:
        """The open model's."""
        return next(name for name, shelved in self.candidates.items() if shelved is None)

    def variable(self, name: str) -> Variable:
        if name not in self.variables:
            raise not_found("column", name, self.variables)
        return self.variables[name]

    def with_variables(self, changed: dict[str, Variable]) -> "Project":
        """Their bins take the project's `fallbacks`, wherever they come from, and the model takes
        their names.
        """
        conformed = {
            name: replace(variable, binning=binning.adjusted(binning.overrides, self.fallbacks))
            for name, variable in changed.items()
            if (binning := variable.binning) and binning.fallbacks is not self.fallbacks
            if binning.fallbacks != self.fallbacks
        }
        model = with_current_names(self.model, changed)
        return replace(self, variables=self.variables | changed | conformed, model=model)

    def with_role(self, role: Role) -> list[str]:
        return list(self._by_role.get(role, ()))

    @cached_property
    def _by_role(self) -> dict[Role, list[str]]:
        found: dict[Role, list[str]] = {}
        for name, variable in self.variables.items():
            found.setdefault(variable.role, []).append(name)
        return found

    @cached_property
    def derived(self) -> list[str]:
        return [name for name, variable in self.variables.items() if variable.formula]

    @property
    def predictors(self) -> list[str]:
        return self.with_role(Role.PREDICTOR)

    @property
    def weight(self) -> str | None:
        return next(iter(self._by_role.get(Role.WEIGHT, ())), None)

    @property
    def date(self) -> str | None:
        return next(iter(self._by_role.get(Role.DATE, ())), None)

    @property
    def group(self) -> str | None:
        """The column, such as the customer, whose rows stay together in samples and folds."""
        return next(iter(self._by_role.get(Role.GROUP, ())), None)

    @property
    def time(self) -> str | None:
        """The column by which to follow the rows over time."""
        return self.split.column if self.split.by is SplitBy.DATE else self.date

    @property
    def exclusion_rules(self) -> tuple[str, ...]:
        """Equal for projects that exclude the same rows, under any names and in any order."""
        return tuple(sorted({exclusion.condition for exclusion in self.exclusions}))

    def is_sealed(self, sample: Sample) -> bool:
        """Whether nothing but its size may be shown of a sample."""
        return sample is Sample.TEST and self.test_opened is None

    def special_for(self, name: str) -> tuple[Code, ...]:
        own = self.variables[name].special
        return self.special if own is None else own

    def order_for(self, name: str) -> tuple[str, ...] | None:
        variable = self.variables[name]
        return variable.order if variable.type is ColumnType.ORDERED else None

    def method_for(self, name: str) -> Method:
        return self.variables[name].method or self.method

    @cached_property
    def pending(self) -> list[str]:
        """The predictors that are waiting to be binned or recounted."""
        if self.target is None:
            return []
        return [
            name
            for name, variable in self.variables.items()
            if variable.role is Role.PREDICTOR and not variable.current and not variable.failure
        ]

    def ranked(self, names: Iterable[str]) -> list[str]:
        """Strongest first; variables without bins last."""

        def weakness(name: str) -> float:
            binning = self.variables[name].current
            return -binning.tally.strength if binning else 1.0

        return sorted(names, key=weakness)
