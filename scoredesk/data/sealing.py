"""Keeping a project's record of its samples, and noting when learnt rows get among the sealed."""

import math
from dataclasses import replace

import numpy as np

from scoredesk.core.errors import ScoreDeskError
from scoredesk.core.lots import scrambled
from scoredesk.core.samples import Sample
from scoredesk.data.dataset import Dataset
from scoredesk.data.sample_assignment import Divider
from scoredesk.data.witnesses import Search, choose_witnesses
from scoredesk.project.log_entry import now
from scoredesk.project.seal import Breach, BrokenSeal, Draw
from scoredesk.project.settings import holds_work, sampling_of
from scoredesk.project.state import Project


def with_draw(project: Project, dataset: Dataset) -> Project:
    """The project with a record of its present samples, and of the breach if they are one."""
    before = project.draw
    if project.target is None or (before and before.sampling == sampling_of(project)):
        return project
    if before and before.sampling.split.pool != project.split.pool and not holds_work(project):
        # Nothing rests on the samples yet, so the shares are made exact among these rows.
        project = replace(project, draw=replace(before, quotas=None))
    divider = dataset.divider(project)
    if before is not None and holds_work(project):
        learnt = dataset.divider_for(before.sampling, before)
        if _sealed_after_learning(learnt, divider):
            project = broken(project, Breach.REDRAWN)
    return _recorded(project, dataset, divider)


def drawn_on_changed_data(project: Project, dataset: Dataset) -> Project:
    """Keep the rows of changed data in their samples, and break the seal where that fails."""
    if project.exclusions:  # they move no row, and may leave none until the analyst mends them
        drawn = drawn_on_changed_data(replace(project, exclusions=()), dataset)
        return replace(drawn, exclusions=project.exclusions)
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
    search = Search(theirs.witnesses, replace(ours, earlier=theirs))
    return bool((ours.samples[search.found] == Sample.TEST).any())


def broken(project: Project, cause: Breach) -> Project:
    return replace(project, broken_seal=project.broken_seal or BrokenSeal(now(), cause))


def _breached(project: Project, cause: Breach) -> Project:
    return broken(project, cause) if holds_work(project) else project


def _recorded(project: Project, dataset: Dataset, divider: Divider) -> Project:
    draw = Draw(
        divider.sampling,
        divider.keys.id_column,
        divider.keys.columns,
        divider.quotas,
        len(divider.samples),
        _test_digest(divider),
        choose_witnesses(divider),
    )
    recorded = replace(project, draw=draw)
    dataset.divide_alike(project, recorded)
    return recorded


def _test_digest(divider: Divider) -> str:
    """The same for the same rows in any order, whether or not their outcomes are known yet."""
    return f"{scrambled(divider.identities[divider.drawn == Sample.TEST]).sum():016x}"


def _has_columns(dataset: Dataset, draw: Draw) -> bool:
    needed = draw.key_columns if draw.id_column is None else [draw.id_column]
    return {*needed, *draw.sampling.outcome_columns}.issubset(dataset.frame.columns)


def _all_in_place(project: Project, dataset: Dataset) -> bool:
    """Whether numbered rows fall as they did, as when the only change is a new column."""
    draw, divider = project.draw, dataset.divider(project)
    found = len(divider.samples), _test_digest(divider)
    return draw is not None and found == (draw.rows, draw.test_digest)


def _are_matched(before: Draw | None, divider: Divider) -> bool:
    """Whether the test sample is free of the rows that were learnt from, as far as can be seen."""
    by_lot = not divider.sampling.split.marks(Sample.TEST)
    if before is None:
        return not by_lot
    by_values = before.id_column is None
    if by_values and _test_digest(divider) == before.test_digest:
        return True
    search, sealed = Search(before.witnesses, divider), divider.samples == Sample.TEST
    if sealed[search.found].any():
        return False
    if not by_lot or divider.sampling.group is not None or divider.sampling.split.hash_by:
        return not search.finds_disguised(sealed)
    # As many rows as before, but other ones: some were corrected, however few.
    if by_values and len(sealed) == before.rows:
        return False
    if search.finds_repeated():
        return False
    # Where most rows are strangers, they may all have been edited past recognition.
    expected = search.sought * min(1, len(sealed) / before.rows)
    if len(search.found) < 2 / 3 * expected - math.sqrt(expected):
        return False
    # A disguised row draws a new lot, so one in any sample stands for others among the sealed.
    return not search.finds_disguised(np.ones_like(sealed))


def _sealed_after_learning(before: Divider, after: Divider) -> bool:
    learnt, sealed = before.samples <= Sample.VALIDATION, after.samples == Sample.TEST
    if before.sampling.counts != after.sampling.counts:
        learnt, sealed = before.in_frame(learnt), after.in_frame(sealed)
    return bool((learnt & sealed).any())
