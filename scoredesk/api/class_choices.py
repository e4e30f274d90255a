"""The arguments that order and merge a target's classes."""

from collections.abc import Mapping
from typing import Any

from scoredesk.api.arguments import level_names
from scoredesk.core.errors import ScoreDeskError
from scoredesk.core.values import level_name
from scoredesk.data.choose_classes import ClassChoices


def class_choices(order: Any, merge: Any) -> ClassChoices:
    if merge is not None and not isinstance(merge, Mapping):
        raise ScoreDeskError('Give `merge_classes` as a dict, such as {"Low": ["CCC", "CC"]}.')
    merged = {level_name(name): level_names(values) for name, values in (merge or {}).items()}
    return ClassChoices(class_order(order), merged)


def class_order(given: Any) -> list[str] | None:
    if given is None:
        return None
    if isinstance(given, str) and given == "evident":
        return []
    if isinstance(given, set | frozenset) or len(order := level_names(given)) < 2:
        raise ScoreDeskError('Give the order as a list of the classes, or as "evident".')
    return order
