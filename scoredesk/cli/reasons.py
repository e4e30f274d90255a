"""Set or list the codes and wording in which a card gives its reasons."""

from argparse import ArgumentParser, Namespace
from pathlib import Path
from typing import TYPE_CHECKING

from scoredesk.cli.output import print_json, print_table, tell
from scoredesk.core.errors import ScoreDeskError

if TYPE_CHECKING:
    from scoredesk.project.state import Project


def add_arguments(parser: ArgumentParser) -> None:
    parser.epilog = "With only a project, it lists the reasons. Variables may share a code."
    add = parser.add_argument
    add("project", type=Path, metavar="PROJECT", help="a .scoredesk project")
    add("variable", nargs="?", metavar="VARIABLE", help="the variable whose reason is to be set")
    add("--code", help="such as R07")
    add("--wording", metavar="TEXT", help="what the code means, wherever it is used")
    add("--bin", default="", help="set it for one bin, given by its name or as the card shows it")
    add("--remove", action="store_true", help="take the variable's or the bin's code away")
    add(
        "--read",
        type=Path,
        metavar="FILE",
        help="replace them all by those of a CSV file: variable, bin, code, wording",
    )
    add("--model", metavar="NAME", help="one of the project's models (default: the champion)")
    add("--reason", default="", help="for the change log")
    add("--json", action="store_true", help="print one JSON object")


def add_reasons_flag(parser: ArgumentParser, where: str = "") -> None:
    """For the commands that give reasons."""
    about = f"{where}add the N reasons that cost the most points (3 if N is not given)"
    parser.add_argument(
        "--reasons", type=int, nargs="?", const=3, default=0, metavar="N", help=about
    )


def run(arguments: Namespace) -> None:
    from scoredesk.cli.chosen_model import ChosenModel
    from scoredesk.jobs.reasons import COLUMNS, reason_rows

    chosen = ChosenModel(arguments)
    if chosen.keep(_edited(chosen.project, arguments), "set reasons"):
        tell(f"Saved {arguments.project}")
    rows = reason_rows(chosen.project)
    if arguments.json:
        print_json({"reasons": [dict(zip(COLUMNS, row, strict=True)) for row in rows]})
    else:
        print_table([name.capitalize() for name in COLUMNS], rows, left=len(COLUMNS))
    for notice in chosen.notices:
        tell(notice)


def _edited(project: "Project", arguments: Namespace) -> "Project":
    from scoredesk.jobs.reasons import read_reasons, set_reason

    variable, code, wording = arguments.variable, arguments.code, arguments.wording
    sets = code is not None or wording is not None
    if variable is None:
        if sets or arguments.remove or arguments.bin:
            raise ScoreDeskError("Name the variable whose reason is to change.")
        return read_reasons(project, arguments.read) if arguments.read else project
    if arguments.read or sets == arguments.remove:
        raise ScoreDeskError("With a variable, give its --code and --wording, or else --remove.")
    return set_reason(project, variable, "" if arguments.remove else code, wording, arguments.bin)
