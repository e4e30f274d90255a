"""Writing the monitoring report."""

from collections.abc import Iterable
from pathlib import Path

from scoredesk.core.errors import ScoreDeskError
from scoredesk.evaluation.monitoring.results import Monitored
from scoredesk.io import is_project
from scoredesk.io.atomic import replacing
from scoredesk.project.state import Project
from scoredesk.report.monitoring.build import monitoring_report
from scoredesk.runtime.parallel import Progress, no_progress

REPORT_SUFFIXES = {".html": "HTML report", ".xlsx": "Excel workbook"}


def check_report_path(project: Project, path: Path, sources: Iterable[Path]) -> None:
    """A later file may itself be a workbook."""
    if path.suffix.lower() not in REPORT_SUFFIXES or is_project(path.resolve()):
        raise ScoreDeskError(
            f"A monitoring report is an .html or .xlsx file, unlike {path.name!r}."
        )
    rejects = project.rejects and project.rejects.path
    known = (project.data.path, rejects, *project.monitoring.paths, *sources)
    if path.exists() and any(one and Path(one).exists() and path.samefile(one) for one in known):
        raise ScoreDeskError(f"{path} is a data file: choose another name for the report.")


def write_monitoring_report(
    project: Project,
    found: Monitored,
    path: Path,
    sources: Iterable[Path] = (),
    progress: Progress = no_progress,
) -> None:
    """Write it whole, or leave `path` as it was."""
    from scoredesk.exports.html import write_html  # only here are their libraries needed
    from scoredesk.exports.workbook import write_workbook

    check_report_path(project, path, sources)
    write = write_html if path.suffix.lower() == ".html" else write_workbook
    content = write(monitoring_report(project, found), progress)
    progress(0, 0)  # the last chance to cancel
    with replacing(path) as draft:
        draft.write_bytes(content)
