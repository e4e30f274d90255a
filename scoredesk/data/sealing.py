"""Keeping a project's record of its samples, and noting when learnt rows get among the sealed."""

import math
from dataclasses import replace

from scoredesk.core.errors import ScoreDeskError
from scoredesk.core.samples import Sample
from scoredesk.data.dataset import Dataset
from scoredesk.data.sample_assignment import Divider
from scoredesk.data.witnesses import choose_witnesses, look_for
from scoredesk.project.log_entry import now
from scoredesk.project.seal import Breach, BrokenSeal, Draw
from scoredesk.project.settings import holds_work, sampling_of
from scoredesk.project.state import Project

# About 2% of the witnesses.
_BEYOND_CHANCE = 5


def with_draw(project: Project, dataset: Dataset) -> Project:
    """The project with a record of its present samples, and of the breach if they are one."""
    before = project.draw
    if project.target is None or (before and before.sampling == sampling_of(project)):
        return project
    divider = dataset.divider(project)
    if before is not None and holds_work(project):
        learnt = dataset.divider_for(before.sampling, before)
        if _sealed_after_learning(learnt, divider):
            project = broken(project, Breach.REDRAWN)
    return _recorded(project, dataset, divider)


def drawn_on_changed_data(project: Project, dataset: Dataset) -> Project:
    """Keep the rows of changed data in their samples, and break the seal where that fails."""
    if project.draw is not None and not _has_columns(dataset, project.draw):
        project = replace(project, draw=None)
    try:
        if project.split.by_row_number and not _all_in_place(project, dataset):
            by_values = replace(project.split, by_row_number=False)
            project = replace(project, split=by_values, draw=None)
        divider = dataset.divider(project)
    except ScoreDeskError:  # the Data page will name the cause
        return _breached(replace(project, draw=None), Breach.UNMATCHED)
    if (divider.samples == Sample.TEST).any() and not _are_matched(project.draw, divider):
        project = _breached(project, Breach.UNMATCHED)
    return _recorded(project, dataset, divider)


def has_learnt_from_test(other: Project, project: Project, dataset: Dataset) -> bool:
    """Whether another project is seen to have learnt from rows of this one's test sample."""
    theirs = other.draw
    if theirs is None or not _has_columns(dataset, theirs):
        return False
    ours = dataset.divider(project)
    seen = look_for(theirs.witnesses, replace(ours, earlier=theirs))
    return bool((ours.samples[seen.same] == Sample.TEST).any())


def broken(project: Project, cause: Breach) -> Project:
    return replace(project, broken_seal=project.broken_seal or BrokenSeal(now(), cause))


def _breached(project: Project, cause: Breach) -> Project:
    return broken(project, cause) if holds_work(project) else project


def _recorded(project: Project, dataset: Dataset, divider: Divider) -> Project:
    keys, witnesses = divider.keys.columns, choose_witnesses(divider)
    draw = Draw(divider.sampling, keys, divider.quotas, len(divider.samples), witnesses)
    recorded = replace(project, draw=draw)
    dataset.divide_alike(project, recorded)
    return recorded


def _has_columns(dataset: Dataset, draw: Draw) -> bool:
    strata = draw.quotas and draw.quotas.column
    needed = {*draw.key_columns, strata or draw.sampling.target.column}
    return needed.issubset(dataset.frame.columns)


def _all_in_place(project: Project, dataset: Dataset) -> bool:
    """Whether numbered rows fall as they did, as when the only change is a new column."""
    draw, divider = project.draw, dataset.divider(project)
    found = len(divider.samples), choose_witnesses(divider)
    return draw is not None and found == (draw.rows, draw.witnesses)


def _are_matched(before: Draw | None, divider: Divider) -> bool:
    by_lot = divider.sampling.split.column is None
    if before is None:
        return not by_lot
    seen, sealed = look_for(before.witnesses, divider), divider.samples == Sample.TEST
    if (seen.same & sealed).any():
        return False
    if not by_lot or divider.sampling.group is not None:
        return bool((seen.edited & sealed).sum() < _BEYOND_CHANCE)
    if (seen.repeats & sealed).sum() >= _BEYOND_CHANCE:
        return False
    # An edited row draws a new lot. Where most rows are strangers, they may all have been edited.
    expected = seen.sought * min(1, len(sealed) / before.rows)
    recognised = seen.same.sum() >= 2 / 3 * expected - math.sqrt(expected)
    return bool(recognised and seen.edited.sum() < _BEYOND_CHANCE + 2 * seen.by_chance)


def _sealed_after_learning(before: Divider, after: Divider) -> bool:
    learnt, sealed = before.samples <= Sample.VALIDATION, after.samples == Sample.TEST
    if before.sampling.counts != after.sampling.counts:
        learnt, sealed = before.in_frame(learnt), after.in_frame(sealed)
    return bool((learnt & sealed).any())
