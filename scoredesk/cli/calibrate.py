"""Recalibrate a card to later rows or a long-run rate, as a new model beside it."""

from argparse import ArgumentParser, Namespace
from dataclasses import replace
from pathlib import Path

from scoredesk.cli.grades import print_tables, records
from scoredesk.cli.output import print_json, show_progress, tell
from scoredesk.cli.reading import add_read_arguments, read_options
from scoredesk.core.errors import ScoreDeskError
from scoredesk.project.read_options import ScoringOptions


def add_arguments(parser: ArgumentParser) -> None:
    parser.epilog = "Rows of a sealed test sample are left out, and that sample stays sealed."
    add = parser.add_argument
    add("project", type=Path, metavar="PROJECT", help="a .scoredesk project with a scorecard")
    add("data", nargs="*", metavar="DATA", help="files of later rows, with their outcomes")
    add("--engine", metavar="duckdb|ADDRESS", help="count DATA where it lies")
    add("--sample", choices=("training", "validation", "test"), help="in place of DATA")
    add("--from", dest="since", default="", metavar="DATE", help="only the rows from this date")
    add("--before", default="", metavar="DATE", help="only the rows before this date")
    add("--slope", action="store_true", help="refit the slope as well as the intercept")
    add("--rate", type=float, metavar="F", help="a long-run bad rate to make the mean PD")
    add("--move-points", action="store_true", help="keep the scale, and move the points")
    add("--model", metavar="NAME", help="the model to start from (default: the champion)")
    add("--name", help="the new model's name (default: Recalibrated)")
    add("--champion", action="store_true", help="make the new model the champion")
    add("--dry-run", action="store_true", help="print the result, and save nothing")
    add("--reason", default="", help="for the change log")
    add("--json", action="store_true", help="print one JSON object")
    add_read_arguments(parser, ScoringOptions)


def run(arguments: Namespace) -> None:
    from scoredesk.evaluation.calibration.recalibration import (
        account_of,
        bands_table,
        summary_table,
    )
    from scoredesk.io.project_file import ProjectFile
    from scoredesk.jobs import recalibrate
    from scoredesk.jobs.baselines import own_rows, with_baselines
    from scoredesk.jobs.grades import sample_named
    from scoredesk.jobs.later_sources import later_source
    from scoredesk.jobs.save import save
    from scoredesk.project.candidates import for_use, set_champion, standing_of
    from scoredesk.project.change_log import logged, with_step_reason

    file = ProjectFile(arguments.project)
    before = for_use(file.load(), arguments.model)
    aim = recalibrate.aim_of(before, arguments.slope, arguments.rate, arguments.move_points)
    sample = None if arguments.sample is None else sample_named(arguments.sample)
    if arguments.engine is not None and not arguments.data:
        raise ScoreDeskError("--engine says where DATA lies, and none is given.")
    data = [later_source(one, arguments.engine) for one in arguments.data] or None
    source = replace(
        recalibrate.Source.chosen(data, sample, aim),
        options=read_options(arguments, ScoringOptions),
        since=arguments.since,
        before=arguments.before,
    )
    basis = recalibrate.read_basis(before, None, source, show_progress)
    project = recalibrate.recalibrate(before, basis, aim, arguments.name, show_progress)
    if arguments.champion:
        project = set_champion(project, project.model_name)
    if not arguments.dry_run:
        project = with_step_reason(before, logged(before, project, "recalibrate"), arguments.reason)
        save(with_baselines(project, own_rows(project, None)), None, file)
    record = recalibrate.last_recalibration(project)
    tables = [bands_table(record), summary_table(record)]
    if arguments.json:
        line = {"intercept": record.intercept, "slope": record.slope}
        said = {"model": project.model_name, **line, "account": account_of(record)}
        print_json(said | {table.key: records(table) for table in tables})
    else:
        print_tables(tables)
        for sentence in account_of(record):
            tell(sentence)
    if not arguments.dry_run:
        tell(f"Saved {arguments.project}, with the model {standing_of(project)}")
