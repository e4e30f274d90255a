"""Binning a project's variables."""

from collections.abc import Iterable, Sequence
from dataclasses import replace

from scoredesk.binning.propose import check_method, propose
from scoredesk.core import bin_edits
from scoredesk.core.binning import Binning
from scoredesk.core.cumulative_counts import CumulativeCounts
from scoredesk.core.errors import ScoreDeskError
from scoredesk.core.limits import Method
from scoredesk.data.dataset import Dataset, assignment_key
from scoredesk.plugin_host.registry import Registry
from scoredesk.project.formulas import meaning
from scoredesk.project.state import Project, Variable
from scoredesk.runtime.parallel import Progress, map_on_cores, no_progress


def bin_variables(
    project: Project,
    dataset: Dataset,
    names: Sequence[str],
    registry: Registry,
    *,
    replace_hand_edits: bool = False,
    keep_overrides: bool = False,
    progress: Progress = no_progress,
) -> dict[str, Variable]:
    """Bin each variable by its method. Hand-made bins are only recounted, unless told otherwise.

    With `keep_overrides`, a bin that comes out as it was keeps its override even so.
    A variable that fails keeps what it had, with the cause in `failure`, and the rest go on.
    """
    count = dataset.counter(project, names, progress)

    def one(name: str) -> Variable:
        variable = project.variables[name]
        try:
            totals = count(name)
            if variable.hand_edited and not replace_hand_edits:
                return recounted(variable, totals)
            binning = propose(totals, project.method_for(name), registry, variable.pins)
        except ScoreDeskError as error:
            return replace(variable, failure=str(error))
        binning = binning.in_place_of(variable.binning, keep_overrides=keep_overrides)
        return _up_to_date(variable, binning)

    return dict(zip(names, map_on_cores(one, names, progress), strict=True))


def bin_pending(
    project: Project, dataset: Dataset, registry: Registry, progress: Progress = no_progress
) -> Project:
    """Bring every predictor up to date."""
    check_project_method(project, project.method, dataset, registry)
    found = bin_variables(project, dataset, project.pending, registry, progress=progress)
    return project.with_variables(found)


def work_out_strengths(variables: Iterable[Variable]) -> None:
    """They are cached, and thousands would stall whichever thread first ranks them."""
    for variable in variables:
        if variable.binning is not None:
            _ = variable.binning.tally.strength


def check_project_method(
    project: Project, method: Method, dataset: Dataset, registry: Registry
) -> None:
    training = dataset.census(project).training
    check_method(method, training.kind, training.rows_in(training.y == 1), registry)


def recounted(variable: Variable, totals: CumulativeCounts) -> Variable:
    """The same bins, counted on other rows or under other special codes."""
    assert variable.binning is not None
    levels = totals.levels or ()
    bins = bin_edits.with_contents(variable.binning.bins, totals.special, levels, totals.order)
    return _up_to_date(variable, replace(variable.binning.recounted(bins, totals), alone=None))


def _up_to_date(variable: Variable, binning: Binning) -> Variable:
    """What the old bins lost while they waited is told together with what the new ones lose."""
    if variable.stale and variable.binning and variable.binning.lost:
        binning = replace(binning, lost=(*variable.binning.lost, *binning.lost))
    return replace(variable, binning=binning, stale=False, failure="")


def without_names(project: Project) -> Project:
    """For binning again on trial, as in a fold, where a name alone must not hold the bins."""
    return project.with_variables(
        {
            name: replace(variable, binning=replace(binning, bins=binning.bins.named(())))
            for name, variable in project.variables.items()
            if (binning := variable.binning) and binning.bins.names
        }
    )


def with_method(project: Project, method: Method, names: Iterable[str] | None = None) -> Project:
    """Give some variables a method of their own or, with None, make it everyone's."""
    own: Method | None = None if method == project.method or names is None else method
    chosen = project.variables if names is None else names
    changed = project.with_variables({n: replace(project.variables[n], method=own) for n in chosen})
    return replace(changed, method=method) if names is None else changed


def merge_found(now: Project, before: Project, found: dict[str, Variable]) -> Project:
    """Adopt bins found for an earlier snapshot, except where their inputs have changed since."""
    if assignment_key(now) != assignment_key(before):
        return now

    def inputs(project: Project, name: str) -> object:
        variable = project.variables[name]
        special, made = project.special_for(name), meaning(project, name)
        return variable.type, variable.order, variable.binning, variable.pins, special, made

    return now.with_variables(
        {
            name: replace(
                now.variables[name], binning=new.binning, stale=new.stale, failure=new.failure
            )
            for name, new in found.items()
            if name in now.variables and inputs(now, name) == inputs(before, name)
        }
    )
