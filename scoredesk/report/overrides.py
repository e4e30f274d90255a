"""What was decided rather than estimated: the overrides, and the project's fallbacks."""

from collections.abc import Collection, Iterator

from scoredesk.core.binning import Binning
from scoredesk.core.overrides import FIGURE_NAMES, Fallback, Override
from scoredesk.core.target import Kind
from scoredesk.project.state import Project
from scoredesk.report.cells import AMOUNT, DECIMAL, table
from scoredesk.report.content import Block
from scoredesk.sdk.tables import Cell

_WHAT_FALLS_BACK = {
    "thin": "Blanks and special codes under the min bin size",
    "blank": "Blanks",
    "unseen": "Unseen categories, and other values whose bin had no training rows,",
}
_WHERE = {
    Fallback.NEUTRAL: "are neutral",
    Fallback.NEAREST: "score as the interval or group that is nearest in rate",
    Fallback.WORST: "score as their variable's worst bin",
}


def fallback_notes(project: Project) -> list[str]:
    """A sentence for each fallback that is not the default."""
    if project.target is None or project.target.kind not in FIGURE_NAMES:
        return []
    return [
        f"{_WHAT_FALLS_BACK[which]} {_WHERE[choice]}, unless they were placed or set by hand."
        for which, choice in vars(project.fallbacks).items()
        if choice is not Fallback.OWN
    ]


def override_notes(project: Project, names: Collection[str]) -> list[str]:
    """A sentence for each override of these variables, as for the head of an export."""
    return [
        f"{name}, {binning.bins.full_label(one.bin)[:200]}: the {FIGURE_NAMES[binning.tally.kind]} "
        f"is set by hand to {one.in_words(binning.bins)[:200]}. {one.reason}".strip()
        for name, binning, one in _overrides(project)
        if name in names
    ]


def override_blocks(project: Project, in_model: Collection[str]) -> list[Block]:
    def row(name: str, binning: Binning, one: Override) -> tuple[Cell, ...]:
        bins, tally = binning.bins, binning.tally
        figure = DECIMAL if tally.kind is Kind.BINARY else AMOUNT
        return (
            name,
            bins.full_label(one.bin),
            one.in_words(bins),
            figure.of(binning.estimated.encoding[one.bin]) if tally.count[one.bin] else "–",
            figure.of(tally.encoding[one.bin]),
            "yes" if name in in_model else "no",
            one.reason or "(none given)",
        )

    blocks: list[Block] = [*fallback_notes(project)]
    if rows := [row(*found) for found in _overrides(project)]:
        header = ("Variable", "Bin", "Set to", "Estimated", "Used", "In the model", "Reason")
        blocks.append(table("Overrides", header, rows, "Each WoE or mean that is set by hand."))
    return blocks


def _overrides(project: Project) -> Iterator[tuple[str, Binning, Override]]:
    for name in project.predictors:
        if binning := project.variables[name].current:
            yield from ((name, binning, one) for one in binning.overrides)
