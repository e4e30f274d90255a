"""List, add, edit or remove a project's derived variables, or cross two binned variables."""

from argparse import ArgumentParser, Namespace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from scoredesk.cli.derived import formulas_from
from scoredesk.cli.editing import edit_saved
from scoredesk.cli.output import print_json, print_table
from scoredesk.core.errors import ScoreDeskError

if TYPE_CHECKING:
    from scoredesk.api.project import Project

_LONGEST_FORMULA = 100


def add_arguments(parser: ArgumentParser) -> None:
    parser.epilog = "The changes are made in the order of this list."
    add = parser.add_argument
    add("project", type=Path, metavar="PROJECT", help="a .scoredesk project")
    add(
        "formulas",
        nargs="*",
        metavar="NAME=FORMULA",
        help='such as "ratio=loan / income"; a derived variable\'s name gives it another formula',
    )
    add("--cross", nargs=2, metavar=("COL", "COL"), help="add a category of their pairs of bins")
    add("--name", help="of the cross (default: COL_x_COL)")
    add("--rename", nargs=2, metavar=("OLD", "NEW"), help="give a derived variable another name")
    add("--remove", action="append", default=[], metavar="NAME", help="remove one; repeatable")
    add("--reason", default="", help="for the change log")
    add("--json", action="store_true", help="print one JSON object")


def run(arguments: Namespace) -> None:
    from textwrap import shorten

    if arguments.name is not None and not arguments.cross:
        raise ScoreDeskError("--name names a cross, so it needs --cross.")
    formulas = edit_saved(arguments.project, partial(_edited, arguments)).formulas
    if arguments.json:
        print_json({"formulas": formulas})
        return
    rows = [
        [name, shorten(formula, _LONGEST_FORMULA, placeholder=" ...")]
        for name, formula in formulas.items()
    ]
    print_table(["Variable", "Formula"], rows, left=2)


def _edited(arguments: Namespace, project: "Project") -> "Project":
    from scoredesk.core.formula.tree import FormulaError

    reason = arguments.reason
    for name, formula in formulas_from(arguments.formulas).items():
        try:
            project = project.derive(name, formula, reason=reason)
        except FormulaError as error:
            raise ScoreDeskError(f"{name}: {error}") from None
    if arguments.cross:
        first, second = arguments.cross
        project = project.cross(first, second, arguments.name, reason=reason)
    if arguments.rename:
        project = project.rename_derived(*arguments.rename, reason=reason)
    for name in arguments.remove:
        project = project.remove_derived(name, reason=reason)
    return project
