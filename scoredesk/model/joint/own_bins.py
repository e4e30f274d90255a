"""A joint card's bins as a project's own: keeping them, and going back to the binner's."""

from collections.abc import Mapping
from dataclasses import replace

from scoredesk.core.binning import Binning
from scoredesk.core.model_settings import FitMethod
from scoredesk.model.chance import chance
from scoredesk.project.settings import outdate
from scoredesk.project.state import Project


def with_binnings(project: Project, binnings: Mapping[str, Binning]) -> Project:
    return project.with_variables(
        {name: replace(project.variables[name], binning=one) for name, one in binnings.items()}
    )


def as_binned_alone(project: Project) -> Project:
    """So that a refit screens each variable on the same bins as the first fit did.

    Edited bins are screened as they are, unless they would fail only for being weak alone, as a
    joint fit's may well be.
    """
    limits = project.selection

    def judged_alone(binning: Binning) -> bool:
        weak = binning.tally.strength < limits.least_strength(binning.tally.kind)
        return not binning.hand_set or weak or chance(binning) > limits.max_chance

    current = ((name, variable.current) for name, variable in project.variables.items())
    alone = {name: one.alone for name, one in current if one and one.alone and judged_alone(one)}
    return with_binnings(project, alone)


def ready_for_method(project: Project) -> Project:
    """For a regression on WoE, a joint fit's bins are found again by the binner."""
    joint = [] if project.selection.method is FitMethod.JOINT else _binned_jointly(project)
    return outdate(project, joint) if joint else project


def incumbents(project: Project) -> list[str]:
    """The variables of the joint card that a fit would revise; none if it would start afresh."""
    model = project.model
    return model.names if model and model.joint and _binned_jointly(project) else []


def _binned_jointly(project: Project) -> list[str]:
    current = ((name, variable.current) for name, variable in project.variables.items())
    return [name for name, one in current if one and one.alone and not one.hand_work]


def adopt_fitted_bins(now: Project, before: Project, fitted: Project) -> Project:
    """Take the bins that a fit of `before` changed, unless the analyst has changed them too."""
    found = {}
    for name in fitted.predictors:
        old, new, variable = before.variables[name], fitted.variables[name], now.variables.get(name)
        if new.binning is old.binning or new.binning is None or variable is None:
            continue
        same_limits = variable.pins == old.pins and now.method_for(name) == before.method_for(name)
        if (
            same_limits
            and variable.current
            and variable.current in (old.current, new.binning.alone)
        ):
            found[name] = new.binning
    return with_binnings(now, found) if found else now
