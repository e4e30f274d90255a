"""The flags that give columns their roles and types."""

import csv
import re
from argparse import ArgumentParser, Namespace
from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING

from scoredesk.core.errors import ScoreDeskError

if TYPE_CHECKING:
    import pandas as pd

    from scoredesk.project.state import Project


def add_column_arguments(parser: ArgumentParser) -> None:
    add = parser.add_argument_group("columns").add_argument
    repeatable = partial(add, action="append", default=[], metavar="COL")
    add("--weight", metavar="COL")
    add(
        "--weight-kind",
        choices=["sampling", "counts"],
        help="whether a weight of 7 is one row that stands for 7 (the default), or 7 rows",
    )
    add("--group", metavar="COL", help="keep rows that share its value in one sample and fold")
    repeatable("--ignore", help="leave out a column")
    repeatable("--keep", help="bin a column that is ignored")
    repeatable("--categorical", help="group these numbers or levels in any order")
    repeatable("--ordered", metavar="COL[=A,B,C]", help="merge only neighbours in this order")
    repeatable(
        "--special",
        metavar="[COL=]V,V",
        help="codes, ranges or words with a bin each, in all columns or one: --special=-7,97-99",
    )


def with_columns(arguments: Namespace, project: "Project", frame: "pd.DataFrame") -> "Project":
    from scoredesk.core.outcome import WeightKind
    from scoredesk.data.profiles import check_levels
    from scoredesk.io.tables.table import column_named
    from scoredesk.project import settings
    from scoredesk.project.ordering import set_order
    from scoredesk.project.state import Role

    named = partial(column_named, names=list(frame.columns))
    roles = dict.fromkeys(map(named, arguments.keep), Role.PREDICTOR)
    roles |= dict.fromkeys(map(named, arguments.ignore), Role.IGNORED)
    for name, role in ((arguments.weight, Role.WEIGHT), (arguments.group, Role.GROUP)):
        if name is not None:
            if roles.get(named(name)) is Role.WEIGHT:
                raise ScoreDeskError(f"{name!r} cannot be both the weight and the group.")
            roles[named(name)] = role
    (target,) = project.with_role(Role.TARGET)
    if target in roles:
        raise ScoreDeskError(f"{target!r} is the target, so it cannot also be {roles[target]}.")
    for name in map(named, arguments.categorical):
        project = set_order(project, name, None)
    for text in arguments.ordered:
        name, _, levels = (text, "", "") if named(text) in frame.columns else text.partition("=")
        project.variable(named(name))
        project = set_order(project, named(name), _order(named(name), levels, frame))
    for name, role in roles.items():
        project = settings.set_role(project, name, role)
    if arguments.weight_kind is not None:
        project = settings.set_weight_kind(project, WeightKind(arguments.weight_kind))
    for name in project.predictors:
        if project.variables[name].type.has_levels:
            check_levels(name, frame[name])
    return _with_special(project, arguments.special, named)


def _with_special(project: "Project", flags: list[str], named: Callable[[str], str]) -> "Project":
    from scoredesk.core.codes import as_codes, read_codes
    from scoredesk.project import settings

    # `>=99` and `<=0` are words, not a column and its codes.
    parts = [re.fullmatch("(?:(.*[^<>])=)?(.*)", text, re.DOTALL) for text in flags]
    given = [(found[1], read_codes(found[2])) for found in parts if found]
    for_all = [code for name, codes in given if name is None for code in codes]
    project = settings.set_special(project, as_codes(for_all))
    for name, codes in given:
        if name is not None:
            project.variable(named(name))
            both = as_codes([*project.special_for(named(name)), *codes])
            project = settings.set_own_special(project, named(name), both)
    return project


def _order(name: str, typed: str, frame: "pd.DataFrame") -> tuple[str, ...]:
    import numpy as np

    from scoredesk.core.target import match_levels
    from scoredesk.core.values import as_values, holds_numbers, level_name
    from scoredesk.data.evident_order import order_of

    levels = as_values(frame[name], numeric=False).levels or ()
    if typed:
        wanted = next(csv.reader([typed], skipinitialspace=True))
        return tuple(match_levels([level], levels, name)[0] for level in wanted)
    if holds_numbers(frame[name]):
        numbers = as_values(frame[name], numeric=True).numbers
        return tuple(map(level_name, np.unique(numbers[~np.isnan(numbers)])))
    if order := order_of(frame[name], name):
        return order
    raise ScoreDeskError(
        f"The levels of {name!r} have no evident order. List them: --ordered '{name}=A,B,C'."
    )
