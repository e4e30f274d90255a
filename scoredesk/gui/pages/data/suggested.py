"""One suggestion for the set-up at a time, to take with a click or to dismiss."""

from PySide6.QtWidgets import QBoxLayout

from scoredesk.data.suggestions import Likeness, Suggestion, suggestions
from scoredesk.gui.computed import Computed
from scoredesk.gui.pages.data.committing import Changes
from scoredesk.gui.widgets.banner import Banner
from scoredesk.gui.widgets.layout import button

_ACTIONS = {
    Likeness.WEIGHT: "Use as the weight",
    Likeness.COUNTS: "Use as counts",
    Likeness.GROUP: "Keep groups together",
}


class SuggestionBar(Banner):
    def __init__(self, changes: Changes) -> None:
        super().__init__()
        self._changes = changes
        self._waiting: list[Suggestion] = []
        self._dismissed: set[Suggestion] = set()
        self._found = Computed[list[Suggestion]](changes.session.tasks, "suggest", self.refresh)
        self.take_button = button("", self._take, "link")
        self.dismiss_button = button("Dismiss", self._dismiss, "link")
        layout = self.layout()
        assert isinstance(layout, QBoxLayout)
        layout.addWidget(self.take_button)
        layout.addWidget(self.dismiss_button)

    def refresh(self) -> None:
        session = self._changes.session
        project, frame = session.project, session.dataset.frame
        key = project.target, project.weight, project.weight_kind, project.group
        if session.has_data:
            self._offer(self._found.want(key, lambda _: suggestions(project, frame)) or [])

    def _offer(self, found: list[Suggestion]) -> None:
        self._waiting = [one for one in found if one not in self._dismissed]
        if self._waiting:
            self.take_button.setText(_ACTIONS[self._waiting[0].likeness])
        self.show_notice(str(self._waiting[0]) if self._waiting else "")

    def _take(self) -> None:
        self._changes.apply("change role", self._waiting[0].taken)

    def _dismiss(self) -> None:
        self._dismissed.add(self._waiting[0])
        self._offer(self._waiting)
