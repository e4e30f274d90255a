"""The report's rating grades, calibration tests and recalibrations."""

from scoredesk.data.dataset import Dataset
from scoredesk.evaluation.calibration import figures, recalibration
from scoredesk.evaluation.calibration.by_sample import CalibrationTests, notes_on
from scoredesk.evaluation.calibration.scale import scale_table
from scoredesk.model.grades.scored import scored_samples
from scoredesk.project.freshness import current_model
from scoredesk.project.recalibration import Recalibration
from scoredesk.project.state import Project
from scoredesk.report.content import Block, Bullets, Section
from scoredesk.runtime.parallel import Progress

_EXPLAINED = (
    figures.EFFECTIVE,
    figures.BINOMIAL,
    figures.JEFFREYS,
    figures.CHI_SQUARE,
    figures.DEGREES,
    figures.HOSMER_LEMESHOW,
    figures.TOO_LOW,
    figures.OUT_OF_ORDER,
    figures.HERFINDAHL,
)
_INDEPENDENCE = (
    "The tests take defaults to be independent. Where they move together with the economy, or "
    "the rows are very many, a small p-value may mark a difference that does not matter."
)


def calibration_facts(project: Project) -> dict[str, str]:
    facts, grades = {}, project.grades
    if done := current_model(project).recalibrations:
        facts["Recalibration"] = f"{done[-1].original}, {done[-1]}"
    if grades is not None:
        first, *_, last = grades.names
        facts["Rating grades"] = (
            f"{len(grades.names)}, from {first} (the safest) to {last}, by {grades.by.in_words}"
        )
    return facts


def grades_sections(project: Project) -> list[Section]:
    """Any recalibrations and the master scale, which need no data."""
    sections, done = [], current_model(project).recalibrations
    for number, record in enumerate(done, 1):
        sections.append(_recalibration(record, f" {number}" if len(done) > 1 else ""))
    if project.grades is not None:
        table = scale_table(project.grades, project.scaling)
        sections.append(Section("Rating grades", "Which grade each score gets.", (table,)))
    return sections


def _recalibration(record: Recalibration, number: str) -> Section:
    blocks = (
        Bullets("", tuple(recalibration.account_of(record))),
        recalibration.summary_table(record),
        recalibration.chart_of(record),
        recalibration.bands_table(record),
    )
    summary = (
        "The card's probabilities were found anew. Its bins are the same, and any coefficients "
        "in this report are those of the original fit."
    )
    return Section(f"Recalibration{number}", summary, blocks)


def calibration_section(project: Project, dataset: Dataset, progress: Progress) -> Section:
    tests = CalibrationTests(scored_samples(project, dataset, progress), project.grades)
    tables = [tests.summary, *map(tests.table, tests.samples)]
    shown = {title for table in tables for title in table.header}
    meanings = [f"{one.title}: {one.help}" for one in _EXPLAINED if one.title in shown]
    blocks: list[Block] = [*notes_on(project, list(tests.samples)), tables[0], tests.chart]
    blocks += [*tables[1:], Bullets("What the tests mean", (*meanings, _INDEPENDENCE))]
    summary = f"Whether the PDs come true, by {tests.groups.kind} and on each open sample."
    return Section("Calibration tests", summary, tuple(blocks))
