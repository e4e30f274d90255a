"""Every variable's bins, as its evaluator describes them to the editor."""

import math
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

from scoredesk.binning.table_columns import as_one_bin, totalled_columns
from scoredesk.core.binning import Binning
from scoredesk.data.dataset import Dataset
from scoredesk.plugin_host.registry import installed
from scoredesk.project.state import Project
from scoredesk.report.bin_chart import bin_chart
from scoredesk.report.cells import COUNT, SHARE, cell_of, table
from scoredesk.report.change_log import binner_name, changes_by_variable, decisions, worked_on
from scoredesk.report.content import Block, Notice, Section
from scoredesk.report.held_out import held_out_tables
from scoredesk.report.overrides import override_blocks
from scoredesk.runtime.parallel import Progress
from scoredesk.sdk import BinView, Column, Table
from scoredesk.sdk.tables import Cell

# Beyond so many, a variable that is not in the model has no page and chart of its own.
_MOST_PAGES = 200

_Listed = tuple[str, Binning, BinView]


def bins_sections(
    project: Project,
    dataset: Dataset | None,
    in_model: Sequence[str],
    classes: tuple[str, ...],
    progress: Progress,
    *,
    outline: bool = False,
) -> list[Section]:
    """The model's variables come first, and then the others from the strongest down."""
    names = list(dict.fromkeys([*in_model, *project.ranked(project.predictors)]))
    pages, overview = list[Section](), list[tuple[Cell, ...]]()
    flat, rest, unbinned = list[_Listed](), list[_Listed](), []
    logged = changes_by_variable(project)
    titles: list[str] = []
    for at, name in enumerate(names):
        progress(at, len(names))
        variable = project.variables[name]
        if (binning := variable.current) is None:
            unbinned.append((name, variable.failure or "Its bins are waiting to be counted."))
            continue
        view = installed().evaluator_for(binning.tally.kind).describe_bins(binning.tally, classes)
        titles = [metric.title for metric in view.metrics]
        flat.append((name, binning, view))
        size = COUNT.of(len(binning.occupied))
        marks = ("yes" if mark else "" for mark in (name in in_model, variable.reviewed))
        overview.append((name, size, *view.metrics, *marks, _origin(binning)))
        # Whatever the analyst has worked on keeps its page, however weak it is.
        if len(pages) < max(_MOST_PAGES, len(in_model)) or worked_on(variable) or name in logged:
            held_out = (
                tuple(held_out_tables(project, dataset, name, binning, progress)) if dataset else ()
            )
            page = _page(name, binning, view, classes, held_out)
            state = "Reviewed" if variable.reviewed else "Not reviewed"
            use = "In the model. " if name in in_model else ""
            summary = f"{use}{page.summary} {state}."
            history = decisions(variable, logged.get(name, []))
            pages.append(Section(name, summary, (*page.blocks, *history)))
        else:
            rest.append(flat[-1])

    blocks: list[Block] = []
    if overview:
        columns = ("Variable", "Bins", *titles, "In the model", "Reviewed", "How binned")
        blocks.append(table("Variables", columns, overview))
    blocks += override_blocks(project, in_model)
    if unbinned:
        blocks.append(table("Variables without bins", ("Variable", "Why"), unbinned))
    if rest:
        further = () if outline else (_listing("Bins", rest),)
        pages.append(Section("Further variables", "The weakest, without charts.", further))
    summary = "Each variable's bins, counted on the training sample and on any other that is open."
    sections = [Section("Bins", summary, tuple(blocks), tuple(pages))]
    if flat:
        every = () if outline else (_listing("", flat),)
        sections.append(Section("All bins", "Every bin in one table.", every, printable=False))
    return sections


def _listing(title: str, variables: Sequence[_Listed]) -> Table:
    """Several variables' bins under one header, though only some have a column such as WoE used."""
    widest_first = sorted((view.columns for *_, view in variables), key=len, reverse=True)
    columns = {column.key: column for some in widest_first for column in some}
    rows: list[tuple[Cell, ...]] = []
    for name, binning, view in variables:
        own = {column.key: column for column in view.columns}
        aligned = [own.get(key) or own.get(one.adjusts or key) for key, one in columns.items()]
        rows += [(name, *row) for row in _bin_rows(binning, aligned)]
    return table(title, ("Variable", *_bin_header(columns.values())), rows)


def _bin_header(columns: Iterable[Column]) -> tuple[str, ...]:
    return ("Bin", "Holds", "Count", "Share", *(column.title for column in columns), "Flags")


def _bin_rows(binning: Binning, columns: Sequence[Column | None]) -> Iterator[tuple[Cell, ...]]:
    tally, flags = binning.tally, binning.flags
    for at in binning.listed:
        yield (
            binning.bins.label(at),
            binning.bins.contents(at) if binning.bins.name(at) else "",
            COUNT.of(tally.count[at]),
            SHARE.of(tally.share[at]),
            *(cell_of(c, c.values[at]) if c else "" for c in columns),
            ", ".join(flags[at]),
        )


def _totals_row(binning: Binning, view: BinView, classes: tuple[str, ...]) -> tuple[Cell, ...]:
    tally = binning.tally
    of_all = installed().evaluator_for(tally.kind).describe_bins(as_one_bin(tally), classes)
    totals = (
        "" if math.isnan(one.total) else cell_of(one.column, one.total)
        for one in totalled_columns(tally, view, of_all)
    )
    return ("Total", "", *totals, "")


def _origin(binning: Binning) -> str:
    overridden = "with an override" if binning.overrides else ""
    if binning.hand_edited:
        return ", ".join(filter(None, ["edited by hand", overridden]))
    parts = (
        binning.proof or binner_name(binning.method),
        str(binning.shape) if binning.shape.directions else "",
        overridden,
    )
    return ", ".join(filter(None, parts))


def _page(
    name: str, binning: Binning, view: BinView, classes: tuple[str, ...], held_out: Sequence[Table]
) -> Section:
    chart = bin_chart(binning, next(iter(view.charts), None))
    figures = ", ".join(f"{metric.title} {metric.text}" for metric in view.metrics)
    summary = f"{figures}. Bins: {_origin(binning)}."
    rows = (*_bin_rows(binning, view.columns), _totals_row(binning, view, classes))
    blocks: tuple[Block, ...] = (
        table("Training sample" if held_out else "", _bin_header(view.columns), rows),
        *held_out,
        replace(chart, title=f"{chart.title}, in training") if held_out else chart,
        *map(Notice, binning.notices),
    )
    return Section(name, summary, blocks)
