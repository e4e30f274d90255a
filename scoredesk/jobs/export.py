"""Exporting a project: the one call behind the window, the command line and Python."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path

from scoredesk.core.errors import ScoreDeskError
from scoredesk.core.target import Kind
from scoredesk.data.dataset import Dataset
from scoredesk.engines.addresses import NeedsPassword, NotAgreed
from scoredesk.exports.formats import FORMATS, Request
from scoredesk.exports.html import write_html
from scoredesk.exports.raw_cells import card_inputs
from scoredesk.exports.workbook import write_workbook
from scoredesk.io import is_project
from scoredesk.io.atomic import replacing
from scoredesk.io.cards.description import ABOUT, SHEET, describe
from scoredesk.jobs.export_code import checked_code, described
from scoredesk.jobs.open import open_data
from scoredesk.project.state import Project
from scoredesk.report.build import build_report
from scoredesk.report.content import Report, Section
from scoredesk.runtime.parallel import Progress, no_progress
from scoredesk.sdk import Table


@dataclass(frozen=True)
class Exported:
    """`checked` says what was run and that it matched. `notices` need the analyst's attention."""

    path: Path
    checked: str = ""
    notices: tuple[str, ...] = ()


_REPORT_WRITERS = {"html": write_html, "xlsx": write_workbook}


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
        code = checked_code(project, dataset, request, progress)
        content, done = code.text.encode(), Exported(path, code.checked, code.notices)
    else:
        report = build_report(project, dataset, bins_only=request.bins_only, progress=progress)
        model = None if request.bins_only else project.model
        if request.format == "xlsx" and model and model.kind is Kind.BINARY and model.terms:
            report = _with_description(report, project)
        content, done = _REPORT_WRITERS[request.format](report, progress), Exported(path)
    progress(0, 0)  # the last chance to cancel
    with replacing(path) as draft:
        draft.write_bytes(content)
    return done


def export_saved(
    project: Project,
    source: Path | None,
    request: Request,
    path: Path,
    progress: Progress = no_progress,
    read: Callable[[Project], Dataset] = open_data,
) -> Exported:
    """Export the project that was read from `source`, with its data if that can still be had."""
    if source is not None and path.exists() and source.exists() and path.samefile(source):
        raise ScoreDeskError(f"{path} is the project itself: choose another name.")
    dataset, missing = None, []
    try:
        dataset = read(project) if project.data.rows else None
    except ScoreDeskError as error:
        # A report would lose most of its figures, for want only of the user's word.
        if isinstance(error, NotAgreed | NeedsPassword) and not FORMATS[request.format].scores:
            raise
        missing = [f"Exported without the data. {error}"]
    done = export(project, dataset, request, path, progress)
    return replace(done, notices=(*missing, *done.notices))


def _with_description(report: Report, project: Project) -> Report:
    """Without reading the data's cells again, which a report has no other need of."""
    lines = describe(described(project, card_inputs(project, None)), "")
    packed = Table(SHEET, SHEET, (ABOUT,), tuple((line,) for line in lines))
    sheet = Section(SHEET, "", (packed,), printable=False, hidden=True)
    return replace(report, sections=(*report.sections, sheet))
