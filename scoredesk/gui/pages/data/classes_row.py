"""Under a multiclass target's values: how its classes are ordered and merged."""

from collections.abc import Mapping

from PySide6.QtWidgets import QWidget

from scoredesk.core.classes import OrderedClasses
from scoredesk.core.errors import listed
from scoredesk.core.target import Kind, Target, describe_classes
from scoredesk.data.choose_classes import ClassChoices, suggested_order
from scoredesk.gui.pages.data.classes_dialog import ClassesDialog
from scoredesk.gui.pages.data.committing import Changes
from scoredesk.gui.widgets.layout import STRETCH, ElidedLabel, button, column, plain_tip, row
from scoredesk.jobs.classes import order_classes, set_classes


class ClassesRow(QWidget):
    def __init__(self, changes: Changes) -> None:
        super().__init__()
        self._changes, self._session = changes, changes.session
        self._rows: Mapping[str, float] = {}
        self.summary = ElidedLabel("muted")
        self.use_evident = button("Use that order", self._use_evident, "link")
        self.edit_button = button("Order and merge…", self.edit, "link")
        links = row(self.use_evident, self.edit_button, STRETCH, spacing=16)
        self.setLayout(column(self.summary, links, spacing=0))
        self.hide()
        changes.edit_classes = self.edit

    @property
    def target(self) -> Target | None:
        """If it has classes that can be edited now."""
        target = self._session.project.target
        ready = target and target.kind is Kind.MULTICLASS and self._session.has_data
        return target if ready else None

    def show_values(self, rows: Mapping[str, float]) -> list[str]:
        """Take the rows of each of the target's values, and return those in the classes' order."""
        self._rows, target = rows, self.target
        self.setVisible(target is not None and bool(rows))
        if target is None:
            return list(rows)
        evident = suggested_order(target, list(rows))
        self.use_evident.setVisible(bool(evident))
        classes = target.classes.among(
            [one for one in rows if one not in target.excluded], target.excluded
        )
        if evident:
            text = f"These look ordered: {evident[0]} to {evident[-1]}."
        elif isinstance(classes, OrderedClasses):
            text = f"{len(classes)} ordered classes: {classes[0]} … {classes[-1]}"
        elif target.classes.order:
            outside = [name for name in classes if name not in target.classes.order]
            text = f"Unordered until {listed(outside, 2)} has a place."
        else:
            text = f"{len(classes)} classes, without an order."
        self.summary.setText(text)
        self.summary.setToolTip(
            plain_tip(f"{text}\n{', '.join(evident) or describe_classes(target)}")
        )
        order = [*(evident or ClassChoices.of(target.classes).order or ()), *rows]
        return sorted(rows, key=order.index)

    def edit(self) -> None:
        def use(wanted: ClassChoices) -> None:
            session = self._session
            session.commit(
                "set classes",
                set_classes(session.project, session.dataset.table(session.project), wanted),
            )

        if self.target is not None and self._rows:
            ClassesDialog(self.window(), self.target, self._rows, use).open()

    def _use_evident(self) -> None:
        frame = self._session.dataset.table(self._session.project)
        self.edit_button.setFocus()
        self._changes.apply("order classes", lambda project: order_classes(project, frame, ()))
