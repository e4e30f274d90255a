"""Export the scorecard as SQL, Python or PMML, or the report as Excel or HTML."""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from scoredesk.cli.output import show_progress, tell
from scoredesk.core.errors import ScoreDeskError
from scoredesk.exports.formats import DEFAULT_DIALECT, DEFAULT_TABLE, DIALECTS, FORMATS

# By the names that people know them, too.
_DIALECTS = {title.lower().replace(" ", ""): key for key, title in DIALECTS.items()}
_DIALECTS["mssql"] = "tsql"


def add_arguments(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("project", type=Path, metavar="PROJECT", help="a .scoredesk project")
    add("--format", choices=FORMATS, help="what to write (default: by the suffix of OUT)")
    add("-o", "--output", type=Path, required=True, metavar="OUT", help="the file to write")
    add(
        "--dialect",
        metavar="D",
        help=f"for SQL: {', '.join(DIALECTS)} (default: {DEFAULT_DIALECT})",
    )
    add("--table", metavar="NAME", help=f"for SQL: the table to score (default: {DEFAULT_TABLE})")
    add("--bins-only", action="store_true", help="for a report: leave out the model")


def run(arguments: Namespace) -> None:
    from scoredesk.api.exporting import Request, export
    from scoredesk.storage.project_file import load_project
    from scoredesk.storage.sources import project_frame
    from scoredesk.workflow.dataset import Dataset

    by_suffix = {one.suffix: key for key, one in FORMATS.items()}
    chosen = arguments.format or by_suffix.get(arguments.output.suffix.lower())
    if chosen is None:
        raise ScoreDeskError(f"Give --format, one of {', '.join(FORMATS)}.")
    if chosen != "sql" and (arguments.dialect or arguments.table):
        raise ScoreDeskError("--dialect and --table are for --format sql.")
    if arguments.bins_only and FORMATS[chosen].scores:
        raise ScoreDeskError("--bins-only is for --format html or xlsx.")
    dialect = (arguments.dialect or DEFAULT_DIALECT).lower()
    dialect = _DIALECTS.get("".join(filter(str.isalpha, dialect)), dialect)
    table = DEFAULT_TABLE if arguments.table is None else arguments.table
    request = Request(chosen, dialect, table, arguments.bins_only)
    project = load_project(arguments.project)
    if arguments.output.exists() and arguments.output.samefile(arguments.project):
        raise ScoreDeskError(f"{arguments.output} is the project itself: choose another name.")
    dataset, missing = None, []
    try:
        dataset = Dataset(project_frame(project))
    except ScoreDeskError as error:
        missing = [f"Exported without the data. {error}"]
    done = export(project, dataset, request, arguments.output, show_progress)
    if done.checked:
        print(done.checked)
    for notice in (*missing, *done.notices, f"Wrote {done.path}"):
        tell(notice)
