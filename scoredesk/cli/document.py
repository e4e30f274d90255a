"""Set the title, author, purpose and sign-offs that a project's reports carry."""

from argparse import ArgumentParser, BooleanOptionalAction, Namespace
from dataclasses import replace
from pathlib import Path

from scoredesk.cli.output import print_table, tell

_TEXTS = ("title", "author", "version", "purpose")


def add_arguments(parser: ArgumentParser) -> None:
    parser.epilog = "What is not given stays as it is. With no flags, it prints what is set."
    add = parser.add_argument
    add("project", type=Path, metavar="PROJECT", help="a .scoredesk project")
    for name in _TEXTS:
        add(f"--{name}", metavar="TEXT")
    add(
        "--sign-off",
        action="append",
        metavar="'ROLE; NAME; DATE'",
        help="a line of the sign-off table, of which only the role is needed; repeatable. "
        "These replace any that are set, and '' leaves none",
    )
    add("--ratings", action=BooleanOptionalAction, help="give the customary rating scales")


def run(arguments: Namespace) -> None:
    from scoredesk.io.project_file import ProjectFile
    from scoredesk.jobs.save import save
    from scoredesk.project.document import read_sign_off

    file = ProjectFile(arguments.project)
    project = file.load()
    given = {name: getattr(arguments, name) for name in (*_TEXTS, "ratings")}
    if arguments.sign_off is not None:
        given["sign_offs"] = tuple(map(read_sign_off, filter(None, arguments.sign_off)))
    changes = {name: value for name, value in given.items() if value is not None}
    document = replace(project.document, **changes)
    if document != project.document:
        save(replace(project, document=document), None, file)
        tell(f"Saved {arguments.project}")
    rows = [[name.capitalize(), getattr(document, name)] for name in _TEXTS]
    rows += [
        ["Sign-off", "; ".join(filter(None, vars(one).values()))] for one in document.sign_offs
    ]
    print_table(["Field", ""], [*rows, ["Ratings", "yes" if document.ratings else "no"]], left=2)
