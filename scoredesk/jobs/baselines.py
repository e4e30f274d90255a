"""Giving models the training figures that let them be monitored without their data."""

from collections.abc import Callable, Hashable
from contextlib import suppress
from dataclasses import replace
from functools import cache
from typing import TypeAlias

from scoredesk.core.errors import ScoreDeskError
from scoredesk.core.samples import Sample
from scoredesk.data.dataset import Dataset
from scoredesk.evaluation.monitoring.baseline import (
    count_baseline,
    is_current,
    saved_points,
    set_up_of,
    usable_baseline,
    with_baseline,
)
from scoredesk.jobs.open import open_data
from scoredesk.project.baseline import Baseline
from scoredesk.project.candidates import MOST_MODELS, each_model
from scoredesk.project.freshness import current_model
from scoredesk.project.state import Project
from scoredesk.runtime.parallel import Progress, no_progress

# Gives the project's own rows, or raises. It is called only if they are needed.
OwnRows: TypeAlias = Callable[[], Dataset]

# Saving leaves the project in memory as it was, and each later save would otherwise count again.
_counted: dict[Hashable, Baseline] = {}


def own_rows(
    project: Project, dataset: Dataset | None, progress: Progress = no_progress
) -> OwnRows:
    """Without `dataset`, the project's data file is tried once."""

    @cache
    def opened() -> Dataset | ScoreDeskError:
        try:
            return dataset or open_data(project, progress)
        except ScoreDeskError as error:
            return error

    def rows() -> Dataset:
        if isinstance(found := opened(), ScoreDeskError):
            raise found
        return found

    return rows


def ready_to_monitor(project: Project, own: OwnRows, progress: Progress = no_progress) -> Project:
    """The project with a baseline: on the present scale, unless that takes data which is gone."""
    model = current_model(project)
    if not model.counted or project.target is None:
        raise ScoreDeskError(
            "This card has no data of its own to set later rows against: give it data first."
        )
    if not model.terms:
        raise ScoreDeskError("No variable was selected, so there is no model to monitor.")
    baseline = usable_baseline(project)
    if baseline is not None and is_current(baseline, project):
        return project
    sealed = project.is_sealed(Sample.TEST)
    key = set_up_of(project), saved_points(project), model.intercepts, project.scaling, sealed
    if (counted := _counted.get(key)) is not None:
        return with_baseline(project, counted)
    try:
        counted = count_baseline(project, own(), progress)
    except ScoreDeskError as error:
        if baseline is not None:
            return project
        if _is_at_hand(own):
            raise
        raise ScoreDeskError(
            "This model was saved without the training figures that monitoring needs, so it needs "
            f"its data once: open the project with that data, and save it. {error}"
        ) from error
    if len(_counted) > 2 * MOST_MODELS:
        _counted.clear()
    _counted[key] = counted
    return with_baseline(project, counted)


def _is_at_hand(own: OwnRows) -> bool:
    with suppress(ScoreDeskError):
        own()
        return True
    return False


def with_baselines(project: Project, own: OwnRows, progress: Progress = no_progress) -> Project:
    """For saving. A model that cannot be monitored, as one that is out of date, stays as it is.

    So does one whose rows the engine fails to count.
    """
    shelved, model = dict(project.candidates), project.model
    for name, opened in each_model(project).items():
        with suppress(ScoreDeskError):
            ready = ready_to_monitor(opened, own, progress).model
            if (candidate := shelved[name]) is None:
                model = ready
            else:
                shelved[name] = replace(candidate, model=ready)
    return replace(project, model=model, candidates=shelved)
