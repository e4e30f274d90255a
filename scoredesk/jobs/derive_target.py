"""Defining the target by conditions, such as bad from 90 days past due."""

from dataclasses import dataclass, replace

import numpy as np

from scoredesk.core.errors import ScoreDeskError
from scoredesk.core.formula.tree import Type
from scoredesk.core.target import Target
from scoredesk.data.dataset import Dataset
from scoredesk.data.groupings import ByValue
from scoredesk.data.vain_tests import vain_tests
from scoredesk.jobs.edit_columns import adopt_target
from scoredesk.project.derived_target import BAD, GOOD, INDETERMINATE, Definition, target_sources
from scoredesk.project.formula_edits import put_formula, rename_derived
from scoredesk.project.formulas import expression_of
from scoredesk.project.state import Project, Role
from scoredesk.runtime.parallel import Progress, no_progress


@dataclass(frozen=True)
class TargetPreview:
    """Each outcome's rows, which are `partial` if some are sealed or excluded.

    `ignored` names the predictors that the target would be made from.
    """

    rows: dict[str, int]
    partial: bool
    ignored: list[str]
    notices: list[str]


def define_target(
    project: Project, dataset: Dataset, name: str, wanted: Definition, old: str | None = None
) -> Project:
    """Add a column of bad, indeterminate and good, or define `old` anew, as the target."""
    # Each alone, so that a fault is named in the analyst's own text.
    expression_of(project, wanted.event, Type.TRUTH)
    if wanted.indeterminate:
        expression_of(project, wanted.indeterminate, Type.TRUTH)
    if old is not None:
        at = project.derived.index(old)
        project = rename_derived(project, old, name)
        name = project.derived[at]
    changed = put_formula(project, name, wanted.formula)
    name = name if name in project.derived else changed.derived[-1]
    found = dataset.values_in(changed, name, numeric=False).levels or ()
    if BAD not in found:
        raise ScoreDeskError(f"No row is bad: none meets {wanted.event}.")
    if GOOD not in found:
        raise ScoreDeskError("No row is good: each is bad, indeterminate or blank.")
    left_out = (INDETERMINATE,) if wanted.indeterminate else ()
    return adopt_target(changed, dataset, Target(name, events=(BAD,), excluded=left_out))


def preview_target(
    project: Project,
    dataset: Dataset,
    name: str,
    wanted: Definition,
    progress: Progress = no_progress,
) -> TargetPreview:
    """It counts the rows that are open now, so that trying definitions shows no sealed outcome."""
    defined = define_target(project, dataset, name, wanted)
    assert defined.target is not None
    # Under a name of its own, since the rows are still open or sealed by the present target.
    beside = f"{defined.target.column}\0"
    made = replace(defined.variables[defined.target.column], role=Role.IGNORED)
    on_trial = project.with_variables({beside: made})
    every = dataset.condensed(on_trial, (ByValue(beside),), progress)
    values = every.values_in(on_trial, beside, numeric=False)
    outcomes = [BAD, INDETERMINATE, GOOD, "blank"]
    found = values.per_row([outcomes.index(one) for one in values.levels or ()], blank=3)
    shown = np.ones(len(found), np.bool_)
    if project.target is not None:
        if (counted := every.counted_rows(project)) is not None:
            found = found[counted]
        shown = every.assignment(project).described(project)
    each = shown if every.counts is None else shown * every.counts
    counts = list(map(round, np.bincount(found, each, len(outcomes)).tolist()))
    rows = {one: rows for one, rows in zip(outcomes, counts, strict=True) if rows or one != "blank"}
    if not wanted.indeterminate:
        del rows[INDETERMINATE]
    lost = [one for one in target_sources(defined) if defined.variables[one].role is Role.IGNORED]
    ignored = [one for one in lost if one in project.predictors]
    notices = vain_tests(project, wanted.formula, dataset.frame, dataset.unsealed_in_frame(project))
    return TargetPreview(rows, not shown.all(), ignored, notices)
