"""Crossing two binned variables into a new category, on a heat map of their rates."""

from collections.abc import Callable
from functools import partial

from PySide6.QtWidgets import QLineEdit, QWidget

from scoredesk.binning.cross_table import CrossTable, cross_table
from scoredesk.core.bin_stats import STRENGTH_NAMES
from scoredesk.core.errors import ScoreDeskError
from scoredesk.core.target import Kind
from scoredesk.gui.computed import Computed
from scoredesk.gui.pages.data.formula_dialog import free_name
from scoredesk.gui.pages.data.heat_map import FEW_ROWS, HeatMap
from scoredesk.gui.session import Session
from scoredesk.gui.widgets.banner import Banner
from scoredesk.gui.widgets.dialog import Dialog
from scoredesk.gui.widgets.fields import Choice
from scoredesk.gui.widgets.layout import ElidedLabel, button, card, column, label, row
from scoredesk.jobs.derive import cross
from scoredesk.project.crossing import cross_name
from scoredesk.project.state import Project
from scoredesk.sdk import Style

_SHOWN = {Kind.BINARY: "event rate", Kind.CONTINUOUS: "mean", Kind.MULTICLASS: "share of the class"}
_STRENGTH_TIP = (
    "Many small cells raise the figure by chance. The new variable is binned like any category, "
    "which groups its cells and lowers it."
)


def crossable(project: Project) -> list[str]:
    """The strongest first."""
    return project.ranked(name for name in project.predictors if project.variables[name].current)


class CrossDialog(Dialog):
    """It starts with the `selected` variables, or the strongest. `done` gets the new one's name."""

    def __init__(
        self, parent: QWidget, session: Session, selected: list[str], done: Callable[[str], object]
    ) -> None:
        super().__init__(parent, "Cross Two Variables")
        self._session, self._done = session, done
        self._table = Computed[CrossTable](session.tasks, "cross table", self._show)
        names = {name: name for name in crossable(session.project)}
        self.down, self.across = (
            Choice(names, lambda _: self._count(), "", True) for _ in range(2)
        )
        starts = dict.fromkeys([*filter(names.__contains__, selected), *names])
        for box, title, name in zip(
            (self.down, self.across), ("Down", "Across"), starts, strict=False
        ):
            box.setAccessibleName(title)
            box.show_value(name)
        self.of_class = Choice({}, lambda _: self._show(), "The class whose share is shown")
        self.of_class.setAccessibleName("Class")
        self.of_class.fit_contents()
        self.name = QLineEdit()
        self.name.setAccessibleName("Name")
        self.name.returnPressed.connect(self.confirm)
        self.heat_map, self.problem = HeatMap(), Banner()
        self.strength, self.key = ElidedLabel("heading"), label(role="muted", wrap=True)
        self.strength.setToolTip(_STRENGTH_TIP)
        self.confirm_button = button("Add", self.confirm, "primary")
        choices = row(label("Down"), self.down, 4, label("Across"), self.across, self.of_class)
        for box in (self.down, self.across):
            choices.setStretchFactor(box, 1)
        naming = row(
            label("Name"), self.name, 12, button("Cancel", self.reject), self.confirm_button
        )
        chart = card(column(row(self.strength, margin=6), self.heat_map, margin=2, spacing=0))
        self.lay_out(choices, self.problem, chart, self.key, naming, size=(980, 640))
        self.finished.connect(lambda _: self._table.drop())
        self._count()

    def _count(self) -> None:
        project, dataset = self._session.project, self._session.dataset
        names = self.down.value, self.across.value
        self.name.setPlaceholderText(free_name(project, cross_name(*names)))
        self._table.want(names, partial(cross_table, project, dataset, *names))
        self.confirm_button.setEnabled(self._table.value is not None)
        self.of_class.setVisible(self.of_class.count() > 0)

    def _show(self) -> None:
        table = self._table.value
        self.problem.show_error(self._table.problem)
        self.confirm_button.setEnabled(table is not None)
        self.of_class.offer(dict(enumerate(table.classes if table else ())))
        self.of_class.setVisible(self.of_class.count() > 0)
        self.heat_map.show_table(table, self.of_class.value or 0)
        if table is None:
            self.strength.clear()
            return
        kind, write = table.tally.kind, Style.DECIMAL.write
        names = self.down.value, self.across.value
        alone = (f"{name} {write(one)}" for name, one in zip(names, table.alone, strict=True))
        together = f"{STRENGTH_NAMES[kind]} of all the cells {write(table.tally.strength)}"
        self.strength.setText(" · ".join([together, *alone]))
        style = Style.AMOUNT if kind is Kind.CONTINUOUS else Style.PERCENT
        rows = "accepted training rows" if self._session.project.inference else "training rows"
        self.key.setText(
            f"Each cell has its {_SHOWN[kind]} and its {rows}. Orange is above the whole "
            f"sample's {style.write(table.overall(self.of_class.value or 0))} and blue is below. "
            f"A cell with under {FEW_ROWS} rows has no colour."
        )

    def confirm(self) -> None:
        name = self.name.text().strip() or self.name.placeholderText()
        try:
            crossed = cross(self._session.project, self.down.value, self.across.value, name)
        except ScoreDeskError as error:
            self.problem.show_error(error)
            return
        self.accept()
        self._session.commit("cross variables", crossed)
        self._done(crossed.derived[-1])
