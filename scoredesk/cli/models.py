"""Compare a project's models with one another and with incumbents, and choose the champion."""

from argparse import ArgumentParser, Namespace
from pathlib import Path
from typing import TYPE_CHECKING

from scoredesk.cli.output import print_json, print_table, show_progress, tell

if TYPE_CHECKING:
    from scoredesk.jobs.compare import Verdict
    from scoredesk.project.state import Project
    from scoredesk.sdk import Table


def add_arguments(parser: ArgumentParser) -> None:
    parser.epilog = "The project keeps all that is given, and its reports show the same comparison."
    parser.add_argument("project", type=Path, metavar="PROJECT", help="a .scoredesk project")
    parser.add_argument("--json", action="store_true", help="print one JSON object")

    add = parser.add_argument_group("the models").add_argument
    add("--champion", metavar="NAME", help="make this the model that scores and is exported")
    add("--rename", nargs=2, metavar=("OLD", "NEW"), help="give a model another name")
    add("--delete", action="append", default=[], metavar="NAME", help="drop a model; repeatable")
    add("--refit", action="store_true", help="fit every model that is out of date")

    add = parser.add_argument_group("the comparison").add_argument
    for flag, does in (
        ("--against", "add an incumbent: a column of scores, probabilities or grades"),
        ("--not-against", "take an incumbent out"),
    ):
        add(flag, action="append", default=[], metavar="COL", help=f"{does}; repeatable")
    add("--folds", type=int, metavar="K", help="of the cross-validation; 0 for none (default: 5)")
    add(
        "--approval",
        type=float,
        metavar="F",
        help="the share that a swap set approves; 0 for the default, the champion's cut-off",
    )


def run(arguments: Namespace) -> None:
    from scoredesk.io.project_file import ProjectFile
    from scoredesk.jobs import compare
    from scoredesk.jobs.fit import fit_each
    from scoredesk.jobs.open import open_data
    from scoredesk.jobs.save import save
    from scoredesk.plugin_host.registry import installed
    from scoredesk.project.change_log import logged

    file = ProjectFile(arguments.project)
    saved = file.load()
    dataset = open_data(saved)
    project = fit_each(saved, dataset, installed(), show_progress) if arguments.refit else saved
    project = _with_models(project, arguments)
    for column in arguments.against:
        project = logged(project, compare.add_incumbent(project, dataset, column), "add incumbent")
    for column in arguments.not_against:
        project = logged(project, compare.remove_incumbent(project, column), "remove incumbent")
    for setting in ("folds", "approval"):
        if (value := getattr(arguments, setting)) is not None:
            project = compare.with_contest(project, **{setting: value or None})
    verdict = compare.compare_models(project, dataset, installed(), show_progress)
    if project != saved:
        save(project, dataset, file)
        tell(f"Saved {arguments.project}")
    if arguments.json:
        print_json({"champion": project.champion, **_as_json(verdict)})
    else:
        _print(verdict)
    for note in verdict.notes:
        tell(note)


def _with_models(project: "Project", arguments: Namespace) -> "Project":
    from scoredesk.project.candidates import delete_model, rename_model, set_champion
    from scoredesk.project.change_log import logged

    if arguments.rename:
        project = logged(project, rename_model(project, *arguments.rename), "rename model")
    if arguments.champion is not None:
        project = logged(project, set_champion(project, arguments.champion), "choose champion")
    for name in arguments.delete:
        project = logged(project, delete_model(project, name), "delete model")
    return project


def _as_json(verdict: "Verdict") -> dict[str, object]:
    def rows(table: "Table") -> list[dict[str, object]]:
        return [
            {key: None if cell == "" else cell for key, cell in zip(table.keys, row, strict=True)}
            for row in table.values
        ]

    return {
        "models": rows(verdict.standings.table),
        "tests": rows(verdict.standings.tests),
        "swap_sets": [
            {"pair": one.names, "sample": one.sample, "approval": one.approval}
            | {"groups": rows(one.table)}
            for one in verdict.swap_sets
        ],
        "differences": {table.header[1]: table.values for table in verdict.differences},
        "notices": verdict.notes,
    }


def _print(verdict: "Verdict") -> None:
    from textwrap import shorten

    standings = verdict.standings.table
    print_table(standings.header, standings.texts, left=2)
    if verdict.standings.tests.rows:
        print(standings.help)
    for swaps in verdict.swap_sets:
        print()
        print_table([swaps.title], [[swaps.rules]])
        print_table(swaps.table.header, swaps.table.texts)
    for table in verdict.differences:
        rows = [[shorten(cell, 50, placeholder=" ...") for cell in row] for row in table.texts]
        print()
        print_table([table.title], [])
        print_table(table.header, rows, left=3)
