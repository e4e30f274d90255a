"""An inherited card's bins in the editor, and the model of our own that a refit makes of it."""

import math
from dataclasses import replace

from scoredesk.core.bin_stats import BinStats
from scoredesk.core.binning import Binning
from scoredesk.core.bins import Bins
from scoredesk.core.limits import Trend
from scoredesk.core.model_settings import Scaling
from scoredesk.core.target import Kind
from scoredesk.project.candidates import copy_model, in_model, unused_name
from scoredesk.project.fitted_model import Term
from scoredesk.project.state import ColumnType, Project

_MOST_OWN_DECIMALS = 2
# A bin under this share is flagged in the editor, and a refit tempers such a bin of blanks.
_USUAL_MIN_SHARE = 0.05


def no_counts(bins: Bins) -> BinStats:
    return BinStats(Kind.BINARY, ((0.0,) * bins.size,) * 3)


def bins_to_edit(term: Term) -> Bins:
    """The card's bins, with each interval that has no points joined to its neighbour."""
    bins = term.bins
    assert term.written is not None
    scored = [at for at in range(bins.regular) if term.written.points[at] is not None]
    if not bins.numeric or not scored or len(scored) == bins.regular:
        return bins
    cuts = tuple(low for at in scored[1:] if (low := bins.bounds(at)[0]) > -math.inf)
    homes = (scored.index(home) if home in scored else home + bins.size for home in bins.homes)
    return Bins(cuts, None, bins.special, tuple(homes))


def with_card_in_editor(project: Project) -> Project:
    """The open, inherited card's bins as hand-made ones, which wait to be counted."""
    assert project.model is not None
    changed = {}
    for term in project.model.terms:
        variable, bins = project.variables.get(term.name), bins_to_edit(term)
        if variable and bins.numeric == (variable.type is ColumnType.NUMBER):
            method = project.method_for(term.name)
            share = method.limits.min_share or _USUAL_MIN_SHARE
            binning = Binning(bins, no_counts(bins), method, Trend.NONE, share, hand_edited=True)
            changed[term.name] = replace(variable, binning=binning, stale=True, failure="", pins=())
    return project.with_variables(changed)


def to_refit(project: Project) -> Project:
    """The project with a model open that a fit may replace, which an inherited card never is.

    The new model keeps the card's variables, with their bins as they stand in the editor. The
    card gets its own bins back.
    """
    model, name, scaling = project.model, project.model_name, project.scaling
    if model is None or not model.inherited:
        return project
    is_a_copy = name != project.champion and any(
        other and (other.model, other.scaling) == (model, scaling)
        for other in project.candidates.values()
    )
    if not is_a_copy:
        project = copy_model(project, unused_name(project, f"{name[:48]} refitted"))
        project = in_model(project, name, with_card_in_editor)
    policy = project.policy if scaling.gives_odds else replace(project.policy, cutoff=None)
    grades = project.grades if scaling.gives_odds else None
    forced = [
        name
        for name in model.names
        if name in project.predictors and project.variables[name].included
    ]
    project = replace(
        project, selection=replace(project.selection, forced=(*project.selection.forced, *forced))
    )
    return replace(project, model=None, scaling=own_scaling(scaling), policy=policy, grades=grades)


def own_scaling(scaling: Scaling) -> Scaling:
    """For a model that is fitted from a card's bins: the card's scale, if it has one."""
    if not scaling.as_written:
        return scaling
    if not scaling.gives_odds:
        return Scaling(higher_is_riskier=scaling.higher_is_riskier)
    return replace(scaling, as_written=False, decimals=min(scaling.decimals, _MOST_OWN_DECIMALS))
