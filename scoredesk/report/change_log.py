"""How the bins came to be: the binner and its limits, and what the analyst changed, and why."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from scoredesk.core.bin_stats import STRENGTH_NAMES
from scoredesk.core.binning import Binning
from scoredesk.core.limits import Method
from scoredesk.core.target import Kind
from scoredesk.plugin_host.registry import installed
from scoredesk.project.log_entry import Change
from scoredesk.project.ordering import cut_name
from scoredesk.project.state import Project, Variable
from scoredesk.report.cells import DECIMAL, table
from scoredesk.report.content import Block, Bullets, Section


def changes_section(project: Project, kind: Kind) -> Section:
    summary, strength = "What was decided, in order, and why.", STRENGTH_NAMES[kind]
    if not project.changes:
        return Section("Change log", summary, ("No change has been logged.",))
    rows = (
        (
            one.local_time,
            one.variable or "(project)",
            one.action,
            one.before,
            one.after,
            *(map(DECIMAL.of, one.strength) if one.strength else ("", "")),
            one.reason,
        )
        for one in project.changes
    )
    strengths = f"{strength} before", f"{strength} after"
    header = ("Time", "Variable", "Change", "Before", "After", *strengths, "Reason")
    about = "Times are on the clock of whoever made the change."
    return Section("Change log", summary, (table("", header, rows, about),))


def changes_by_variable(project: Project) -> dict[str, list[Change]]:
    found = defaultdict[str, list[Change]](list)
    for change in project.changes:
        found[change.variable].append(change)
    return dict(found)


def worked_on(variable: Variable) -> bool:
    return variable.reviewed or variable.hand_edited or bool(variable.pins)


def decisions(variable: Variable, changes: Sequence[Change]) -> list[Block]:
    """For the section of a variable that has bins."""
    binning = variable.binning
    assert binning is not None
    options = (f"{name} = {value}" for name, value in binning.method.options.items())
    proposer = ", ".join([binner_name(binning.method), *options])
    loosely = " A hand edit need not keep them." if binning.hand_edited else ""
    blocks: list[Block] = [f"Binner: {proposer}. Limits: {', '.join(_limits(binning))}.{loosely}"]
    if binning.bins.ordered:
        blocks.append(f"Order of the levels: {'; '.join(variable.order)}.")
    if variable.pins:
        pins = ", ".join(cut_name(pin, variable.order or None) for pin in variable.pins)
        blocks.append(f"Pinned cuts: {'before ' if variable.order else ''}{pins}.")
    if reasons := [f"{c.local_time}, {c.action}: {c.reason}" for c in changes if c.reason]:
        blocks.append(Bullets("Reasons given", tuple(reasons)))
    return blocks


def binner_name(method: Method) -> str:
    binner = installed().binners.get(method.binner)
    return binner.name if binner else method.binner


def _limits(binning: Binning) -> Iterator[str]:
    limits, kind = binning.method.limits, binning.tally.kind
    yield f"max bins {limits.max_bins or 'auto'}"
    size = f"min bin size {100 * binning.min_share:.3g}%"
    yield f"{size} (auto)" if limits.min_share is None else size
    if kind is Kind.BINARY and limits.min_events > 1:
        yield f"min events {limits.min_events:,}"
    if binning.bins.in_order and kind is not Kind.MULTICLASS:
        yield f"trend {limits.trend}"
    if limits.min_gap is not None:
        measure = "WoE" if kind is Kind.BINARY else "mean"
        yield f"min {measure} gap {limits.min_gap:g}"
    if limits.max_p_value is not None:
        yield f"max p-value {limits.max_p_value:g}"
