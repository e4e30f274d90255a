"""Every variable's bins, as its evaluator describes them to the editor."""

from collections.abc import Sequence
from dataclasses import replace

from scoredesk.core.binning import Binning
from scoredesk.core.project import Project
from scoredesk.core.tally import STRENGTH_NAMES
from scoredesk.sdk import BinChart, BinView, Column, Figure, Table
from scoredesk.sdk.report import Bars, Block, Notice, Section
from scoredesk.sdk.tables import Cell
from scoredesk.workflow.binned import BinnedVariable
from scoredesk.workflow.parallel import Progress
from scoredesk.workflow.report.cells import COUNT, SHARE, figure, table
from scoredesk.workflow.report.history import binner_name, changes_by_variable, decisions, worked_on

# Beyond so many, a variable that is not in the model has no page and chart of its own.
_MOST_PAGES = 200


def bins_sections(
    project: Project, in_model: Sequence[str], classes: tuple[str, ...], progress: Progress
) -> list[Section]:
    """The model's variables come first, and then the others from the strongest down."""
    names = list(dict.fromkeys([*in_model, *project.ranked(project.predictors)]))
    pages, overview = list[Section](), list[tuple[Cell, ...]]()
    flat, rest, unbinned = [], [], []
    logged = changes_by_variable(project)
    header: tuple[str, ...] = ()
    titles: list[str] = []
    for at, name in enumerate(names):
        progress(at, len(names))
        variable = project.variables[name]
        if (binning := variable.current) is None:
            unbinned.append((name, variable.failure or "Its bins are waiting to be counted."))
            continue
        view = BinnedVariable(name, binning, classes).view
        bins = _bin_table(binning, view)
        header, titles = ("Variable", *bins.header), [metric.title for metric in view.metrics]
        flat.append([(name, *row) for row in bins.rows])
        size = COUNT.of(len(binning.occupied))
        marks = "yes" * (name in in_model), "yes" * variable.reviewed
        overview.append((name, size, *view.metrics, *marks, _origin(binning)))
        # Whatever the analyst has worked on keeps its page, however weak it is.
        if len(pages) < max(_MOST_PAGES, len(in_model)) or worked_on(variable) or name in logged:
            page = _page(name, binning, view, bins)
            state = "Reviewed" if variable.reviewed else "Not reviewed"
            summary = f"{'In the model. ' * (name in in_model)}{page.summary} {state}."
            history = decisions(variable, logged.get(name, []))
            pages.append(Section(name, summary, (*page.blocks, *history)))
        else:
            rest.append(flat[-1])

    def listing(title: str, some: list[list[tuple[Cell, ...]]]) -> Table:
        return table(title, header, (row for rows in some for row in rows))

    blocks: list[Block] = []
    if overview:
        columns = ("Variable", "Bins", *titles, "In the model", "Reviewed", "How binned")
        blocks.append(table("Variables", columns, overview))
    if unbinned:
        blocks.append(table("Variables without bins", ("Variable", "Why"), unbinned))
    if rest:
        pages.append(
            Section("Further variables", "The weakest, without charts.", (listing("Bins", rest),))
        )
    summary = "Each variable's bins, counted on the training sample."
    sections = [Section("Bins", summary, tuple(blocks), tuple(pages))]
    if flat:
        every = (listing("", flat),)
        sections.append(Section("All bins", "Every bin in one table.", every, printable=False))
    return sections


def _bin_table(binning: Binning, view: BinView) -> Table:
    tally, flags = binning.tally, binning.flags
    rows = (
        (
            binning.bins.label(at),
            COUNT.of(tally.count[at]),
            SHARE.of(tally.share[at]),
            *(figure(Figure(c.key, c.title, c.style, c.help), c.values[at]) for c in view.columns),
            ", ".join(flags[at]),
        )
        for at in binning.occupied
    )
    header = ("Bin", "Count", "Share", *(column.title for column in view.columns), "Flags")
    return Table("bins", "", header, tuple(rows))


def _origin(binning: Binning) -> str:
    if binning.hand_edited:
        return "edited by hand"
    bins = binning.bins
    shaped = (bins.numeric or bins.ordered) and bins.regular > 1 and binning.trend.directions
    parts = (
        binning.proof or binner_name(binning.method),
        str(binning.trend) if shaped else "",
    )
    return ", ".join(filter(None, parts))


def _page(name: str, binning: Binning, view: BinView, bins: Table) -> Section:
    shown, tally = binning.occupied, binning.tally
    over = next((_of_bins(chart, shown) for chart in view.charts), None)
    share = Column(SHARE.key, "Share of rows", tally.share[shown], SHARE.style)
    title = f"{over.title if over else STRENGTH_NAMES[tally.kind]} by bin"
    labels = tuple(map(binning.bins.label, shown))
    chart = Bars(title, labels, share, over, apart=len(shown) - binning.bins.regular)
    figures = ", ".join(f"{metric.title} {metric.text}" for metric in view.metrics)
    summary = f"{figures}. Bins: {_origin(binning)}."
    blocks: tuple[Block, ...] = (
        table("", bins.header, bins.rows),
        chart,
        *map(Notice, binning.notices),
    )
    return Section(name, summary, blocks)


def _of_bins(chart: BinChart, shown: list[int]) -> BinChart:
    lines = tuple(replace(line, values=line.values[shown]) for line in chart.lines)
    return replace(chart, lines=lines, spread=None if chart.spread is None else chart.spread[shown])
