"""A box that lists a project's models, and stays out of sight while there is only one."""

from collections.abc import Callable

from PySide6.QtWidgets import QComboBox, QWidget

from scoredesk.gui.session import Session
from scoredesk.gui.widgets.fields import Choice
from scoredesk.gui.widgets.layout import label, row
from scoredesk.project.candidates import for_use
from scoredesk.project.state import Project


class ModelChoice(QWidget):
    def __init__(self, title: str, chosen: Callable[[str], object], tip: str) -> None:
        super().__init__()
        self.box = Choice({}, chosen, tip)
        self.box.setAccessibleName(title)
        self.box.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToContents)
        self.box.setMinimumWidth(100)
        layout = row(label(title), self.box)
        layout.setStretchFactor(self.box, 1)
        self.setLayout(layout)

    def show_models(self, project: Project, current: str) -> None:
        self.box.offer(
            {
                name: f"{name} (champion)" if name == project.champion else name
                for name in project.candidates
            }
        )
        self.box.show_value(current)
        self.setVisible(len(project.candidates) > 1)


class ModelInUse(ModelChoice):
    """The champion, until another is chosen. A new champion takes over."""

    def __init__(self, session: Session, title: str, changed: Callable[[], object]) -> None:
        super().__init__(title, self._choose, "The champion, unless you choose another model.")
        self._session, self._changed = session, changed
        self._named: dict[str, str] = {}
        self._known: tuple[Project, str, Project] | None = None

    @property
    def name(self) -> str:
        project = self._session.project
        named = self._named.get(project.champion)
        return named if named and named in project.candidates else project.champion

    @property
    def project(self) -> Project:
        """With that model open. Kept, since a page asks many times of thousands of variables."""
        project, name, known = self._session.project, self.name, self._known
        if known is None or known[0] is not project or known[1] != name:
            known = self._known = project, name, for_use(project, name)
        return known[2]

    def refresh(self) -> None:
        self.show_models(self._session.project, self.name)

    def _choose(self, name: str) -> None:
        self._named = {self._session.project.champion: name}
        self._changed()
