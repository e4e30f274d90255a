"""Giving a category's levels an order, and the cuts along it.

A cut or pin of an ordered category is the position in the order of the level that starts a bin.
"""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import replace

from scoredesk.core.bins import Bins
from scoredesk.core.decimals import write_edge
from scoredesk.core.errors import ScoreDeskError, listed, not_found
from scoredesk.core.values import level_name
from scoredesk.project.settings import follow_inputs, outdate, set_type
from scoredesk.project.state import ColumnType, Project


def set_order(project: Project, name: str, levels: Iterable[object] | None) -> Project:
    """Order a column's levels from first to last or, with None, make them plain categories.

    Any other level stands outside the order. The bins go stale: hand-made groups are kept on
    recounting, split where the order runs through them. A pin stays if it can still part
    the same levels.
    """
    kind = project.variable(name).type
    if kind is ColumnType.DATE:
        raise ScoreDeskError(f"{name!r} holds dates, not categories.")
    order = None if levels is None else checked_order(name, levels)
    if kind is ColumnType.NUMBER:
        project = set_type(project, name, ColumnType.CATEGORY)
    if order == project.order_for(name):
        return project
    variable = project.variables[name]
    if order is None:
        changed = replace(variable, type=ColumnType.CATEGORY, order=(), pins=())
    else:
        pins = kept_pins(variable.pins, variable.order, order)
        changed = replace(variable, type=ColumnType.ORDERED, order=order, pins=pins)
    return follow_inputs(project, outdate(project.with_variables({name: changed}), [name]))


def cuts_of(bins: Bins, order: Sequence[str] | None) -> tuple[float, ...]:
    """The cuts between intervals or runs of an order. Unordered groups have none."""
    if order is None or bins.groups is None:
        return bins.cuts
    return tuple(float(order.index(group[0])) for group in bins.groups[1:])


def cut_name(cut: float, order: Sequence[str] | None) -> str:
    return write_edge(cut) if order is None else order[int(cut)]


def cut_before(level: object, order: Sequence[str]) -> float:
    """The cut at which a level starts a bin."""
    name = level_name(level)
    if name not in order:
        raise not_found("level in the order", name, order)
    if name == order[0]:
        raise ScoreDeskError(f"{name!r} comes first in the order, so no cut lies before it.")
    return float(order.index(name))


def kept_pins(pins: Iterable[float], old: Sequence[str], new: Sequence[str]) -> tuple[float, ...]:
    kept = set()
    for pin in pins:
        sides = (set(old[: int(pin)]), set(old[int(pin) :]))
        first, second = sorted([at for at, one in enumerate(new) if one in side] for side in sides)
        if first and first[-1] < second[0]:
            kept.add(float(second[0]))
    return tuple(sorted(kept))


def checked_order(name: str, levels: Iterable[object]) -> tuple[str, ...]:
    order = () if isinstance(levels, str) else tuple(map(level_name, levels))
    if repeated := [level for level, times in Counter(order).items() if times > 1]:
        raise ScoreDeskError(f"The order of {name!r} repeats {listed(repeated)}.")
    if len(order) < 2:
        raise ScoreDeskError(f"The order of {name!r} needs a list of two or more levels.")
    return order
