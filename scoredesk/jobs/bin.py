"""Drawing the samples, binning what waits, and binning again by another method.

A front whose project may change while a job runs passes the result through an `adopt_` function.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from scoredesk.binning.evidence.study import Study
from scoredesk.binning.variables import (
    bin_variables,
    check_project_method,
    merge_found,
    with_method,
    work_out_strengths,
)
from scoredesk.core.errors import ScoreDeskError
from scoredesk.core.limits import Method
from scoredesk.data.dataset import Dataset
from scoredesk.data.sealing import with_draw
from scoredesk.model.inherited import with_counts
from scoredesk.plugin_host.registry import Registry
from scoredesk.project import settings
from scoredesk.project.freshness import fit_inputs_of
from scoredesk.project.state import Project, Variable
from scoredesk.runtime.parallel import Progress, no_progress


@dataclass(frozen=True)
class Rebinned:
    """What `rebin` made of `before`. `kept` counts the hand-edited variables that it left."""

    before: Project
    method: Method
    for_all: bool
    found: dict[str, Variable]
    kept: int

    @property
    def failures(self) -> dict[str, str]:
        return {name: one.failure for name, one in self.found.items() if one.failure}


def draw_samples(project: Project, dataset: Dataset, progress: Progress = no_progress) -> Project:
    """The project with a record of its samples. Raises if nothing can be learnt from them."""
    drawn = with_draw(project, dataset)
    dataset.assignment(drawn)
    dataset.census(drawn, progress)
    dataset.inferred(drawn)
    return drawn


def adopt_draw(now: Project, drawn: Project) -> Project:
    """`now` itself, if it has that record already."""
    if drawn.draw is now.draw:
        return now
    return replace(now, draw=drawn.draw, broken_seal=drawn.broken_seal)


def bin_waiting(
    project: Project, dataset: Dataset, registry: Registry, progress: Progress = no_progress
) -> Project:
    """Bin the predictors that wait for it. Hand-made bins are only counted again.

    A variable that fails holds the cause in its `failure`, and the rest go on.
    """
    if not project.pending:
        return project
    found = bin_variables(project, dataset, project.pending, registry, progress=progress)
    work_out_strengths(found.values())
    return with_counts(project.with_variables(found), dataset, progress)


def check_and_bin(
    project: Project, dataset: Dataset, registry: Registry, progress: Progress = no_progress
) -> Project:
    """As `bin_waiting`, but refuse a project's method by which every variable would fail."""
    if project.pending:
        check_project_method(project, project.method, dataset, registry)
    return bin_waiting(project, dataset, registry, progress)


def adopt_waiting(now: Project, before: Project, binned: Project) -> Project:
    """Take the bins that `now` still waits for. After an undo, it may have other methods."""
    waiting = set(now.pending)
    found = {
        name: binned.variables[name]
        for name in before.pending
        if name in waiting and now.method_for(name) == before.method_for(name)
    }
    counted_again = now.model is before.model and binned.model and binned.model.inherited
    if counted_again and fit_inputs_of(now) == fit_inputs_of(before):
        now = replace(now, model=binned.model)
    return merge_found(now, before, found) if found else now


def bring_up_to_date(
    project: Project, dataset: Dataset, registry: Registry, progress: Progress = no_progress
) -> Project:
    """All that follows from a change of the set-up: the samples, and then the bins."""
    if project.target is None:
        return project
    return bin_waiting(draw_samples(project, dataset, progress), dataset, registry, progress)


def to_rebin(project: Project, names: Sequence[str] | None, replace_hand_edits: bool) -> list[str]:
    """One variable alone is binned again whatever its edits, since that is what was asked."""
    alone = names is not None and len(names) == 1
    return [
        name
        for name in (project.predictors if names is None else names)
        if replace_hand_edits or alone or not project.variables[name].hand_edited
    ]


def rebin(
    project: Project,
    dataset: Dataset,
    registry: Registry,
    method: Method,
    names: Sequence[str] | None,
    replace_hand_edits: bool,
    progress: Progress = no_progress,
) -> Rebinned:
    """Bin some variables by a method or, with None, make it the project's and bin them all."""
    chosen = to_rebin(project, names, replace_hand_edits)
    wanted = with_method(project, method, None if names is None else chosen)
    check_project_method(wanted, method, dataset, registry)
    found = bin_variables(
        wanted,
        dataset,
        chosen,
        registry,
        replace_hand_edits=True,
        keep_overrides=not replace_hand_edits,
        progress=progress,
    )
    if found and all(variable.failure for variable in found.values()):
        raise ScoreDeskError(found[chosen[0]].failure)
    work_out_strengths(found.values())
    kept = len(project.predictors if names is None else names) - len(chosen)
    return Rebinned(project, method, names is None, found, kept)


def adopt_rebinned(now: Project, rebinned: Rebinned) -> Project:
    merged = merge_found(now, rebinned.before, rebinned.found)
    return with_method(merged, rebinned.method, None if rebinned.for_all else rebinned.found)


def hold_to_limits(project: Project, name: str, method: Method, study: Study | None) -> Project:
    """Give a variable another method but keep its bins, on which the limits only raise flags."""
    project = with_method(project, method, [name])
    return project if study is None else settings.set_binning(project, name, study.held_to(method))


def prepare_ranking(project: Project) -> None:
    """Work out each variable's strength, which would stall the thread that first ranks them."""
    work_out_strengths(project.variables.values())
