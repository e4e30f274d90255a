"""Find or set a model's rating grades, and test its calibration on each open sample."""

from argparse import ArgumentParser, Namespace
from pathlib import Path
from typing import TYPE_CHECKING

from scoredesk.cli.output import print_json, print_table, show_progress, tell
from scoredesk.core.errors import ScoreDeskError

if TYPE_CHECKING:
    from scoredesk.jobs.baselines import OwnRows
    from scoredesk.project.state import Project
    from scoredesk.sdk import Table

_LIMITS = ("max_grades", "max_share", "min_share", "max_p_value")


def add_arguments(parser: ArgumentParser) -> None:
    parser.epilog = "A model without grades is tested in ten score bands."
    add, either = parser.add_argument, parser.add_mutually_exclusive_group().add_argument
    add("project", type=Path, metavar="PROJECT", help="a .scoredesk project with a scorecard")
    add("--model", metavar="NAME", help="one of the project's models (default: the champion)")
    either("--find", action="store_true", help="bin the training scores into grades")
    either("--set", metavar="SCALE", help='names and edges, such as "A 1%%, B 4%%, C"')
    either("--read", type=Path, metavar="FILE", help="a text file with a line for each grade")
    either("--remove", action="store_true", help="drop the grades")
    add("--max-grades", type=int, metavar="N", help="for --find (default: 10)")
    add("--max-share", type=float, metavar="F", help="for --find: in one grade (default: 0.25)")
    add("--min-share", type=float, metavar="F", help="for --find: in one grade")
    add("--max-p-value", type=float, metavar="P", help="for --find: between neighbours")
    add("--by", choices=("score", "pd"), help="what the edges are, or are to become")
    add("--names", metavar="A,B,C", help="the grades' names, safest first")
    add("--reason", default="", help="for the change log")
    add("--json", action="store_true", help="print one JSON object")


def run(arguments: Namespace) -> None:
    from scoredesk.cli.chosen_model import ChosenModel
    from scoredesk.evaluation.calibration.by_sample import notes_on
    from scoredesk.evaluation.calibration.scale import scale_table
    from scoredesk.jobs.baselines import own_rows
    from scoredesk.jobs.grades import calibration_tests

    chosen = ChosenModel(arguments)
    rows = own_rows(chosen.project, None)
    action, edited = _edited(chosen.project, rows, arguments)
    changed = chosen.keep(edited, action)
    project, notes = chosen.project, chosen.notices
    if changed:
        notes.append(f"Saved {arguments.project}")
    tables = [scale_table(project.grades, project.scaling)] if project.grades else []
    try:
        tests = calibration_tests(project, rows(), show_progress)
    except ScoreDeskError as error:  # a scale can be typed and read without data or a fit
        if not (changed or tables):
            raise
        notes.append(f"The calibration is not tested. {error}")
    else:
        tables += [*map(tests.table, tests.samples), tests.summary]
        notes += notes_on(project, list(tests.samples))
    if arguments.json:
        print_json({table.key: records(table) for table in tables})
    else:
        print_tables(tables)
    for note in notes:
        tell(note)


def print_tables(tables: list["Table"]) -> None:
    for table in tables:
        print(table.title)
        print_table(table.header, table.texts)
        print()


def records(table: "Table") -> list[dict[str, object]]:
    keys = [key.lower().replace(" ", "_") for key in table.keys]
    return [
        {key: None if value in ("", "–") else value for key, value in zip(keys, row, strict=True)}
        for row in table.values
    ]


def _edited(project: "Project", rows: "OwnRows", arguments: Namespace) -> tuple[str, "Project"]:
    from scoredesk.core.master_scale import Edges
    from scoredesk.jobs import grades
    from scoredesk.model.grades.search import GradeLimits

    limits = {name: value for name in _LIMITS if (value := getattr(arguments, name)) is not None}
    if limits and not arguments.find:
        raise ScoreDeskError("The limits on grades are for --find.")
    action, by = "set grades", None if arguments.by is None else Edges(arguments.by)
    if arguments.remove:
        action, project = "remove grades", grades.set_grades(project, None)
    elif arguments.find:
        given = GradeLimits(**limits), by or Edges.SCORE
        action, project = "find grades", grades.find_grades(project, rows(), *given)
    elif arguments.read is not None:
        project = grades.type_grades(project, _text_of(arguments.read), by)
    elif arguments.set is not None:
        project = grades.type_grades(project, arguments.set, by)
    elif by is not None:
        project = grades.restate_grades(project, by)
    if arguments.names is not None:
        project = grades.name_grades(project, arguments.names.split(","))
    return action, project


def _text_of(path: Path) -> str:
    from scoredesk.model.grades.typed import LONGEST_TEXT

    try:
        with path.open(encoding="utf-8-sig") as file:
            return file.read(LONGEST_TEXT + 1)
    except OSError as error:
        raise ScoreDeskError(f"Cannot read {path}: {error.strerror}.") from error
    except UnicodeError as error:
        raise ScoreDeskError(f"{path} is not text in UTF-8.") from error
