"""Recalibrating the open model, as a new one beside it."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from numbers import Real

import numpy as np
import pandas as pd

from scoredesk.core.arrays import Bools
from scoredesk.core.errors import ScoreDeskError
from scoredesk.core.samples import Sample, read_start
from scoredesk.data.dataset import Dataset
from scoredesk.evaluation.monitoring.maturity import with_mature_outcomes
from scoredesk.evaluation.monitoring.reference import Reference
from scoredesk.evaluation.monitoring.rows import Asked, LaterRows, joined, with_numbered_groups
from scoredesk.jobs.baselines import own_rows, ready_to_monitor
from scoredesk.jobs.later_sources import Later, reader_of
from scoredesk.jobs.monitor import notes_of, read_files
from scoredesk.jobs.open import open_data
from scoredesk.model.card import Scorecard, current_card
from scoredesk.model.grades.recalibrate import Aim, Basis, own_basis, recalibrated
from scoredesk.project.candidates import copy_model, unused_name
from scoredesk.project.freshness import current_model
from scoredesk.project.monitoring import InEngine
from scoredesk.project.read_options import ReadOptions
from scoredesk.project.recalibration import Adjust, Recalibration
from scoredesk.project.state import Project
from scoredesk.runtime.parallel import Progress, no_progress


@dataclass(frozen=True, eq=False)
class Source:
    """Later rows, or one of the project's own samples. `since` and `before` are dates as typed."""

    rows: Sequence[Later] | Sample
    options: ReadOptions = field(default_factory=ReadOptions)
    since: str = ""
    before: str = ""

    @classmethod
    def chosen(cls, data: Sequence[Later] | None, sample: Sample | None, aim: Aim) -> "Source":
        """A long-run rate is met on the training sample, unless other rows are named."""
        if data is not None and sample is not None:
            raise ScoreDeskError("Give either later rows or one of the project's samples.")
        if data is None and sample is None and aim.rate is None:
            raise ScoreDeskError("Give later rows, a sample or a long-run rate to recalibrate to.")
        if data is not None:
            return cls(data)
        return cls(Sample.TRAINING if sample is None else sample)


def aim_of(project: Project, slope: bool, rate: float | None, move_points: bool) -> Aim:
    """A card without probabilities has no slope to keep."""
    slope = slope or (rate is None and not project.scaling.gives_odds)
    plain = Adjust.INTERCEPT if rate is None else Adjust.RATE
    rate = float(rate) if isinstance(rate, Real) else rate  # NumPy's numbers cannot be saved
    return Aim(Adjust.SLOPE if slope else plain, rate, bool(move_points))


def read_basis(
    project: Project, dataset: Dataset | None, source: Source, progress: Progress = no_progress
) -> Basis:
    """Without `dataset`, the project's own data is read only if it is needed."""
    current_card(project)
    since, before = read_start(source.since), read_start(source.before)
    if isinstance(source.rows, Sample):
        if since or before:
            raise ScoreDeskError("Dates choose among later rows, and not within a sample.")
        return own_basis(project, dataset or open_data(project), source.rows, progress)
    if len(source.rows) != 1:
        if any(isinstance(one, InEngine) for one in source.rows):
            raise ScoreDeskError("An engine recalibrates on one table, file or folder at a time.")
        read = read_files(project, source.rows, source.options, dataset, progress)
        return _basis_of(read.project, read.files, since, before, named=True)
    own = own_rows(project, dataset, progress)
    ready = ready_to_monitor(project, own, progress)
    reader = reader_of(ready, source.rows[0], source.options, own, progress)
    named = not isinstance(source.rows[0], pd.DataFrame)

    def basis_with(other: Scorecard | None, progress: Progress) -> Basis:
        later = reader.read(progress, Asked((since, before), by_term=False, other=other))
        basis = _basis_of(ready, [later], since, before, named=named)
        return basis if later.scores is None else replace(basis, recount=basis_with)

    return basis_with(None, progress)


def _basis_of(
    project: Project,
    files: Sequence[LaterRows],
    since: str | None,
    before: str | None,
    *,
    named: bool,
) -> Basis:
    later = with_numbered_groups(joined(files))
    if len(files) > 1:
        name = f"{len(files)} files from {files[0].name} to {files[-1].name}"
        later = replace(later, name=name, notes=tuple(notes_of(files)))
    _check_dated(project, files, since, before)
    within = _within(later, since, before)
    if not within.any():
        raise ScoreDeskError(" ".join((f"No row of {later.name} is in that period.", *later.notes)))
    later = with_mature_outcomes(project, later, files, within, keep_all=bool(before))
    name, outcome = later.name if named else "a table", later.outcome
    if later.dates is not None:
        known = within & outcome.usable
        dated = (known if known.any() else within) & ~np.isnat(later.dates)
        last = later.dates if later.last_dates is None else later.last_dates
        name += f" ({later.dates[dated].min()} to {last[dated].max()})" if dated.any() else ""
    if later.followed:
        followed = with_numbered_groups(later.followed)
        followed = followed.take(np.flatnonzero(_within(followed, since, before)))
        outcome = replace(outcome, design_effect=Reference(project).design_effect(followed))
    basis = Basis(name, later.bins, outcome, None, later.notes, later.scores, later.rescored)
    return basis.take(np.flatnonzero(within), "Rows outside the period are left out")


def _within(later: LaterRows, since: str | None, before: str | None) -> Bools:
    within = np.ones(len(later), np.bool_)
    if since and later.dates is not None:
        within &= later.dates >= np.datetime64(since)
    if before and later.dates is not None:
        within &= later.dates < np.datetime64(before)
    return within


def _check_dated(
    project: Project, files: Sequence[LaterRows], since: str | None, before: str | None
) -> None:
    undated = [one.name for one in files if one.dates is None]
    if undated and (since or before):
        column = project.monitoring.date or project.time
        lacking = f"has no column {column!r}" if column else "has no known date"
        raise ScoreDeskError(f"{undated[0]} {lacking}, so no period can be chosen.")


def recalibrate(
    project: Project,
    basis: Basis,
    aim: Aim,
    name: str | None = None,
    progress: Progress = no_progress,
) -> Project:
    """With a recalibrated copy of the open model open. The champion stays the same."""
    return as_new_model(project, recalibrated(project, basis, aim, progress), name)


def as_new_model(project: Project, done: Project, name: str | None) -> Project:
    """`done` is the project with its open model `recalibrated` in place."""
    copy = copy_model(project, offered_name(project) if name is None else name)
    return replace(done, candidates=copy.candidates)


def offered_name(project: Project) -> str:
    return unused_name(project, "Recalibrated")


def last_recalibration(project: Project) -> Recalibration:
    if not (done := current_model(project).recalibrations):
        raise ScoreDeskError(f"{project.model_name!r} has not been recalibrated.")
    return done[-1]
