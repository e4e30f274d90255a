"""The report's account of the data and its samples. Sealed rows are only counted."""

from collections.abc import Iterator
from pathlib import PurePath

import numpy as np

from scoredesk.core.codes import write_codes
from scoredesk.core.errors import listed
from scoredesk.core.outcome import WeightKind
from scoredesk.core.samples import Sample, SplitBy
from scoredesk.core.target import Kind, describe_classes
from scoredesk.data.assigned_rows import SampleAssignment
from scoredesk.data.dataset import Dataset
from scoredesk.data.groupings import ByValue
from scoredesk.data.waterfall import waterfall
from scoredesk.evaluation.by_sample import SAMPLES
from scoredesk.project.decisions import split_in_words
from scoredesk.project.derived_target import definition_of
from scoredesk.project.state import Project, Role
from scoredesk.report.cells import AMOUNT, COUNT, RATE, figure, table
from scoredesk.report.content import Block, Facts, Section
from scoredesk.report.waterfall import waterfall_table
from scoredesk.runtime.parallel import Progress
from scoredesk.sdk import Table
from scoredesk.sdk.tables import Cell

_KINDS = {WeightKind.SAMPLING: "sampling weights", WeightKind.COUNTS: "counts"}
_ON_SAMPLE = (
    "Counts, bins, metrics, bands and stability are of all the rows. Standard errors, "
    "correlations, what each variable adds and any cross-validation rest on {}."
)


def data_name(project: Project) -> str:
    if not project.data.rows and project.model and project.model.inherited:
        return project.model.inherited.source
    if (place := project.data.engine) and place.table:
        return place.table_name or place.table[-1]
    return PurePath(project.data.path).name if project.data.path else "data without a file"


def data_section(project: Project, dataset: Dataset | None, progress: Progress) -> Section:
    target = project.target
    assert target is not None
    census = None if dataset is None else dataset.census(project, progress)
    raw = len(project.variables) - len(project.derived)
    more = f", and {len(project.derived):,} derived" if project.derived else ""
    facts = {
        "Data": data_name(project),
        "Engine": _engine(project),
        "Size": f"{project.data.rows:,} rows, {raw:,} columns{more}",
        "Rows used": dataset
        and (sample := dataset.which_rows(project))
        and _ON_SAMPLE.format(sample),
        "Fingerprint": project.data.fingerprint,
        "Target": f"{target.column} ({target.kind})",
        "Definition": str(definition_of(project) or project.variables[target.column].formula),
        "Event": target.events and listed(target.events, 50),
        "Classes": describe_classes(target),
        "Indeterminate values": target.excluded and listed(target.excluded, 50),
        "Weights": f"{project.weight}, as {_KINDS[project.weight_kind]}"
        if project.weight
        else "none",
        "Group column": project.group and _groups(project, census),
        "Special codes": write_codes(project.special),
        "Samples": split_in_words(project.split),
        "Test sample": project.test_opened and f"opened at {project.test_opened}",
        "Seal": project.broken_seal and str(project.broken_seal),
    }
    blocks: list[Block] = [Facts(tuple((name, text) for name, text in facts.items() if text))]
    if dataset is not None:
        if (lines := waterfall(project, dataset, progress))[1].left is not None:
            blocks.append(waterfall_table(project, lines))
        blocks.append(_samples(project, dataset, progress))
    elif project.exclusions:
        stated = ((one.name, one.condition) for one in project.exclusions)
        blocks.append(table("Exclusions, in order", ("Name", "Condition"), stated))
    if others := [
        (name, str(one.type), str(one.role), one.reason)
        for name, one in project.variables.items()
        if one.role is not Role.PREDICTOR
    ]:
        header = ("Column", "Type", "Role", "Why")
        blocks.append(table("Columns that are not predictors", header, others))
    summary = "Where the rows came from, and how they were divided."
    return Section("Data and samples", summary, tuple(blocks))


def _engine(project: Project) -> str:
    place = project.data.engine
    return "" if place is None else "DuckDB, reading the files" if place.embedded else place.address


def _groups(project: Project, census: SampleAssignment | None) -> str:
    if project.split.column is None:
        return f"{project.group}; a group's rows stay in one sample and in one fold"
    stated = f"{project.group}; a group's rows stay in one fold"
    if any(project.split.by_lot):
        stated += ", and the random draw keeps them together"
    if census and (parted := census.straddling_groups):
        about = "about " if census.straddling_estimate else ""
        stated += f". Groups with rows in more than one sample: {about}{parted:,}"
    return stated


def date_column(project: Project) -> str | None:
    """The one that dates the samples."""
    return project.split.column if project.split.by is SplitBy.DATE else project.date


def _samples(project: Project, dataset: Dataset, progress: Progress) -> Table:
    date = date_column(project)
    counted = dataset.condensed(project, (ByValue(date),) if date else (), progress)
    assignment = counted.assignment(project)
    kind, available = assignment.outcome.kind, assignment.open_samples(project)

    def figures(sample: Sample) -> Iterator[Cell]:
        rows = assignment.rows(sample)
        outcome = assignment.outcome.take(rows)
        weights, binary = outcome.weights if outcome.weighted else None, kind is Kind.BINARY
        yield "" if outcome.groups is None else COUNT.of(len(np.unique(outcome.groups)))
        yield "" if weights is None else COUNT.of(weights.sum())
        yield COUNT.of(outcome.rows_in(outcome.y == 1)) if binary else ""
        yield COUNT.of(weights @ outcome.y) if binary and weights is not None else ""
        mean = RATE if kind is Kind.BINARY else AMOUNT
        yield "" if kind is Kind.MULTICLASS else figure(mean, assignment.means[sample])
        dates = counted.columns(project, [date])[date].iloc[rows].dropna() if date else None
        known = dates is not None and dates.dtype.kind == "M" and len(dates)
        yield (
            f"{dates.min():%Y-%m-%d} to {dates.max():%Y-%m-%d}"
            if dates is not None and known
            else ""
        )
        yield ""

    lines: list[tuple[Cell, ...]] = []
    for name, sample in (*SAMPLES.items(), ("Set aside", Sample.SET_ASIDE)):
        if size := assignment.shown_sizes(project)[sample]:
            why = "sealed" if sample is Sample.TEST else "as the steps above give"
            rest = figures(sample) if sample in available else (*[""] * 6, why)
            lines.append((str(name), COUNT.of(size), *rest))
    mean = "Event rate" if kind is Kind.BINARY else "Mean"
    sizes = ("Rows", "Groups", "Weight", "Event rows", "Event weight")
    header = ("Sample", *sizes, mean, "Dates", "Note")
    return table("Samples", header, lines)
