"""The flags that override how a data file is read, one for each field of `ReadOptions`."""

from argparse import ArgumentParser, BooleanOptionalAction, Namespace
from dataclasses import fields
from typing import Any, get_args

from scoredesk.core.read_options import EXPLANATIONS, ReadOptions


def add_read_arguments(parser: ArgumentParser) -> None:
    group = parser.add_argument_group("reading (worked out from the file unless given)")
    for field in fields(ReadOptions):
        if field.name not in EXPLANATIONS:
            continue
        kind: dict[str, Any] = {"type": get_args(field.type)[0]}
        if kind["type"] is bool:
            kind = {"action": BooleanOptionalAction}
        elif field.default == ():
            kind = {"action": "extend", "nargs": "+", "metavar": "COL"}
        explanation = EXPLANATIONS[field.name].replace("%", "%%")
        group.add_argument(f"--{field.name.replace('_', '-')}", help=explanation, **kind)


def read_options(arguments: Namespace) -> ReadOptions:
    given = {name: getattr(arguments, name) for name in EXPLANATIONS}
    return ReadOptions(**{name: value for name, value in given.items() if value is not None})
