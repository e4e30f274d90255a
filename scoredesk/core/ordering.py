"""Giving a category's levels an order, changing it, or taking it away."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import replace

from scoredesk.core.errors import ScoreDeskError, listed
from scoredesk.core.project import ColumnType, Project
from scoredesk.core.settings import outdate, set_type
from scoredesk.core.values import level_name


def set_order(project: Project, name: str, levels: Iterable[object] | None) -> Project:
    """Order a column's levels from first to last or, with None, make them plain categories.

    Any other level stands outside the order. The bins go stale: hand-made groups are kept on
    recounting, split where the order runs through them. A pin stays before its level.
    """
    kind = project.variable(name).type
    if kind is ColumnType.DATE:
        raise ScoreDeskError(f"{name!r} holds dates, not categories.")
    order = None if levels is None else _checked(name, levels)
    if kind is ColumnType.NUMBER:
        project = set_type(project, name, ColumnType.CATEGORY)
    if order == project.order_for(name):
        return project
    variable = project.variables[name]
    if order is None:
        changed = replace(variable, type=ColumnType.CATEGORY, order=(), pins=())
    else:
        pinned = {variable.order[int(pin)] for pin in variable.pins}
        pins = tuple(float(at) for at, level in enumerate(order) if at and level in pinned)
        changed = replace(variable, type=ColumnType.ORDERED, order=order, pins=pins)
    return outdate(project.with_variables({name: changed}), [name])


def _checked(name: str, levels: Iterable[object]) -> tuple[str, ...]:
    order = () if isinstance(levels, str) else tuple(map(level_name, levels))
    if repeated := [level for level, times in Counter(order).items() if times > 1]:
        raise ScoreDeskError(f"The order of {name!r} repeats {listed(repeated)}.")
    if len(order) < 2:
        raise ScoreDeskError(f"The order of {name!r} needs a list of two or more levels.")
    return order
