"""The flags that override how a data file is read, one for each field of `ReadOptions`."""

from argparse import ArgumentParser, BooleanOptionalAction, Namespace
from typing import Any, get_args

from scoredesk.project.read_options import ReadOptions, offered


def add_read_arguments(parser: ArgumentParser, options: type[ReadOptions] = ReadOptions) -> None:
    group = parser.add_argument_group("reading (worked out from the file unless given)")
    for field in offered(options):
        kind: dict[str, Any] = {"type": get_args(field.type)[0]}
        if kind["type"] is bool:
            kind = {"action": BooleanOptionalAction}
        elif field.default == ():
            kind = {"action": "extend", "nargs": "+", "metavar": "COL"}
        explanation = field.metadata["help"].replace("%", "%%")
        group.add_argument(f"--{field.name.replace('_', '-')}", help=explanation, **kind)


def read_options(arguments: Namespace, options: type[ReadOptions] = ReadOptions) -> ReadOptions:
    given = {field.name: getattr(arguments, field.name) for field in offered(options)}
    return options(**{name: value for name, value in given.items() if value is not None})
