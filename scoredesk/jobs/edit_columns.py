"""The changes to a column's role, type and order that must look at its cells."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from scoredesk.core.errors import ScoreDeskError
from scoredesk.core.target import Target, match_levels
from scoredesk.core.values import as_values, holds_numbers, level_name
from scoredesk.data.dataset import Dataset
from scoredesk.data.evident_order import order_of
from scoredesk.data.profiles import check_levels, column_type
from scoredesk.data.time_axis import with_time_axis
from scoredesk.project import settings
from scoredesk.project.ordering import set_order
from scoredesk.project.state import ColumnType, Project, Role


def adopt_target(project: Project, dataset: Dataset, target: Target) -> Project:
    """Limits that this kind of target cannot keep go, so that they do not linger unseen.

    So does the role of a date that only one outcome has.
    """
    own = {
        name: replace(variable, method=variable.method.for_kind(target.kind))
        for name, variable in project.variables.items()
        if variable.method is not None
    }
    project = replace(project.with_variables(own), method=project.method.for_kind(target.kind))
    return with_time_axis(settings.set_target(project, target), dataset.table(project))


def set_roles(project: Project, dataset: Dataset, names: Sequence[str], role: Role) -> Project:
    if len(names) > 1 and role in (Role.TARGET, *settings.SOLE_ROLES):
        raise ScoreDeskError(f"Only one column can be the {role}.")
    for name in names:
        if role is Role.PREDICTOR and project.variable(name).type.has_levels:
            check_levels(name, dataset.column(project, name))
    return settings.set_roles(project, names, role)


def set_types(
    project: Project, dataset: Dataset, names: Sequence[str], wanted: ColumnType
) -> Project:
    """Treat columns as numbers, or as plain categories."""
    for name in names:
        project.variable(name)
        check_cells(project, dataset, name, wanted)
        if wanted is ColumnType.CATEGORY:
            project = set_order(project, name, None)
        else:
            project = settings.set_type(project, name, wanted)
    return project


def check_cells(project: Project, dataset: Dataset, name: str, wanted: ColumnType) -> None:
    """Raise unless the column's cells can be read as that type."""
    column = dataset.column(project, name)
    if column_type(column) is ColumnType.DATE:
        raise ScoreDeskError(f"{name!r} holds dates, which cannot be another type.")
    if wanted is ColumnType.DATE:
        raise ScoreDeskError(f"{name!r} was not read as dates: name it in `date_columns`.")
    if wanted is ColumnType.NUMBER:
        # Raises at the first word, unless the words stand among numbers.
        as_values(column, numeric=True, words=holds_numbers(column))
    else:
        check_levels(name, column)


def order_for(
    name: str, column: "pd.Series[Any]", typed: Sequence[str] = ()
) -> tuple[str, ...] | None:
    """The levels as typed or, where none are, in their evident order if they have one.

    A scale that takes in every level may name more, as a fold may lack the rarest. Otherwise a
    level that no row has is taken for a typo.
    """
    if typed:
        levels = as_values(column, numeric=False).levels or ()
        if set(typed).issuperset(levels):
            return tuple(typed)
        return tuple(match_levels([level], levels, name)[0] for level in typed)
    if holds_numbers(column):
        numbers = as_values(column, numeric=True).numbers
        return tuple(map(level_name, np.unique(numbers[~np.isnan(numbers)])))
    return order_of(column, name) or None
