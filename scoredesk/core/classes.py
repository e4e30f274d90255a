"""How a target's values become its classes: some merged into one, and all in an order."""

from collections.abc import Collection, Iterable
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property

from scoredesk.core.errors import ScoreDeskError


class OrderedClasses(tuple[str, ...]):
    """The names of classes that are steps of a scale, from first to last, each a notch apart."""

    __slots__ = ()


@dataclass(frozen=True)
class MergedClass:
    name: str
    values: tuple[str, ...]


@dataclass(frozen=True)
class Classes:
    """A value that is in no `merged` class is a class of its own. `order` names classes."""

    order: tuple[str, ...] = ()
    merged: tuple[MergedClass, ...] = ()

    def __post_init__(self) -> None:
        names = [one.name for one in self.merged]
        values = [value for one in self.merged for value in one.values]
        if len(set(values)) < len(values):
            raise ScoreDeskError("A value cannot be in two merged classes.")
        if len(set(names)) < len(names) or len(set(self.order)) < len(self.order):
            raise ScoreDeskError("Two classes cannot have the same name.")
        if not all(name.strip() for name in names):
            raise ScoreDeskError("A merged class needs a name.")

    @cached_property
    def _merged_into(self) -> dict[str, str]:
        return {value: one.name for one in self.merged for value in one.values}

    def class_of(self, value: str) -> str:
        return self._merged_into.get(value, value)

    def values_of(self, name: str) -> tuple[str, ...]:
        return next((one.values for one in self.merged if one.name == name), (name,))

    def among(self, values: Iterable[str], excluded: Collection[str] = ()) -> tuple[str, ...]:
        """The classes of rows that have these values, none of which is `excluded`.

        A step of the order stays even without rows, so that a notch is the same in every file.
        The classes are `OrderedClasses` only if the order has a place for each.
        """
        found = list(dict.fromkeys(map(self.class_of, values)))
        with suppress(ValueError):  # numbered classes go 1, 2, 10
            found = sorted(found, key=float)
        steps = [name for name in self.order if set(self.values_of(name)).difference(excluded)]
        outside = [name for name in found if name not in steps]
        return OrderedClasses(steps) if steps and not outside else (*steps, *outside)

    def __str__(self) -> str:
        parts = [f"{one.name} merges {', '.join(one.values)}" for one in self.merged]
        return "; ".join([f"in the order {', '.join(self.order)}", *parts] if self.order else parts)
