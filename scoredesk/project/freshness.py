"""Whether a project's model still follows from the project. Found by comparing, never stored."""

from dataclasses import replace
from enum import Enum

from scoredesk.core.bins import Bins
from scoredesk.core.errors import ScoreDeskError, listed
from scoredesk.core.fixed_points import FixedPoints
from scoredesk.project.fitted_model import FitInputs, Model, Status
from scoredesk.project.formulas import meaning, row_meaning
from scoredesk.project.inference_basis import basis_of
from scoredesk.project.rejects import Inference
from scoredesk.project.state import ColumnType, Project, Role

_CHANGES = {
    "fingerprint": "the data has changed",
    "target": "the target has changed",
    "exclusions": "the exclusions have changed",
    "row_meaning": "what the exclusions or the target are made from has changed",
    "weight": "the weights have changed",
    "weight_kind": "the kind of the weights has changed",
    "group": "the group column has changed",
    "split": "the samples have changed",
    "date": "the date column has changed",
    "selection": "the selection settings have changed",
    "inference": "the reject inference has changed",
}


class Edit(Enum):
    """What was done to a variable after the fit."""

    ROLE = "the role of {} has changed"
    FORMULA = "what {} is made from has changed"
    TYPE = "the type of {} has changed"
    BINS = "the bins of {} have changed"
    FIGURES = "the WoE or mean used for {} has changed"
    POINTS = "the fixed points of {} have changed"
    INCLUSION = "the choice to include {} has changed"


def fit_inputs_of(project: Project) -> FitInputs:
    inputs, inference = _set_up_of(project), current_inference(project)
    return inputs if inference is None else replace(inputs, inference=inference.digest)


def current_inference(project: Project) -> Inference | None:
    """None also while it waits to be made again: its model may have learnt from rows now sealed."""
    inference, rejects = project.inference, project.rejects
    if inference is None or rejects is None or inference.source != rejects.identity:
        return None
    then = replace(inference.base.fit_inputs, selection=project.selection, date=project.date)
    same = then == _set_up_of(project) and inference.basis == basis_of(
        project, inference.base.names
    )
    return inference if same and not _rewritten(project, inference.base) else None


def _set_up_of(project: Project) -> FitInputs:
    return FitInputs(
        project.data.fingerprint,
        project.target,
        project.weight,
        project.date,
        project.split,
        project.selection,
        project.exclusion_rules,
        project.weight_kind,
        project.group,
        row_meaning=row_meaning(project),
    )


def out_of_date(project: Project) -> str:
    """Why the model may not be used, as a clause; empty if it is current, or there is none.

    Only what it was fitted under and its own variables count. An inherited card rests on
    nothing but what its columns mean.
    """
    model = project.model
    if model is None:
        return ""
    if model.inherited and project.target and project.target.kind is not model.kind:
        return _CHANGES["target"]
    if model.inherited:
        return _in_words(_rewritten(project, model) | _retyped(project, model))
    now = fit_inputs_of(project)
    for field, change in _CHANGES.items():
        if getattr(now, field) != getattr(model.fit_inputs, field):
            return change
    if rewritten := _rewritten(project, model):
        return _in_words(rewritten)
    return _in_words(
        {
            t.name: edit
            for t in model.terms
            if (edit := _edit(project, t.name, t.bins, t.tally.used, t.fixed))
        }
    )


def _rewritten(project: Project, model: Model) -> dict[str, Edit]:
    """The model's derived variables that the project would compute otherwise, or not at all."""
    formulas = model.formulas
    return {
        name: Edit.FORMULA
        for name in model.names
        if meaning(project, name)
        != (formulas.expression(name) if name in formulas.derived else None)
    }


def _retyped(project: Project, model: Model) -> dict[str, Edit]:
    return {
        term.name: Edit.TYPE
        for term in model.terms
        if (variable := project.variables.get(term.name)) is None
        or term.bins.numeric != (variable.type is ColumnType.NUMBER)
    }


def edited_candidates(project: Project) -> dict[str, Edit]:
    """The variables outside the model that differ from what its selection saw."""
    model = project.model
    if model is None or model.inherited:
        return {}
    seen = {one.name: one for one in model.selection_results}
    edits = {
        name: _edit(project, name, one.bins, one.used, included=one.status is not Status.EXCLUDED)
        for name, one in seen.items()
        if not one.kept
    }
    added = {name: Edit.ROLE for name in project.predictors if name not in seen}
    return {name: edit for name, edit in edits.items() if edit} | added


def changed_since_fit(project: Project) -> str:
    """Why a refit might give another model, as a clause; empty if it would give the same."""
    return out_of_date(project) or _in_words(edited_candidates(project))


def refit_notice(project: Project) -> str:
    """For a model that is current, though its selection saw other candidates; otherwise empty."""
    why = "" if out_of_date(project) else _in_words(edited_candidates(project))
    return why and (
        f"Since the fit, {why}. The model's own variables are unchanged, so its scores stand, "
        "but a refit might select other variables."
    )


def _edit(
    project: Project,
    name: str,
    bins: Bins | None,
    used: tuple[float, ...] | None,
    fixed: tuple[FixedPoints, ...] | None = None,
    *,
    included: bool = True,
) -> Edit | None:
    variable = project.variables.get(name)
    if variable is None or variable.role is not Role.PREDICTOR:
        return Edit.ROLE
    binning = variable.current
    now = None if binning is None else binning.bins
    # Identity first: a page asks many times, of thousands of bins.
    if now is not bins and now != bins:
        return Edit.BINS
    if binning is not None and binning.tally.used != used:
        return Edit.FIGURES
    if binning is not None and fixed is not None and fixed != binning.fixed:
        return Edit.POINTS
    return None if variable.included == included else Edit.INCLUSION


def _in_words(edits: dict[str, Edit]) -> str:
    return ", and ".join(
        kind.value.format(listed(names, 3))
        for kind in Edit
        if (names := [name for name, edit in edits.items() if edit is kind])
    )


def current_model(project: Project) -> Model:
    """The model, for whatever must never use one that is out of date."""
    if project.model is None:
        raise ScoreDeskError("There is no model yet: fit one first.")
    if why := out_of_date(project):
        raise ScoreDeskError(f"The model is out of date, because {why}: fit it again.")
    return project.model
