"""A variable's bins on each held-out sample that is open."""

import math
from collections.abc import Iterator

from scoredesk.binning.table_columns import as_one_bin, totalled_columns
from scoredesk.core.binning import Binning
from scoredesk.core.cumulative_counts import tally_by
from scoredesk.core.samples import Sample, Split, SplitBy
from scoredesk.data.dataset import Dataset
from scoredesk.plugin_host.registry import installed
from scoredesk.project.state import Project
from scoredesk.report.cells import cell_of, table
from scoredesk.sdk import Column, Style, Table
from scoredesk.sdk.tables import Cell


def sample_title(split: Split, sample: Sample) -> str:
    start = {Sample.VALIDATION: split.validation_from, Sample.TEST: split.test_from}.get(sample)
    dated = f", out of time from {start}" if split.by is SplitBy.DATE and start else ""
    return f"{sample.name.capitalize()} sample{dated}"


def held_out_tables(
    project: Project, dataset: Dataset, name: str, binning: Binning
) -> Iterator[Table]:
    assignment, bins = dataset.assignment(project), binning.bins
    for sample in assignment.open_samples(project):
        if sample is Sample.TRAINING:
            continue
        rows = assignment.rows(sample)
        outcome = assignment.outcome.take(rows)
        tally = tally_by(
            bins.assign(dataset.predictor(project, name).take(rows)), bins.size, outcome
        )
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
