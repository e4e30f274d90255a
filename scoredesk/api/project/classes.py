"""Ordering and merging the classes of a multiclass target."""

from collections.abc import Iterable
from typing import Any, Self

from scoredesk.api.arguments import level_names
from scoredesk.api.class_choices import class_order
from scoredesk.api.project.base import ProjectBase
from scoredesk.jobs import classes


class ClassEdits(ProjectBase):
    """After each, automatic bins are found anew, hand-made ones are counted, and a model is out
    of date.
    """

    @property
    def class_order(self) -> list[str] | None:
        """The classes from first to last; None if they have no order."""
        target = self.project.target
        return list(target.classes.order) if target and target.classes.order else None

    @property
    def merged_classes(self) -> dict[str, list[str]]:
        """The values of each merged class, by its name."""
        target = self.project.target
        return {one.name: list(one.values) for one in target.classes.merged} if target else {}

    def order_classes(self, order: Any = "evident", *, reason: str = "") -> Self:
        """Put the classes in order, so that a miss is measured in notches.

        Parameters
        ----------
        order : list, "evident" or None, default "evident"
            Every class from first to last; the order that their names show; or no order.
        """
        project = classes.order_classes(
            self.project, self._dataset.table(self.project), class_order(order)
        )
        return self._edited("order classes", project, reason)

    def merge_classes(self, members: Iterable[Any], name: str = "", *, reason: str = "") -> Self:
        """Make one class of several. Ordered classes must be neighbours.

        Parameters
        ----------
        members : list
            Values of the target, or merged classes.
        name : str, optional
            By default such as `CCC to D` or, without an order, `car + van`.
        """
        frame, wanted = self._dataset.table(self.project), level_names(members)
        project = classes.merge_classes(self.project, frame, wanted, str(name))
        return self._edited("merge classes", project, reason)

    def split_class(self, name: str, *, reason: str = "") -> Self:
        """Give each value of a merged class its own class again."""
        project = classes.split_class(self.project, self._dataset.table(self.project), str(name))
        return self._edited("split class", project, reason)
