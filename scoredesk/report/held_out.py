"""A variable's bins on each held-out sample that is open."""

import math
from collections.abc import Iterator

from scoredesk.binning.table_columns import as_one_bin, totalled_columns
from scoredesk.core.binning import Binning
from scoredesk.core.cumulative_counts import tally_by
from scoredesk.core.samples import HELD_OUT, Sample, Split, SplitBy
from scoredesk.data.dataset import Dataset
from scoredesk.data.groupings import ByBin, Grouping
from scoredesk.plugin_host.registry import installed
from scoredesk.project.state import Project
from scoredesk.report.cells import cell_of, table
from scoredesk.runtime.parallel import Progress
from scoredesk.sdk import Column, Style, Table
from scoredesk.sdk.tables import Cell


def sample_title(split: Split, sample: Sample) -> str:
    start = {Sample.VALIDATION: split.validation_from, Sample.TEST: split.test_from}.get(sample)
    dated = f", out of time from {start}" if split.by is SplitBy.DATE and start else ""
    return f"{sample.name.capitalize()} sample{dated}"


def _held_out(project: Project, dataset: Dataset) -> list[Sample]:
    return [one for one in dataset.assignment(project).open_samples(project) if one in HELD_OUT]


def held_out_groupings(project: Project, dataset: Dataset) -> list[Grouping]:
    """What `held_out_tables` may ask for, so that the variables can share a scan."""
    names = project.predictors if _held_out(project, dataset) else []
    binnings = {name: project.variables[name].current for name in names}
    return [(ByBin(name, one.bins),) for name, one in binnings.items() if one]


def held_out_tables(
    project: Project, dataset: Dataset, name: str, binning: Binning, progress: Progress
) -> Iterator[Table]:
    if not (samples := _held_out(project, dataset)):
        return
    bins = binning.bins
    counted = dataset.condensed(project, (ByBin(name, bins),), progress)
    assignment, numbers = (
        counted.assignment(project),
        counted.bin_numbers(project, ByBin(name, bins)),
    )
    for sample in samples:
        rows = assignment.rows(sample)
        outcome = assignment.outcome.take(rows)
        tally = tally_by(numbers[rows], bins.size, outcome)
        describe = installed().evaluator_for(tally.kind).describe_bins
        view = describe(tally, outcome.classes)
        shown = totalled_columns(tally, view, describe(as_one_bin(tally), outcome.classes))
        # A bin that training left empty is news if later rows fall into it.
        listed = sorted({*binning.listed, *tally.count.nonzero()[0].tolist()})
        lines = [
            (bins.label(at), *(_cell(one.column, at, tally.count[at]) for one in shown))
            for at in listed
        ]
        total = ("" if math.isnan(one.total) else cell_of(one.column, one.total) for one in shown)
        header = ("Bin", *(one.column.title for one in shown))
        yield table(sample_title(project.split, sample), header, [*lines, ("Total", *total)])


def _cell(column: Column, index: int, count: float) -> Cell:
    return cell_of(column, column.values[index]) if count or column.style is Style.COUNT else "–"
