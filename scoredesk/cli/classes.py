"""The flags that order and merge a target's classes."""

import csv
from argparse import ArgumentParser, Namespace
from typing import TYPE_CHECKING

from scoredesk.core.errors import ScoreDeskError

if TYPE_CHECKING:
    from scoredesk.data.choose_classes import ClassChoices

_EVIDENT = "evident"


def add_class_arguments(parser: ArgumentParser) -> None:
    add = parser.add_argument_group("classes").add_argument
    add(
        "--class-order",
        metavar="A,B,C",
        help=f"the classes from first to last, or `{_EVIDENT}` for the order that their names show",
    )
    add(
        "--merge-classes",
        action="append",
        default=[],
        metavar="NAME=A,B",
        help="make one class of these values; repeatable",
    )


def class_choices(arguments: Namespace) -> "ClassChoices":
    from scoredesk.data.choose_classes import ClassChoices

    merge: dict[str, list[str]] = {}
    for text in arguments.merge_classes:
        name, _, values = text.partition("=")
        if not values or name in merge:
            raise ScoreDeskError(
                f"--merge-classes takes a new name and its values, as in Low=CCC,CC; not {text!r}."
            )
        merge[name] = _listed(values)
    order = arguments.class_order
    if order is None:
        return ClassChoices(None, merge)
    return ClassChoices(() if order == _EVIDENT else _listed(order), merge)


def _listed(text: str) -> list[str]:
    return next(csv.reader([text], skipinitialspace=True))
