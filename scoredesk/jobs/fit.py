"""Fitting a project's model, and taking a fit into a project that may have changed meanwhile."""

from scoredesk.core.errors import ScoreDeskError
from scoredesk.data.dataset import Dataset
from scoredesk.data.suggestions import Likeness, suggestions
from scoredesk.jobs.bin import adopt_waiting, check_and_bin
from scoredesk.model.fit import fit_model
from scoredesk.model.fit_notices import HIGH_VIF
from scoredesk.model.grades.refitting import carried_over, with_refitted
from scoredesk.model.joint.own_bins import adopt_fitted_bins, ready_for_method
from scoredesk.model.reject_inference import infer
from scoredesk.model.score_range import keep_in_range
from scoredesk.plugin_host.registry import Registry
from scoredesk.project.candidates import each_model, in_model, open_model
from scoredesk.project.fitted_model import Model
from scoredesk.project.freshness import changed_since_fit, current_inference, out_of_date
from scoredesk.project.inherited_bins import to_refit
from scoredesk.project.state import Project
from scoredesk.project.term_names import with_current_names
from scoredesk.runtime.parallel import Progress, no_progress

__all__ = ["HIGH_VIF", "NothingSelected", "adopt_fit", "fit", "fit_each"]


class NothingSelected(ScoreDeskError):
    """No variable passed the selection. `model` says why, for each of them."""

    def __init__(self, model: Model, advice: str = "") -> None:
        super().__init__(model, advice)
        self.model, self._advice = model, advice

    def __str__(self) -> str:
        results = self.model.selection_results
        why = f" {results[0].name}: {results[0].reason}" if results else ""
        return f"No variable was selected, so there is no model.{why} {self._advice}".rstrip()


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
    a fit that is one of many, as in a grid search, and must predict something. An inherited card
    stays as it is, and the fit becomes a new model beside it.
    """
    if project.target is None:
        raise ScoreDeskError("Choose a target first.")
    project = to_refit(project)
    if project.inference and not current_inference(project):
        project = infer(project, dataset, registry, project.inference.settings, progress)
    binned = check_and_bin(ready_for_method(project), dataset, registry, progress)
    fitted = fit_model(binned, dataset, progress)
    assert fitted.model is not None
    if not (fitted.model.terms or allow_empty):
        raise NothingSelected(fitted.model, _likely_cause(project, dataset))
    return keep_in_range(carried_over(project.model, fitted, dataset, progress))


def fit_each(
    project: Project, dataset: Dataset, registry: Registry, progress: Progress = no_progress
) -> Project:
    """Fit every model that is out of date, or was never fitted."""
    for name, one in each_model(project).items():
        if one.model is None or (out_of_date(one) and not one.model.inherited):
            try:
                project = in_model(project, name, lambda own: fit(own, dataset, registry, progress))
            except ScoreDeskError as error:
                raise ScoreDeskError(f"{name!r} cannot be fitted. {error}") from error
    return project


def adopt_fit(now: Project, before: Project, fitted: Project) -> Project | None:
    """`now` with the model that `fit` made of `before`; None if that no longer follows from it.

    The analyst may have opened another model meanwhile.
    """
    if fitted.inference is not before.inference:  # it was made again, and so were all the bins
        return fitted if now == before else None
    if before.model_name not in now.candidates:
        return None
    own = open_model(now, before.model_name)
    model = with_current_names(fitted.model, own.variables)
    binned = adopt_fitted_bins(adopt_waiting(own, before, fitted), before, fitted)
    merged = keep_in_range(with_refitted(binned, model))
    return None if changed_since_fit(merged) else open_model(merged, now.model_name)


def _likely_cause(project: Project, dataset: Dataset) -> str:
    """In a table of counts, every combination has one good row and one bad, so nothing tells."""
    for one in suggestions(project, dataset.frame):
        if one.likeness is Likeness.COUNTS:
            return f"{one} If so, make it the weight, of the kind 'counts'."
    return ""
