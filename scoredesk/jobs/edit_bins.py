"""The edits of a variable's bins, each counted on the training rows."""

from collections.abc import Iterable
from dataclasses import replace

from scoredesk.binning.copying import Copied, copy_bins
from scoredesk.binning.evidence.rounding import round_cuts
from scoredesk.binning.evidence.study import Study
from scoredesk.core.bins import Bins
from scoredesk.core.cumulative_counts import CumulativeCounts
from scoredesk.core.errors import ScoreDeskError
from scoredesk.project import settings
from scoredesk.project.ordering import cut_name, cuts_of
from scoredesk.project.state import Project

__all__ = ["Copied", "PinnedCut", "copy_bins", "pin_and_rebin", "round_cuts", "set_bins"]


class PinnedCut(ScoreDeskError):
    """An edit would remove a cut that is pinned."""


def set_bins(project: Project, name: str, bins: Bins, totals: CumulativeCounts) -> Project:
    """Make these a variable's hand-made bins. The project itself, if it has them already.

    `totals` is `Dataset.totals` of the variable, so that an edit costs no pass over the rows.
    """
    variable = project.variable(name)
    assert variable.binning is not None
    before, order = variable.binning.bins, totals.order
    if lost := {*variable.pins} & {*cuts_of(before, order)} - {*cuts_of(bins, order)}:
        raise PinnedCut(f"The cut at {cut_name(min(lost), order)} is pinned. Unpin it first.")
    if bins == before:
        return project
    edited = replace(variable, binning=variable.binning.edited(bins, totals), failure="")
    return project.with_variables({name: edited})


def pin_and_rebin(study: Study, pins: Iterable[float]) -> Project:
    """Make these the pinned cuts, and have the variable's binner find the rest."""
    pinned = replace(study, project=settings.set_pins(study.project, study.name, pins))
    return settings.set_binning(pinned.project, study.name, pinned.rebinned(pinned.totals))
