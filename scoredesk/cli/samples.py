"""Account for a project's rows: exclusions, indeterminate outcomes, and each sample."""

from argparse import ArgumentParser, Namespace
from pathlib import Path
from typing import TYPE_CHECKING

from scoredesk.cli.output import print_json, print_table, tell

if TYPE_CHECKING:
    from scoredesk.sdk import Table


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("project", type=Path, metavar="PROJECT")
    parser.add_argument("--json", action="store_true", help="print one JSON object")


def run(arguments: Namespace) -> None:
    from dataclasses import asdict

    from scoredesk.data.waterfall import waterfall
    from scoredesk.io.project_file import load_project
    from scoredesk.jobs.open import open_data
    from scoredesk.model.diagnostics import diagnose_model
    from scoredesk.project.candidates import for_use
    from scoredesk.project.freshness import out_of_date
    from scoredesk.report.indeterminates import indeterminate_tables
    from scoredesk.report.waterfall import waterfall_table

    project = for_use(load_project(arguments.project))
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


def print_account(table: "Table") -> None:
    print_table(table.header, table.texts, left=2 if "Condition" in table.header else 1)
    print()
    if table.help:
        tell(table.help)
