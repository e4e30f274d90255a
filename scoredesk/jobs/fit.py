"""Fitting a project's model, and taking a fit into a project that may have changed meanwhile."""

from dataclasses import replace

from scoredesk.core.errors import ScoreDeskError
from scoredesk.data.dataset import Dataset
from scoredesk.jobs.bin import adopt_waiting, bin_waiting
from scoredesk.model.fit import fit_model
from scoredesk.plugin_host.registry import Registry
from scoredesk.project.fitted_model import Model
from scoredesk.project.freshness import changed_since_fit
from scoredesk.project.state import Project
from scoredesk.runtime.parallel import Progress, no_progress


class NothingSelected(ScoreDeskError):
    """No variable passed the selection. `model` says why, for each of them."""

    def __init__(self, model: Model) -> None:
        super().__init__(model)
        self.model = model

    def __str__(self) -> str:
        results = self.model.selection_results
        why = f" {results[0].name}: {results[0].reason}" if results else ""
        return f"No variable was selected, so there is no model.{why}"


def fit(
    project: Project,
    dataset: Dataset,
    registry: Registry,
    progress: Progress = no_progress,
    *,
    allow_empty: bool = False,
) -> Project:
    """Bin what waits, select variables and fit the model.

    A model without variables gives every row one score, so it is refused. `allow_empty` is for
    a fit that is one of many, as in a grid search, and must predict something.
    """
    if project.target is None:
        raise ScoreDeskError("Choose a target first.")
    fitted = fit_model(bin_waiting(project, dataset, registry, progress), dataset, progress)
    assert fitted.model is not None
    if not (fitted.model.terms or allow_empty):
        raise NothingSelected(fitted.model)
    return fitted


def adopt_fit(now: Project, before: Project, fitted: Project) -> Project | None:
    """`now` with the model that `fit` made of `before`; None if that no longer follows from it."""
    merged = replace(adopt_waiting(now, before, fitted), model=fitted.model)
    return None if changed_since_fit(merged) else merged
