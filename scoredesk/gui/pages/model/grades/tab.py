"""The tab that shows the scores in bands or in grades, and what a recalibration did."""

from enum import StrEnum

from PySide6.QtWidgets import QStackedWidget

from scoredesk.gui.pages.model.bands import BandsTab
from scoredesk.gui.pages.model.grades.view import GradesView
from scoredesk.gui.pages.model.tab import Tab
from scoredesk.gui.pages.model.work import Work
from scoredesk.gui.pages.recalibration_view import RecalibrationView
from scoredesk.gui.widgets.actions import Actions
from scoredesk.gui.widgets.fields import Choice
from scoredesk.gui.widgets.layout import STRETCH, column, row


class View(StrEnum):
    BANDS = "Score bands"
    GRADES = "Rating grades"
    RECALIBRATION = "Recalibration"


class GradesTab(Tab):
    """The score bands; and in their place a model's grades or recalibration, once it has them."""

    title = BandsTab.title
    needs_card = True

    def __init__(self, work: Work, commands: Actions) -> None:
        super().__init__(work, commands)
        self.grades, self.recalibration = GradesView(work, commands), RecalibrationView()
        self.bands = BandsTab(work, commands)
        self._views, self._stack = (self.bands, self.grades, self.recalibration), QStackedWidget()
        for view in self._views:
            self._stack.addWidget(view)
        self._wanted: View | None = None
        self.view = Choice({}, self.show_view, "What this tab shows.")
        self.view.setAccessibleName("View")
        self.view.fit_contents()
        titles = {
            "find-grades": "Find grades…",
            "type-grades": "Type grades…",
            "recalibrate": "Recalibrate…",
        }
        self.buttons = {key: commands.button(key, title) for key, title in titles.items()}
        tools = row(self.view, *self.buttons.values(), STRETCH, self.grades.tools, spacing=2)
        tools.setContentsMargins(6, 6, 6, 0)
        self.setLayout(column(tools, self._stack, spacing=0))

    def show_view(self, view: View) -> None:
        self._wanted = view
        self.work.changed.emit()

    def refresh(self) -> None:
        session, model = self.work.session, self.work.model()
        views = [View.BANDS]
        views += [View.RECALIBRATION] if model.recalibrations else []
        views += [View.GRADES] if session.project.grades else []
        shown = self._wanted if self._wanted in views else views[-1]
        if model.recalibrations and not session.has_data:
            views, shown = [View.RECALIBRATION], View.RECALIBRATION
        self.view.offer({view: str(view) for view in View if view in views})
        self.view.show_value(shown)
        self.view.setVisible(len(views) > 1)
        self.grades.tools.setVisible(shown is View.GRADES)
        widget = self._views[list(View).index(shown)]
        self._stack.setCurrentWidget(widget)
        self.setFocusProxy(widget)
        if shown is View.GRADES:
            self.grades.refresh()
        elif shown is View.RECALIBRATION:
            self.recalibration.show_record(model.recalibrations[-1])
        else:
            self.bands.refresh()
