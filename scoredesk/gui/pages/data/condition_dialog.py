"""A dialog in which conditions are typed, and their rows counted in the background."""

from collections.abc import Callable
from typing import Generic, TypeVar

from PySide6.QtWidgets import QAbstractItemView, QLayout, QWidget

from scoredesk.core.errors import ScoreDeskError
from scoredesk.core.formula.tree import Type
from scoredesk.gui.computed import Computed
from scoredesk.gui.pages.data.committing import Changes
from scoredesk.gui.pages.data.formula_edit import FormulaEdit
from scoredesk.gui.widgets.banner import Banner
from scoredesk.gui.widgets.dialog import Dialog
from scoredesk.gui.widgets.layout import STRETCH, button, card, column, label, row
from scoredesk.gui.widgets.table import TableView
from scoredesk.project.formulas import scope_of
from scoredesk.project.state import Project
from scoredesk.runtime.parallel import Progress

Count = TypeVar("Count")


class ConditionDialog(Dialog, Generic[Count]):
    """The first condition is needed. Nothing is committed until it is counted without fault."""

    def __init__(self, parent: QWidget, changes: Changes, title: str, verb: str) -> None:
        super().__init__(parent, title)
        self.changes = changes
        self._fields: list[FormulaEdit] = []
        self._count = Computed[Count](changes.session.tasks, "condition count", self._show)
        self._confirmed = False
        self.counts, self.note, self.problem = (
            TableView("Counts"),
            label("", "muted", True),
            Banner(),
        )
        self.counts.setSelectionMode(QAbstractItemView.SelectionMode.NoSelection)
        self._card = card(column(self.counts, margin=2))
        self.confirm_button = button(verb, self.confirm, "primary")
        self.finished.connect(lambda _: self._count.drop())

    def counting(self, project: Project) -> Callable[[Progress], Count]:
        """The job that counts what is typed now. It runs on another thread."""
        raise NotImplementedError

    def show_count(self, found: Count) -> None:
        raise NotImplementedError

    def commit(self, found: Count) -> None:
        """May raise, which keeps the dialog open."""
        raise NotImplementedError

    def condition_field(self, hint: str) -> FormulaEdit:
        field = FormulaEdit(hint, lines=2)
        field.entered.connect(self.confirm)
        field.set_scope(scope_of(self.changes.session.project), Type.TRUTH)
        self._fields.append(field)
        return field

    def arrange(self, about: str, fields: QLayout, lines: int) -> None:
        buttons = row(STRETCH, button("Cancel", self.reject), self.confirm_button)
        about_label = label(about, "muted", wrap=True)
        parts = about_label, fields, self.problem, self._card, self.note, STRETCH, buttons
        self.lay_out(*parts, size=(660, 220 + 45 * lines))
        for field in self._fields:
            field.changed.connect(self._typed)
        self._card.hide()
        self._fields[0].setFocus()
        self._typed()

    def confirm(self) -> None:
        """Takes effect when the count arrives, if that is still on its way."""
        if self._count.stalled:
            self.changes.session.try_again()
        self._confirmed = self._count.waiting
        if self._count.value is None:
            return
        try:
            self.commit(self._count.value)
        except ScoreDeskError as error:
            self.problem.show_error(error)
        else:
            self.accept()

    def _typed(self) -> None:
        self._confirmed = False
        texts = [field.text().strip() for field in self._fields]
        if texts[0] and not self._fault:
            self._count.want(texts, self.counting(self.changes.session.project))
        else:
            self._count.drop()
        self._show()

    @property
    def _fault(self) -> str:
        return next(
            (str(one.error) for one in self._fields if one.text().strip() and one.error), ""
        )

    def _show(self) -> None:
        count = self._count
        self.problem.show_error(self._fault or count.problem)
        self.confirm_button.setEnabled(count.waiting or count.stalled or count.value is not None)
        if count.value is not None:
            self.show_count(count.value)
            self.counts.fit_height(len(self.counts.source.items))
            self._card.show()
            if self._confirmed:
                self.confirm()
        elif not count.waiting:
            self._card.hide()
            self.note.clear()
