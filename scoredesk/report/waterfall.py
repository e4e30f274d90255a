"""The waterfall's columns, for the reports, the command line and the window alike."""

from collections.abc import Sequence

from scoredesk.core.outcome import WeightKind
from scoredesk.core.target import Kind
from scoredesk.data.waterfall import Line, Step
from scoredesk.project.state import Project
from scoredesk.report.cells import table
from scoredesk.sdk import Figure, Style, Table
from scoredesk.sdk.tables import Cell

SEALED_NOTE = "Sealed rows are counted, but are in no weight, event count, rate or mean."
_OPEN = " Sealed rows are left out."
# Each key is a field of `Line`.
_SIZES = (
    Figure("rows", "Rows", Style.COUNT, "The rows taken out at this step, or in this sample."),
    Figure("share", "Share", Style.PERCENT, "Their share of all rows."),
    Figure("left", "Left", Style.COUNT, "The rows that remain after this step."),
    Figure("sealed", "Sealed", Style.COUNT, "How many of the rows were drawn for the test sample."),
    Figure("weight", "Weight", Style.COUNT, f"The sum of the rows' weights.{_OPEN}"),
)
_OUTCOMES = {
    Kind.BINARY: (
        Figure("events", "Events", Style.COUNT, f"The rows with the bad outcome.{_OPEN}"),
        Figure("mean", "Event rate", Style.PERCENT, f"Among those of known outcome.{_OPEN}"),
    ),
    Kind.CONTINUOUS: (Figure("mean", "Mean", Style.AMOUNT, f"The target's mean.{_OPEN}"),),
}


def figures_of(project: Project, lines: Sequence[Line]) -> list[Figure]:
    """The columns in which some line has something to show."""
    outcomes = _OUTCOMES.get(project.target.kind, ()) if project.target else ()
    return [one for one in (*_SIZES, *outcomes) if any(cell(line, one) != "" for line in lines)]


def cell(line: Line, figure: Figure) -> Cell:
    value = getattr(line, figure.key)
    if value is None or (figure.key == "sealed" and not value):
        return "sealed" if figure.key == "mean" and line.all_sealed else ""
    return figure.of(round(value) if figure.key == "weight" and value >= 100 else value)


def text_of(line: Line, figure: Figure) -> str:
    found = cell(line, figure)
    return found if isinstance(found, str) else found.text


def condition_of(line: Line) -> str:
    """On one line, and not at all where it is the exclusion's name."""
    condition = " ".join(line.condition.split())
    return "" if condition == line.name else condition


def notes(project: Project, lines: Sequence[Line]) -> list[str]:
    found = []
    if lines[0].sealed:
        found.append(SEALED_NOTE)
    if lines[0].sealed and any(line.step is Step.INDETERMINATE for line in lines):
        found.append("The test sample keeps its indeterminate rows until it is opened.")
    if project.weight_kind is WeightKind.COUNTS:
        found.append("A row that counts 7 is 7 rows here.")
    elif project.weight is not None:
        found.append("Rates and means are weighted.")
    found += [
        f"{line.name!r} tells the outcome, so it spares the test sample until that is opened."
        for line in lines
        if line.deferred
    ]
    return found


def waterfall_table(project: Project, lines: Sequence[Line]) -> Table:
    figures = figures_of(project, lines)
    rows = (
        (
            f"Excluded: {line.name}" if line.step is Step.EXCLUSION else line.name,
            condition_of(line),
            *(cell(line, figure) for figure in figures),
        )
        for line in lines
    )
    header = ("Step", "Condition", *(figure.title for figure in figures))
    about = ["A row is counted at the first step that takes it out.", *notes(project, lines)]
    if project.exclusions:
        about.append("Scoring and the exported code exclude nothing: they score every row.")
    return table("From all rows to the samples", header, rows, " ".join(about))
