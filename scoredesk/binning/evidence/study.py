"""One binned variable of a project, with all that is needed to question it."""

from dataclasses import dataclass, replace

from scoredesk.binning.problem import problem_for
from scoredesk.binning.propose import propose
from scoredesk.binning.variables import check_project_method
from scoredesk.core.arrays import Ints
from scoredesk.core.binning import Binning
from scoredesk.core.clustering import design_effect
from scoredesk.core.cumulative_counts import CumulativeCounts, count_values
from scoredesk.core.errors import ScoreDeskError
from scoredesk.core.limits import Method, Trend
from scoredesk.core.outcome import Outcome
from scoredesk.core.values import Values
from scoredesk.data.assigned_rows import SampleAssignment
from scoredesk.data.dataset import Dataset
from scoredesk.data.groupings import ByValue
from scoredesk.plugin_host.registry import Registry
from scoredesk.project.state import Project, Role
from scoredesk.runtime.parallel import Progress, no_progress

EXACT = "dp"


@dataclass(frozen=True, eq=False)
class Study:
    project: Project
    dataset: Dataset
    registry: Registry
    name: str

    def __post_init__(self) -> None:
        if (role := self.project.variable(self.name).role) is not Role.PREDICTOR:
            raise ScoreDeskError(f"{self.name!r} is not a predictor: its role is {role}.")

    @property
    def binning(self) -> Binning:
        binning = self.project.variable(self.name).current
        if binning is None:
            raise ScoreDeskError(f"{self.name!r} has no bins.")
        return binning

    @property
    def method(self) -> Method:
        return self.project.method_for(self.name)

    @property
    def exact_method(self) -> Method:
        """The same limits, for the exact binner."""
        return replace(self.method, binner=EXACT, options={})

    @property
    def pins(self) -> tuple[float, ...]:
        return self.project.variables[self.name].pins

    @property
    def development(self) -> Binning | None:
        return self.project.variables[self.name].development

    @property
    def order(self) -> tuple[str, ...] | None:
        return self.project.order_for(self.name)

    @property
    def assignment(self) -> SampleAssignment:
        return self.dataset.assignment(self.project)

    @property
    def totals(self) -> CumulativeCounts:
        return self.dataset.totals(self.project, self.name)

    @property
    def design_effect(self) -> float:
        """How many rows of these bins are one row's evidence, given their groups."""
        if self.project.group is None:
            return 1.0
        rows = self.all_rows()
        assignment = rows.assignment(self.project)
        column = rows.predictor(self.project, self.name).take(assignment.training_rows)
        return design_effect(self.binning.bins.assign(column), assignment.training)

    def all_rows(self, progress: Progress = no_progress) -> Dataset:
        """As they were counted for its bins."""
        return self.dataset.condensed(self.project, (ByValue(self.name),), progress)

    def column(self, rows: Ints | None) -> Values:
        """Of the rows at hand, like `assignment`."""
        return self.dataset.predictor(self.project, self.name).take(rows)

    def count(self, column: Values, outcome: Outcome) -> CumulativeCounts:
        return count_values(column, outcome, self.project.special_for(self.name), self.order)

    def rebinned(self, totals: CumulativeCounts, method: Method | None = None) -> Binning:
        """What the variable's own binner, or another, makes of some rows, around its pins."""
        return propose(totals, method or self.method, self.registry, self.pins)

    def held_to(self, method: Method) -> Binning:
        """The present bins under another method, whose limits only raise flags on them."""
        totals = self.totals
        check_project_method(self.project, method, self.dataset, self.registry)
        problem = problem_for(totals, method, supervised=False, pins=self.pins).problem
        binning = replace(self.binning, method=method, min_share=problem.min_share)
        if problem.trend not in (Trend.AUTO, Trend.MONOTONIC):  # those leave it to the bins
            binning = replace(binning, trend=problem.trend)
        return binning.recounted(binning.bins, totals)

    def seed(self, purpose: int) -> tuple[int, int]:
        """Follows the project's seed, but repeats neither its split nor another use."""
        return self.project.split.seed, purpose
