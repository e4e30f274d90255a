"""Every variable's bins, as its evaluator describes them to the editor."""

from collections.abc import Sequence
from dataclasses import replace

from scoredesk.core.binning import Binning
from scoredesk.core.project import Project
from scoredesk.core.tally import STRENGTH_NAMES
from scoredesk.registry import installed
from scoredesk.sdk import BinChart, BinView, Column, Figure, Table
from scoredesk.sdk.report import Bars, Block, Notice, Section
from scoredesk.sdk.tables import Cell
from scoredesk.workflow.binned import BinnedVariable
from scoredesk.workflow.parallel import Progress
from scoredesk.workflow.report.cells import COUNT, SHARE, figure, table

# Beyond so many, a variable that is not in the model has no page and chart of its own.
_MOST_PAGES = 200


def bins_sections(
    project: Project, in_model: Sequence[str], classes: tuple[str, ...], progress: Progress
) -> list[Section]:
    """The model's variables come first, and then the others from the strongest down."""
    names = list(dict.fromkeys([*in_model, *project.ranked(project.predictors)]))
    pages, overview = list[Section](), list[tuple[Cell, ...]]()
    flat, unbinned = [], []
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
        overview.append((name, size, *view.metrics, "yes" * (name in in_model), _origin(binning)))
        if len(pages) < max(_MOST_PAGES, len(in_model)):
            pages.append(_page(name, binning, view, bins, name in in_model))

    def listing(title: str, some: list[list[tuple[Cell, ...]]]) -> Table:
        return table(title, header, (row for rows in some for row in rows))

    blocks: list[Block] = []
    if overview:
        blocks.append(
            table(
                "Variables", ("Variable", "Bins", *titles, "In the model", "How binned"), overview
            )
        )
    if unbinned:
        blocks.append(table("Variables without bins", ("Variable", "Why"), unbinned))
    if rest := flat[len(pages) :]:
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
    binner = installed().binners.get(binning.method.binner)
    shaped = binning.bins.numeric and binning.bins.regular > 1 and binning.trend.directions
    parts = (
        binning.proof or (binner.name if binner else binning.method.binner),
        str(binning.trend) if shaped else "",
    )
    return ", ".join(filter(None, parts))


def _page(name: str, binning: Binning, view: BinView, bins: Table, in_model: bool) -> Section:
    shown, tally = binning.occupied, binning.tally
    over = next((_of_bins(chart, shown) for chart in view.charts), None)
    share = Column(SHARE.key, "Share of rows", tally.share[shown], SHARE.style)
    title = f"{over.title if over else STRENGTH_NAMES[tally.kind]} by bin"
    labels = tuple(map(binning.bins.label, shown))
    chart = Bars(title, labels, share, over, apart=len(shown) - binning.bins.regular)
    figures = ", ".join(f"{metric.title} {metric.text}" for metric in view.metrics)
    summary = f"{'In the model. ' * in_model}{figures}. Bins: {_origin(binning)}."
    blocks: tuple[Block, ...] = (
        table("", bins.header, bins.rows),
        chart,
        *map(Notice, binning.notices),
    )
    return Section(name, summary, blocks)


def _of_bins(chart: BinChart, shown: list[int]) -> BinChart:
    lines = tuple(replace(line, values=line.values[shown]) for line in chart.lines)
    return replace(chart, lines=lines, spread=None if chart.spread is None else chart.spread[shown])
