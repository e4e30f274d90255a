"""The report's account of the data and its samples. Sealed rows are only counted."""

from collections.abc import Iterator
from pathlib import PurePath

from scoredesk.core.codes import write_codes
from scoredesk.core.errors import listed
from scoredesk.core.project import Project, Role
from scoredesk.core.samples import Sample, Split, SplitBy
from scoredesk.core.target import Kind
from scoredesk.sdk import Table
from scoredesk.sdk.report import Block, Facts, Section
from scoredesk.sdk.tables import Cell
from scoredesk.workflow.dataset import Dataset
from scoredesk.workflow.evaluation.project import SAMPLES, open_samples
from scoredesk.workflow.report.cells import AMOUNT, COUNT, RATE, figure, table


def data_name(project: Project) -> str:
    return PurePath(project.data.path).name if project.data.path else "data without a file"


def data_section(project: Project, dataset: Dataset | None) -> Section:
    target = project.target
    assert target is not None
    facts = {
        "Data": data_name(project),
        "Size": f"{project.data.rows:,} rows, {len(project.variables):,} columns",
        "Fingerprint": project.data.fingerprint,
        "Target": f"{target.column} ({target.kind})",
        "Event": target.events and listed(target.events, 50),
        "Target values set aside": target.excluded and listed(target.excluded, 50),
        "Weights": project.weight or "none",
        "Special codes": write_codes(project.special),
        "Samples": _split(project.split),
        "Test sample": project.test_opened and f"opened at {project.test_opened}",
    }
    blocks: list[Block] = [Facts(tuple((name, text) for name, text in facts.items() if text))]
    if dataset is not None:
        blocks.append(_samples(project, dataset))
    if others := [
        (name, str(one.type), str(one.role), one.reason)
        for name, one in project.variables.items()
        if one.role is not Role.PREDICTOR
    ]:
        header = ("Column", "Type", "Role", "Why")
        blocks.append(table("Columns that are not predictors", header, others))
    summary = "Where the rows came from, and how they were divided."
    return Section("Data and samples", summary, tuple(blocks))


def _split(split: Split) -> str:
    if split.column is None:
        return f"{split.shares}, {split.by}, seed {split.seed}"
    held = {
        "validation": (split.validation_from, split.validation_values),
        "test": (split.test_from, split.test_values),
    }
    if split.by is SplitBy.DATE:
        parts = [f"{name} from {start}" for name, (start, _) in held.items() if start]
        return ", ".join([f"out of time, by {split.column}", *parts])
    parts = [f"{name} is {listed(values)}" for name, (_, values) in held.items() if values]
    return "; ".join([f"by {split.column}", *parts])


def _samples(project: Project, dataset: Dataset) -> Table:
    division = dataset.division(project)
    kind, available = division.outcome.kind, open_samples(project, division)
    date = project.split.column if project.split.by is SplitBy.DATE else project.date

    def figures(sample: Sample) -> Iterator[Cell]:
        rows = division.rows(sample)
        outcome = division.outcome.take(rows)
        yield "" if outcome.weights is None else COUNT.of(outcome.weights.sum())
        yield COUNT.of(outcome.y.sum()) if kind is Kind.BINARY else ""
        mean = RATE if kind is Kind.BINARY else AMOUNT
        yield "" if kind is Kind.MULTICLASS else figure(mean, division.means[sample])
        dates = dataset.frame[date].iloc[rows].dropna() if date else None
        known = dates is not None and dates.dtype.kind == "M" and len(dates)
        yield (
            f"{dates.min():%Y-%m-%d} to {dates.max():%Y-%m-%d}"
            if dates is not None and known
            else ""
        )
        yield ""

    lines: list[tuple[Cell, ...]] = []
    for name, sample in (SAMPLES | {"Set aside": Sample.SET_ASIDE}).items():
        if size := division.sizes[sample]:
            why = "sealed" if sample is Sample.TEST else "no usable target, weight or sample"
            rest = figures(sample) if name in available else ("", "", "", "", why)
            lines.append((name, COUNT.of(size), *rest))
    mean = "Event rate" if kind is Kind.BINARY else "Mean"
    header = ("Sample", "Rows", "Weight", "Event rows", mean, "Dates", "Note")
    return table("Samples", header, lines)
