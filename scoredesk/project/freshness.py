"""Whether a project's model still follows from the project. Found by comparing, never stored."""

from scoredesk.core.errors import ScoreDeskError, listed
from scoredesk.project.fitted_model import FitInputs, Model, Status
from scoredesk.project.state import Project

_CHANGES = {
    "fingerprint": "the data has changed",
    "target": "the target has changed",
    "weight": "the weights have changed",
    "weight_kind": "the kind of the weights has changed",
    "group": "the group column has changed",
    "split": "the samples have changed",
    "date": "the date column has changed",
    "selection": "the selection settings have changed",
}


def fit_inputs_of(project: Project) -> FitInputs:
    return FitInputs(
        project.data.fingerprint,
        project.target,
        project.weight,
        project.date,
        project.split,
        project.selection,
        project.weight_kind,
        project.group,
    )


def out_of_date(project: Project) -> str:
    """Why the model is out of date, as a clause; empty if it is current, or there is none."""
    # Kept on the snapshot like a cached property: a page asks many times, of thousands of bins.
    known: dict[str, str] = vars(project)
    if "_out_of_date" not in known:
        known["_out_of_date"] = _compare(project)
    return known["_out_of_date"]


def _compare(project: Project) -> str:
    model = project.model
    if model is None:
        return ""
    now = fit_inputs_of(project)
    for field, change in _CHANGES.items():
        if getattr(now, field) != getattr(model.fit_inputs, field):
            return change
    judged = {verdict.name: verdict for verdict in model.selection_results}
    if changed := sorted(judged.keys() ^ set(project.predictors)):
        return f"the role of {listed(changed, 3)} has changed"
    marked, edited = [], []
    for name, verdict in judged.items():
        variable = project.variables[name]
        if variable.included == (verdict.status is Status.EXCLUDED):
            marked.append(name)
        if (variable.current and variable.current.bins) != verdict.bins:
            edited.append(name)
    if edited:
        return f"the bins of {listed(edited, 3)} have changed"
    return f"the choice to include {listed(marked, 3)} has changed" if marked else ""


def current_model(project: Project) -> Model:
    """The model, for whatever must never use one that is out of date."""
    if project.model is None:
        raise ScoreDeskError("There is no model yet: fit one first.")
    if why := out_of_date(project):
        raise ScoreDeskError(f"The model is out of date, because {why}: fit it again.")
    return project.model
