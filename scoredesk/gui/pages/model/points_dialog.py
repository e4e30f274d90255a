"""Fixing one bin's points by hand."""

from collections.abc import Callable

from PySide6.QtWidgets import QLineEdit, QWidget

from scoredesk.core.errors import ScoreDeskError
from scoredesk.gui.pages.model.work import Work
from scoredesk.gui.widgets.banner import Banner
from scoredesk.gui.widgets.dialog import Dialog
from scoredesk.gui.widgets.fields import Number
from scoredesk.gui.widgets.layout import STRETCH, button, form, label, row, with_infinity
from scoredesk.jobs.fixed_points import fix_points, free_points
from scoredesk.model.card import Characteristic
from scoredesk.project.state import Project

_LONGEST_LABEL = 80


class PointsDialog(Dialog):
    def __init__(self, parent: QWidget, work: Work, one: Characteristic, index: int) -> None:
        super().__init__(parent, "Fix Points")
        self._work, self._name, self._index = work, one.name, index
        fixed = next((own for own in one.term.fixed if own.bin == index), None)
        decimals = work.session.project.scaling.decimals
        self.points = Number(-1e6, 1e6, lambda: None, "What the bin adds to the score.", decimals)
        self.points.show_value(one.points[index])
        self.reason = QLineEdit(placeholderText="For the change log and the report")
        self.reason.setText(fixed.reason if fixed else "")
        self.problem = Banner()
        self.free_button, fix = button("Free", self._free), button("Fix", self._fix, "primary")
        self.free_button.setVisible(fixed is not None)
        note = (
            "The other variables are fitted again around this one, and the card says what that "
            "costs in Gini. This variable keeps its bins from now on."
        )
        self.lay_out(
            label(
                f"{one.name}: {with_infinity(one.bins.label(index))[:_LONGEST_LABEL]}",
                "heading",
                wrap=True,
            ),
            form({"Points": self.points, "Reason": self.reason}),
            label(note, "muted", wrap=True),
            self.problem,
            STRETCH,
            row(self.free_button, STRETCH, button("Cancel", self.reject), fix),
            size=(420, 210),
        )
        fix.setDefault(True)
        self.points.setFocus()
        self.points.selectAll()

    def _fix(self) -> None:
        self.points.interpretText()
        given = self._name, self._index, self.points.value(), self.reason.text()
        self._apply("fix points", lambda project: fix_points(project, *given))

    def _free(self) -> None:
        self._apply("free points", lambda project: free_points(project, self._name, [self._index]))

    def _apply(self, step: str, edit: Callable[[Project], Project]) -> None:
        try:
            edited = edit(self._work.session.project)
        except ScoreDeskError as error:
            self.problem.show_error(error)
        else:
            self._work.change(step, lambda _: edited)
            self.accept()
