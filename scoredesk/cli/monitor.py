"""Set later files against a model's training sample. A breach of a limit exits with 3."""

from argparse import ArgumentParser, Namespace
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from scoredesk.cli.output import print_json, print_table, show_progress, tell
from scoredesk.cli.reading import add_read_arguments, read_options
from scoredesk.core.errors import ScoreDeskError
from scoredesk.project.read_options import ScoringOptions

if TYPE_CHECKING:
    from scoredesk.evaluation.monitoring.results import Monitored

BREACH = 3
_LIMITS = "score-psi, variable-psi, approval, blank-or-unseen, power or calibration"


def add_arguments(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("project", type=Path, metavar="PROJECT", help="a .scoredesk project with a model")
    add("data", nargs="*", metavar="DATA", help="later files or tables (default: those saved)")
    add("--engine", metavar="duckdb|ADDRESS", help="count DATA where it lies")
    add("-o", "--output", type=Path, metavar="REPORT", help="write an .html or .xlsx report")
    add("--json", action="store_true", help="print one JSON object")
    add("--model", metavar="NAME", help="one of the project's models (default: the champion)")
    add("--by", metavar="PERIOD", help="file, month, quarter, year or auto")
    add("--date", metavar="COL", help="the column of dates (default: the project's)")
    add("--from", dest="start", metavar="DATE", help="leave out earlier rows")
    add(
        "--limit",
        action="append",
        default=[],
        metavar="NAME=WATCH,BREACH",
        help=f"such as score-psi=0.1,0.2 or power=10%%,20%%; NAME is {_LIMITS}; repeatable",
    )
    add(
        "--min-known",
        metavar="SHARE",
        help="the part of the usual share of outcomes that makes a period mature (default: 80%%)",
    )
    add("--outcome-months", type=int, metavar="N", help="the months that an outcome takes to show")
    add(
        "--fail-on",
        choices=("breach", "watch", "never"),
        default="breach",
        help=f"what exits with {BREACH} (default: breach)",
    )
    add("--latest", action="store_true", help="let only the latest period decide the exit code")
    add("--save", action="store_true", help="keep these files and settings in the project")
    add_read_arguments(parser, ScoringOptions)


def run(arguments: Namespace) -> int:
    from scoredesk.evaluation.monitoring.results import Level
    from scoredesk.io.project_file import ProjectFile
    from scoredesk.jobs.later_sources import later_source
    from scoredesk.jobs.monitor import monitor
    from scoredesk.jobs.monitor_report import check_report_path, write_monitoring_report
    from scoredesk.jobs.save import save
    from scoredesk.project.candidates import champion_notices, for_use
    from scoredesk.project.change_log import logged
    from scoredesk.project.monitoring import source_of, to_keep
    from scoredesk.report.monitoring.records import whole_record
    from scoredesk.report.monitoring.wording import notes_of

    file = ProjectFile(arguments.project)
    saved = file.load()
    if arguments.engine is not None and not arguments.data:
        raise ScoreDeskError("--engine says where DATA lies, and none is given.")
    given = [later_source(one, arguments.engine) for one in arguments.data]
    sources = given or list(map(source_of, saved.monitoring.files))
    if not sources:
        raise ScoreDeskError("Give the later files to monitor: this project has none saved.")
    settings = replace(saved.monitoring, files=tuple(map(to_keep, sources))).changed(
        arguments.by,
        arguments.date,
        arguments.start,
        dict(map(_limit, arguments.limit)),
        None if arguments.min_known is None else _number(arguments.min_known),
        arguments.outcome_months,
    )
    project = for_use(replace(saved, monitoring=settings), arguments.model)
    if arguments.output:
        check_report_path(project, arguments.output, ())
    options = read_options(arguments, ScoringOptions)
    found = monitor(project, sources, options, progress=show_progress)
    for notice in (*champion_notices(saved, arguments.model), *notes_of(found)):
        tell(notice)
    if arguments.output:
        write_monitoring_report(project, found, arguments.output)
        tell(f"Wrote {arguments.output}")
    if arguments.save:
        save(logged(saved, replace(saved, monitoring=settings), "set monitoring"), None, file)
        tell(f"Saved {arguments.project}")
    if arguments.json:
        print_json(whole_record(found))
    else:
        _print(found)
    level = found.latest_level if arguments.latest else found.level
    failed = arguments.fail_on != "never" and level >= Level[arguments.fail_on.upper()]
    return BREACH if failed else 0


def _print(found: "Monitored") -> None:
    from scoredesk.report.monitoring.build import findings_table, glance_table
    from scoredesk.report.monitoring.tables import variables_table
    from scoredesk.report.monitoring.wording import scope, verdict

    print_table([f"{verdict(found)}: {found.model} on {scope(found)}."], [])
    glance, variables = glance_table(found), variables_table(found, found.whole)
    shown = [(findings_table(found), 3)] if found.alarms else []
    for table, left in (*shown, (glance, 2), (variables, 1)):
        print()
        print_table(table.header, table.texts, left)


def _limit(text: str) -> tuple[str, object]:
    name, equals, given = text.partition("=")
    if not equals:
        raise ScoreDeskError(f"A limit is like score-psi=0.1,0.25, not {text!r}.")
    numbers = tuple(map(_number, given.split(",")))
    return name.strip(), numbers[0] if len(numbers) == 1 else numbers


def _number(text: str) -> float:
    from scoredesk.core.decimals import read_number

    return read_number(text.replace("%", "")) / (100 if "%" in text else 1)
