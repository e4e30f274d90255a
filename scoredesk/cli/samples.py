"""Account for a project's rows, down to each sample, and add, edit or remove its exclusions."""

from argparse import ArgumentParser, Namespace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from scoredesk.cli.editing import edit_saved
from scoredesk.cli.output import print_json, print_table, tell
from scoredesk.core.errors import ScoreDeskError
from scoredesk.core.exclusion import Exclusion

if TYPE_CHECKING:
    from scoredesk.api.project import Project
    from scoredesk.sdk import Table


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("project", type=Path, metavar="PROJECT")
    parser.add_argument("--json", action="store_true", help="print one JSON object")

    add = parser.add_argument_group("exclusions, changed in this order").add_argument
    add("--remove", action="append", default=[], metavar="NAME", help="remove one; repeatable")
    add(
        "--exclude-rows",
        action="append",
        default=[],
        metavar="CONDITION",
        help='add one, such as "Policy: term > 60", or give one of that name another condition',
    )
    add("--rename", nargs=2, metavar=("OLD", "NEW"), help="give one another name")
    add("--move", nargs=2, metavar=("NAME", "PLACE"), help="to this place, where 1 is the first")
    add("--reason", default="", help="for the change log")


def run(arguments: Namespace) -> None:
    from dataclasses import asdict

    from scoredesk.data.waterfall import waterfall
    from scoredesk.jobs.open import open_data
    from scoredesk.model.diagnostics import diagnose_model
    from scoredesk.project.candidates import for_use
    from scoredesk.project.freshness import out_of_date
    from scoredesk.report.indeterminates import indeterminate_tables
    from scoredesk.report.waterfall import waterfall_table

    edited = edit_saved(arguments.project, partial(_edited, arguments))
    project = for_use(edited.project)
    dataset = open_data(project)
    lines = waterfall(project, dataset)
    scored = project.model is not None and project.model.terms and not out_of_date(project)
    placed = diagnose_model(project, dataset).indeterminates if scored else None
    if arguments.json:
        records = placed.records if placed else []
        print_json({"waterfall": list(map(asdict, lines)), "indeterminates": records})
        return
    print_account(waterfall_table(project, lines))
    for table in indeterminate_tables(placed) if placed else ():
        print_account(table)


def _edited(arguments: Namespace, project: "Project") -> "Project":
    reason = arguments.reason
    for name in arguments.remove:
        project = project.remove_exclusion(name, reason=reason)
    for one in map(Exclusion.read, arguments.exclude_rows):
        if one.name in project.exclusions:
            project = project.edit_exclusion(one.name, one.condition, reason=reason)
        else:
            project = project.exclude_rows(one.condition, one.own_name, reason=reason)
    if arguments.rename:
        old, new = arguments.rename
        project = project.edit_exclusion(old, name=new, reason=reason)
    if arguments.move:
        name, place = arguments.move
        places = [str(at + 1) for at in range(len(project.exclusions))]
        if place not in places:
            raise ScoreDeskError(f"--move takes a place from 1 to {len(places)}, not {place!r}.")
        project = project.edit_exclusion(name, position=places.index(place), reason=reason)
    return project


def print_account(table: "Table") -> None:
    print_table(table.header, table.texts, left=2 if "Condition" in table.header else 1)
    print()
    if table.help:
        tell(table.help)
