"""Export the model as SQL, Python or PMML, or the report as Excel or HTML."""

from argparse import ArgumentParser, Namespace
from dataclasses import fields
from pathlib import Path

from scoredesk.cli.output import show_progress, tell
from scoredesk.cli.reasons import add_reasons_flag
from scoredesk.exports.formats import (
    DEFAULT_DIALECT,
    DEFAULT_TABLE,
    DIALECTS,
    FORMATS,
    NAME_CASES,
    Extras,
    typed_request,
)


def add_arguments(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("project", type=Path, metavar="PROJECT", help="a .scoredesk project")
    add("--model", metavar="NAME", help="one of the project's models (default: the champion)")
    add("--format", choices=FORMATS, help="what to write (default: by the suffix of OUT)")
    add("-o", "--output", type=Path, required=True, metavar="OUT", help="the file to write")
    add(
        "--dialect",
        metavar="D",
        help=f"for SQL: {', '.join(DIALECTS)} (default: the engine's, or {DEFAULT_DIALECT})",
    )
    add(
        "--table",
        metavar="NAME",
        help=f"for SQL: the table to score (default: the engine's, or {DEFAULT_TABLE})",
    )
    add(
        "--name-case",
        choices=NAME_CASES,
        help="for SQL: the letter case in which the database holds names "
        "(default: upper for Oracle and Snowflake, otherwise as written)",
    )
    add("--probability", action="store_true", help="for SQL: add the event's or each class's")
    add("--grade", action="store_true", help="for SQL: add the rating grade")
    add("--decision", action="store_true", help="for SQL: add approve or decline, by the cut-off")
    add("--points", action="store_true", help="for SQL: add each variable's points")
    add_reasons_flag(parser, "for SQL: ")
    add(
        "--clean-numbers",
        action="store_true",
        help="for code: shorter code, for a table that holds its numbers as numbers",
    )
    add("--bins-only", action="store_true", help="for a report: leave out the model")


def run(arguments: Namespace) -> None:
    from scoredesk.io.project_file import load_project
    from scoredesk.jobs.export import export_saved
    from scoredesk.project.candidates import champion_notices, for_use

    source, output = arguments.project, arguments.output
    saved = load_project(source)
    request = typed_request(
        output,
        arguments.format,
        arguments.dialect,
        arguments.table,
        arguments.bins_only,
        clean_numbers=arguments.clean_numbers,
        name_case=arguments.name_case,
        extras=Extras(**{one.name: getattr(arguments, one.name) for one in fields(Extras)}),
        place=saved.data.engine,
    )
    done = export_saved(for_use(saved, arguments.model), source, request, output, show_progress)
    if done.checked:
        print(done.checked)
    for notice in (*champion_notices(saved, arguments.model), *done.notices, f"Wrote {done.path}"):
        tell(notice)
