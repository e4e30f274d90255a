"""Import a scorecard from PMML, a points table or an export, to score exactly as it is written."""

from argparse import ArgumentParser, BooleanOptionalAction, Namespace
from dataclasses import fields
from pathlib import Path
from typing import TYPE_CHECKING

from scoredesk.cli.output import print_table, show_progress, tell
from scoredesk.core.codes import read_codes
from scoredesk.core.errors import ScoreDeskError
from scoredesk.io.cards.choices import CardChoices, Closed, Ends, Gaps

if TYPE_CHECKING:
    from scoredesk.data.dataset import Dataset
    from scoredesk.io.project_file import ProjectFile
    from scoredesk.project.state import Project


def add_arguments(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("card", type=Path, metavar="CARD", help="PMML, a table in CSV or Excel, or our own export")
    where = parser.add_mutually_exclusive_group().add_argument
    where("-o", "--output", type=Path, metavar="PROJECT", help="save it as a new project")
    where("--into", type=Path, metavar="PROJECT", help="add it to a project, as one more model")
    add("--name", help="the model's name (default: the file's)")
    add("--force", action="store_true", help="overwrite a project that holds a model or other work")

    add = parser.add_argument_group("rows to count it on, for a new project").add_argument
    add("--data", type=Path, metavar="DATA")
    add("--target", metavar="COL")
    add("--event", action="append", default=[], metavar="VALUE", help="a bad outcome; repeatable")
    add("--split", metavar="SHARES", help="such as 80/20 (the default), or 100 to hold out nothing")

    add = parser.add_argument_group("what the file leaves open").add_argument
    for flag, metavar, explanation in (
        ("--blank", "[VAR=]GETS", "what a blank gets: none, worst or a number of points"),
        ("--unlisted", "[VAR=]GETS", "what an unlisted category gets: the same, or blank"),
        ("--special", "[VAR=]CODES", "a Special row's codes, as in --special=-9,-8, or none"),
        ("--names", "VAR=COL", "the column that one of the card's variables reads"),
    ):
        add(flag, action="append", metavar=metavar, help=f"{explanation}; repeatable")
    add("--gaps", choices=list(map(str, Gaps)), help="which range takes a number between two")
    add("--ends", choices=list(map(str, Ends)), help="what a number outside every range gets")
    add("--closed", choices=list(map(str, Closed)), help="left puts 35 in 35-45, not in 25-35")
    add("--constant", type=float, metavar="POINTS", help="added to every score")
    add("--base-points", type=float, metavar="N", help="the score at the base odds")
    add("--base-odds", type=float, metavar="N", help="goods to one bad")
    add("--pdo", type=float, metavar="N", help="the points that double the odds")
    add("--higher-is-riskier", action=BooleanOptionalAction)
    add("--categorical", action="extend", nargs="+", metavar="VAR", help="its 25-34 is a category")

    add = parser.add_argument_group("reading (worked out from the file unless given)").add_argument
    for flag in ("--sheet", "--encoding", "--separator", "--decimal"):
        add(flag)


def run(arguments: Namespace) -> None:
    from scoredesk.jobs.bin import bring_up_to_date
    from scoredesk.jobs.import_card import add_card, new_from_card, read
    from scoredesk.jobs.save import save
    from scoredesk.plugin_host.registry import installed
    from scoredesk.project.candidates import standing_of

    choices = _choices(arguments)
    file, project, dataset = _destination(arguments)
    found = read(arguments.card, choices, project, dataset)
    if project is None:
        imported = new_from_card(found, choices, arguments.name)
    else:
        imported = add_card(project, dataset, found, choices, arguments.name)
    project = imported.project
    if dataset is not None:
        project = bring_up_to_date(project, dataset, installed(), show_progress)
    if file is not None:
        save(project, dataset, file, overwrite=arguments.force)
    _print_card(project, found.kind)
    for notice in imported.notices(_as_flag):
        tell(notice)
    if arguments.into:
        tell(f"This is {standing_of(project)}. See `scoredesk models`.")
    tell(f"Saved {file.path}" if file else "Nothing was saved: add -o PROJECT, or --into PROJECT.")


def _as_flag(name: str) -> str:
    return f"--{name.replace('_', '-')}"


def _choices(arguments: Namespace) -> CardChoices:
    said = {one.name: getattr(arguments, one.name) for one in fields(CardChoices)}
    for name in ("blank", "unlisted", "special", "names"):
        pairs = (text.rpartition("=") for text in said[name] or ())
        said[name] = {key: read_codes(one) if name == "special" else one for key, _, one in pairs}
    return CardChoices.given(said)


def _destination(
    arguments: Namespace,
) -> "tuple[ProjectFile | None, Project | None, Dataset | None]":
    """The file to save, and any project that the card joins, with its rows."""
    from scoredesk.io.project_file import ProjectFile
    from scoredesk.io.tables import load_table
    from scoredesk.jobs.bin import draw_samples
    from scoredesk.jobs.create import SetUp, SplitChoices, set_up, start_on_table
    from scoredesk.jobs.open import dataset_of, open_data
    from scoredesk.jobs.save import file_to_replace
    from scoredesk.project.read_options import ReadOptions

    of_rows = arguments.data or arguments.target or arguments.event or arguments.split
    if arguments.into:
        if of_rows:
            raise ScoreDeskError(
                "With --into, the project's own data, target and samples are used."
            )
        existing = ProjectFile(arguments.into)
        project = existing.load()
        return existing, project, open_data(project) if project.data.rows else None
    file = arguments.output and ProjectFile(arguments.output)
    if file and not arguments.force:
        file = file_to_replace(file.path, "--force. To add the card to it, use --into")
    if not of_rows:
        return file, None, None
    if not (arguments.data and arguments.target):
        raise ScoreDeskError("To count a card on rows, give both --data and --target.")
    table = load_table(arguments.data, ReadOptions())
    wanted = SetUp(arguments.target, arguments.event, split=SplitChoices(arguments.split))
    project = set_up(start_on_table(table, arguments.data), table.frame, wanted, _as_flag)
    dataset = dataset_of(table.frame)
    for notice in table.notices:
        tell(notice)
    return file, draw_samples(project, dataset), dataset


def _print_card(project: "Project", kind: str) -> None:
    from scoredesk.model.card import BASE_POINTS, current_card

    card = current_card(project)
    low, high = map(card.show, card.range)
    print(f"Read {kind}: scores from {low} to {high}; {card.scaling.direction}.\n")
    rows = [[BASE_POINTS, "", card.show(card.base_points)]] if card.base_points else []
    rows += [
        ["" if at else one.name, one.bins.full_label(at), card.show(points)]
        for one in card.characteristics
        for at, points in enumerate(one.points)
    ]
    print_table(["Variable", "Bin", "Points"], rows, left=2)
