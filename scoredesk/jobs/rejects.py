"""Inferring the outcomes of declined applicants, and learning the bins and the model again."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

import pandas as pd

from scoredesk.core.errors import ScoreDeskError
from scoredesk.core.target import match_levels
from scoredesk.data.dataset import Dataset
from scoredesk.io.reject_table import RejectTable, describe_rejects
from scoredesk.jobs.bin import draw_samples
from scoredesk.jobs.fit import fit
from scoredesk.model.reject_inference import infer, without_inference
from scoredesk.plugin_host.registry import Registry
from scoredesk.project import settings as set_up
from scoredesk.project.freshness import current_model
from scoredesk.project.read_options import ReadOptions
from scoredesk.project.rejects import InferenceSettings, RejectSource
from scoredesk.project.state import Project
from scoredesk.runtime.parallel import Progress, no_progress


@dataclass(frozen=True, eq=False)
class WantedRejects:
    """A `table` of their own, or `values` and `blank`s of the target. With neither, as before."""

    table: Path | pd.DataFrame | None = None
    options: ReadOptions = field(default_factory=ReadOptions)
    values: Sequence[str] = ()
    blank: bool = False

    def __post_init__(self) -> None:
        if self.table is not None and (self.values or self.blank):
            raise ScoreDeskError("Rejects come from a table or from the target, not from both.")


@dataclass(frozen=True)
class Inferred:
    """`notices` tell what had to be repaired in reading the rejects."""

    project: Project
    notices: tuple[str, ...]


def infer_rejects(
    project: Project,
    dataset: Dataset,
    registry: Registry,
    wanted: WantedRejects,
    settings: InferenceSettings,
    progress: Progress = no_progress,
) -> Inferred:
    """Score the rejects by a model of the accepts, then bin and fit again on both."""
    if project.target is None:
        raise ScoreDeskError("Choose a target first.")
    if project.data.sampled:
        raise ScoreDeskError(
            "Reject inference needs all the rows in memory, and this table's stay in its engine."
        )
    for name in settings.keep:
        project.variable(name)
    project, table = _with_source(without_inference(project), dataset, wanted)
    project = draw_samples(project, dataset)
    notices = table.read(project, dataset.frame)[1] if table else []
    project = infer(project, dataset, registry, settings, progress)
    project = fit(project, dataset, registry, progress)
    assert project.inference is not None
    if table:
        for model in (project.inference.base, current_model(project)):
            table.check_units(project, model)
    return Inferred(project, tuple(f"In the rejects, {notice}" for notice in notices))


def remove_inference(project: Project) -> Project:
    """Back to the accepts alone. It forgets its rejects, and is offered any other model's."""
    if project.inference is None:
        raise ScoreDeskError("This model has no reject inference.")
    others = (one.rejects for one in project.candidates.values() if one and one.rejects)
    return replace(without_inference(project), rejects=next(others, None))


def _with_source(
    project: Project, dataset: Dataset, wanted: WantedRejects
) -> tuple[Project, RejectTable | None]:
    if wanted.table is not None:
        source, table = describe_rejects(wanted.table, wanted.options)
        return replace(project, rejects=source), table
    if wanted.values or wanted.blank:
        return _marked_by_target(project, dataset, wanted), None
    if project.rejects is None:
        raise ScoreDeskError(
            "Say where the rejects are: in a table of their own, or under a value or a blank of "
            "the target."
        )
    return project, None


def _marked_by_target(project: Project, dataset: Dataset, wanted: WantedRejects) -> Project:
    """A value that marks rejects is no outcome, so the target sets it aside."""
    target = project.target
    assert target is not None
    levels = dataset.values_in(project, target.column, numeric=False).levels or ()
    values = match_levels(wanted.values, levels, target.column)
    if events := [value for value in values if value in target.events]:
        raise ScoreDeskError(f"{events[0]!r} is the bad outcome, so it cannot mark the rejects.")
    aside = replace(target, excluded=tuple(dict.fromkeys((*target.excluded, *values))))
    source = RejectSource(values=values, blank=wanted.blank)
    return replace(set_up.set_target(project, aside), rejects=source)
