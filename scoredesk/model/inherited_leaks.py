"""A variable that is made from a leak is one too, even where the formula hides the signs."""

from collections.abc import Mapping

from scoredesk.model.leakage import Leak
from scoredesk.project.formulas import formulas_among
from scoredesk.project.state import Project


def with_inherited(project: Project, leaks: Mapping[str, Leak]) -> dict[str, Leak]:
    """A suspect that the analyst has forced in is cleared, and passes nothing on."""
    found = dict(leaks)
    suspects = leaks.keys() - project.selection.forced
    formulas = formulas_among(project, project.derived if suspects else ())
    for name in formulas.derived:
        for source in formulas.behind([name])[1:]:
            if source in suspects and (
                name not in found or leaks[source].plain > found[name].plain
            ):
                leak = leaks[source]
                found[name] = Leak(f"It is made from {source!r}. {leak.reason}", leak.plain)
    return found
