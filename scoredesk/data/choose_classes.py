"""Checking the order and the merges that an analyst gives a target's classes."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from itertools import groupby

from scoredesk.core.classes import Classes, MergedClass
from scoredesk.core.errors import ScoreDeskError, listed
from scoredesk.core.target import Kind, Target, match_levels
from scoredesk.core.values import as_values
from scoredesk.data.evident_order import evident_order


@dataclass(frozen=True)
class ClassChoices:
    """As typed. `order` lists values or classes; an empty one stands for the evident order, and
    None for no order. `merge` gives each merged class's values, by its name.
    """

    order: Sequence[str] | None = None
    merge: Mapping[str, Sequence[str]] = field(default_factory=dict)

    @classmethod
    def of(cls, classes: Classes) -> "ClassChoices":
        """The choices that give these classes, with an order of values that outlasts any merge."""
        order = [value for name in classes.order for value in classes.values_of(name)]
        return cls(order or None, {one.name: one.values for one in classes.merged})

    def __bool__(self) -> bool:
        return self.order is not None or bool(self.merge)


def with_classes(target: Target, column: object, wanted: ClassChoices) -> Target:
    """The target of a project, which needs two classes or more to learn from."""
    if not wanted:
        return replace(target, classes=Classes())
    if target.kind is not Kind.MULTICLASS:
        raise ScoreDeskError(
            f"{target.column!r} is read as a {target.kind} target. "
            "Only one of the kind multiclass has classes to order or merge."
        )
    values = as_values(column, numeric=False).levels or ()
    classes = choose_classes(target.column, values, wanted, target.excluded)
    if len({classes.class_of(value) for value in values if value not in target.excluded}) < 2:
        raise ScoreDeskError("That leaves one class; a target needs at least two.")
    return replace(target, classes=classes)


def choose_classes(
    name: str,
    values: Sequence[str],
    wanted: ClassChoices,
    excluded: Sequence[str] = (),
    *,
    may_lack: bool = False,
) -> Classes:
    """A value that no row has is taken for a typo, unless the rows `may_lack` some, as a later
    file may, or the order lists it beside every value that they do have.
    """
    typed = [*(wanted.order or ()), *(one for group in wanted.merge.values() for one in group)]
    whole_scale = {*values} - {*excluded} <= {*(wanted.order or ())}
    known = [*values, *(typed if may_lack else wanted.order or () if whole_scale else ())]
    merged = tuple(
        MergedClass(title.strip(), match_levels(group, known, name))
        for title, group in wanted.merge.items()
    )
    classes = Classes((), merged)
    for one in merged:
        if not one.values:
            raise ScoreDeskError(f"The class {one.name!r} needs at least one value.")
        if not may_lack and one.name in values and one.name not in one.values:
            raise ScoreDeskError(f"{one.name!r} is another value of {name!r}: choose a new name.")
    if wanted.order is None:
        return classes
    kept = [value for value in values if value not in excluded]
    steps = wanted.order or evident_classes(kept, name)
    if not steps:
        raise ScoreDeskError(f"The values of {name!r} have no evident order: list them in order.")
    titles = [one.name for one in merged]
    steps = [match_levels([step], [*known, *titles], name)[0] for step in steps]
    # A merged class keeps its values in order, for when it is split again.
    in_order = tuple(
        replace(one, values=tuple(sorted(one.values, key=[*steps, *one.values].index)))
        for one in merged
    )
    return Classes(_order(name, steps, classes, kept), in_order)


def merged_name(values: Sequence[str], *, ordered: bool) -> str:
    if ordered:
        return f"{values[0]} to {values[-1]}"
    return " + ".join(values if len(values) <= 3 else [*values[:2], f"{len(values) - 2} more"])


def _order(name: str, named: list[str], classes: Classes, kept: list[str]) -> tuple[str, ...]:
    titles = [one.name for one in classes.merged]
    if twice := [step for step in dict.fromkeys(named) if named.count(step) > 1]:
        raise ScoreDeskError(f"The order lists {listed(twice)} twice.")
    order = [title for title, _ in groupby(map(classes.class_of, named))]
    if apart := [title for title in titles if order.count(title) > 1]:
        raise ScoreDeskError(
            f"The classes are ordered, so only neighbours can be merged, unlike in {listed(apart)}."
        )
    if lacking := [value for value in kept if classes.class_of(value) not in order]:
        raise ScoreDeskError(
            f"The order of {name!r} has no place for {listed(lacking)}. "
            "Give each a place, or set its rows aside."
        )
    return tuple(order)


def evident_classes(values: Sequence[str], name: str) -> tuple[str, ...]:
    """The order that the values' names or numbers show, if it takes in all of them."""
    with suppress(ValueError):
        return tuple(sorted(values, key=float))
    order = evident_order(values, name) or ()
    return order if len(order) == len(values) else ()


def suggested_order(target: Target, values: Sequence[str]) -> tuple[str, ...]:
    """The evident order of a target's values, if its classes have none yet and could take it."""
    if target.kind is not Kind.MULTICLASS or target.classes.order:
        return ()
    order = evident_classes([one for one in values if one not in target.excluded], target.column)
    runs = [name for name, _ in groupby(map(target.classes.class_of, order))]
    return order if len(runs) == len(set(runs)) > 2 else ()
