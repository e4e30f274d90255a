"""The variables that the joint fit considers, of those that pass the screening."""

from collections.abc import Callable

from scoredesk.core.bin_stats import BinStats
from scoredesk.model.joint.fine_classes import is_settled
from scoredesk.model.regression import Regression
from scoredesk.model.screening import Screening
from scoredesk.model.stepwise import Refusal, Stepwise
from scoredesk.project.fitted_model import Status
from scoredesk.project.state import Project

# With more variables than this, a stepwise regression on their WoE chooses among them first.
MOST_VARIABLES = 80

_SEPARATES = (
    Status.SEPARATES,
    "All that it tells is that some rows are events, without error. If it is a knock-out rule, "
    "apply it before the card, or force it in.",
)


def shortlist(
    project: Project, screening: Screening, tick: Callable[[], None]
) -> tuple[list[str], dict[str, Refusal]]:
    """Their names, strongest first, and why the others are left out."""
    limits = project.selection
    design = screening.design([one.name for one in screening.selection_results if one.kept])
    refusals: dict[str, Refusal] = {
        name: _SEPARATES
        for name, tally in zip(design.names, design.tallies, strict=True)
        if _separates(tally) and not (limits.allow_separation or name in limits.forced)
    }
    if len(design.names) > MOST_VARIABLES:
        stepwise = Stepwise(Regression(design, tick), limits)
        stepwise.run()
        for column, (status, reason) in stepwise.refusals.items():
            name = design.names[column - 1]
            binning = project.variables[name].binning
            if not (name in limits.forced or (binning and is_settled(binning))):
                refusals[name] = status, f"In a first selection on WoE: {reason}"
    return [name for name in design.names if name not in refusals], refusals


def _separates(tally: BinStats) -> bool:
    """Whether some bins hold only events, and no two others hold both classes."""
    pure = tally.pure
    return bool(tally.matrix[1, pure].any() and ((tally.count > 0) & ~pure).sum() < 2)
