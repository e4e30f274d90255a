"""Exporting a project: the one call behind the window, the command line and Python."""

from dataclasses import dataclass, replace
from pathlib import Path

import pandas as pd

from scoredesk.api.uncleaned import misread_columns
from scoredesk.core.errors import ScoreDeskError
from scoredesk.core.freshness import current_card
from scoredesk.core.project import Project
from scoredesk.core.samples import Sample
from scoredesk.exports import checks
from scoredesk.exports.formats import FORMATS, Request
from scoredesk.exports.html import write_html
from scoredesk.exports.pmml import pmml_runner, write_pmml
from scoredesk.exports.python import python_runner, write_python
from scoredesk.exports.rules import Runner
from scoredesk.exports.sql import sql_engine, sql_runner, write_sql
from scoredesk.exports.workbook import write_workbook
from scoredesk.sdk.conventions import INPUT_RULES, conventions, input_type, scale_conventions
from scoredesk.storage import is_project
from scoredesk.storage.atomic import replacing
from scoredesk.storage.sources import project_frame
from scoredesk.storage.tables.cells import counted
from scoredesk.workflow.dataset import Dataset
from scoredesk.workflow.deployment import probe_rows, probes
from scoredesk.workflow.parallel import Progress, no_progress
from scoredesk.workflow.report.build import build_report, stamp

_ROWS_AT_ONCE = 50_000


@dataclass(frozen=True)
class Exported:
    """`checked` says what was run and that it matched. `notices` need the analyst's attention."""

    path: Path
    checked: str = ""
    notices: tuple[str, ...] = ()


def export(
    project: Project,
    dataset: Dataset | None,
    request: Request,
    path: Path,
    progress: Progress = no_progress,
) -> Exported:
    """Write one export whole, or leave `path` as it was. `dataset` is None if the data is gone."""
    data = project.data.path
    if data is not None and path.exists() and Path(data).exists() and path.samefile(data):
        raise ScoreDeskError(f"{path} is the project's own data: choose another name.")
    if is_project(path) or is_project(path.resolve()):
        raise ScoreDeskError(f"{path} is a project's name: choose another for the export.")
    if FORMATS[request.format].scores:
        text, done = _checked_code(project, dataset, request, path, progress)
        content = text.encode()
    else:
        report = build_report(project, dataset, bins_only=request.bins_only, progress=progress)
        write = write_html if request.format == "html" else write_workbook
        content, done = write(report, progress), Exported(path)
    progress(0, 0)  # the last chance to cancel
    with replacing(path) as draft:
        draft.write_bytes(content)
    return done


def export_saved(
    project: Project, source: Path, request: Request, path: Path, progress: Progress = no_progress
) -> Exported:
    """Export the project that was read from `source`, with its data if that can still be had."""
    if path.exists() and source.exists() and path.samefile(source):
        raise ScoreDeskError(f"{path} is the project itself: choose another name.")
    dataset, missing = None, []
    try:
        dataset = Dataset(project_frame(project))
    except ScoreDeskError as error:
        missing = [f"Exported without the data. {error}"]
    done = export(project, dataset, request, path, progress)
    return replace(done, notices=(*missing, *done.notices))


def code_for(project: Project, request: Request, findings: tuple[str, ...] = ()) -> str:
    """The text of an export that scores, not yet checked."""
    card = current_card(project)
    assert project.target is not None
    columns = [f"{one.name!r} ({input_type(one.bins)})" for one in card.characteristics]
    topics = {
        "Conventions": [*conventions(project.target), *scale_conventions(card)],
        "Expected input": [f"The columns are {', '.join(columns)}.", *INPUT_RULES],
        "Checks": list(findings),
    }
    notes = [f"Scorecard. {stamp(project)}"]
    for title, lines in topics.items():
        notes += ["", f"{title}:", *(f"- {line}" for line in lines)] if lines else []
    if request.format == "sql":
        return write_sql(card, notes, request.dialect, request.table, list(project.variables))
    return (write_python if request.format == "python" else write_pmml)(card, notes)


def _runner(text: str, request: Request) -> tuple[Runner, str]:
    if request.format == "sql":
        return sql_runner(text, request.dialect), f"Ran the query {sql_engine(request.dialect)}"
    if request.format == "python":
        return python_runner(text), "Ran the Python module"
    return pmml_runner(text), "Ran the PMML in ScoreDesk's own reader"


def _checked_code(
    project: Project, dataset: Dataset | None, request: Request, path: Path, progress: Progress
) -> tuple[str, Exported]:
    card = current_card(project)
    run, ran = _runner(code_for(project, request), request)
    cases = probes(card, exhaustive=True)
    tried = f"{len(cases):,} boundary, missing, special and unseen cases"
    own = pd.DataFrame()
    warnings: tuple[str, ...] = ("The data was not available, so no row of it was tried.",)
    if dataset is not None:
        sealed = (dataset.division(project).samples == Sample.TEST) & (not project.test_opened)
        own = dataset.frame.loc[~sealed, card.names]
        left_out = f" (not the {sealed.sum():,} sealed)" * bool(sealed.any())
        tried = f"the project's {counted(len(own), 'row')}{left_out} and {tried}"
        warnings = tuple(misread_columns(project, card, own, run, progress))
    checked = f"{ran}, for {tried}. Every score matched the card."
    # The text that says so is itself the one that is run.
    text = code_for(project, request, (checked, *warnings))
    run = _runner(text, request)[0]
    for start in range(0, len(cases), _ROWS_AT_ONCE):
        progress(0, 0)
        checks.verify(run, card, probe_rows(card, cases[start : start + _ROWS_AT_ONCE]))
    for start in range(0, len(own), _ROWS_AT_ONCE):
        progress(start, len(own))
        checks.verify(run, card, own.iloc[start : start + _ROWS_AT_ONCE])
    return text, Exported(path, checked, warnings)
