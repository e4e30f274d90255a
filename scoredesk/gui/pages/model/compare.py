"""The models side by side with any incumbents, and below them a pair in detail."""

from functools import partial

from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QAbstractItemView

from scoredesk.core.model_settings import MOST_FOLDS
from scoredesk.data.dataset import open_rows_key
from scoredesk.evaluation.cases import Case
from scoredesk.gui import depends_on
from scoredesk.gui.computed import Computed
from scoredesk.gui.pages.incumbents import add_incumbent
from scoredesk.gui.pages.model.pair import PairView
from scoredesk.gui.pages.model.tab import Tab
from scoredesk.gui.pages.model.work import NotYet, Work
from scoredesk.gui.pages.result_table import show_table
from scoredesk.gui.widgets.actions import Actions
from scoredesk.gui.widgets.banner import Banner, show_lines
from scoredesk.gui.widgets.fields import Choice, Number
from scoredesk.gui.widgets.layout import STRETCH, ElidedLabel, column, plain_tip, row
from scoredesk.gui.widgets.table import TableView
from scoredesk.jobs import compare
from scoredesk.jobs.evaluate import cross_validate, cross_validation_inputs
from scoredesk.project.candidates import each_model
from scoredesk.project.state import Project

# A long list scrolls, so that the notes and the pair keep this many pixels.
_KEPT_BELOW, _FEWEST_LINES = 450, 4


class CompareTab(Tab):
    title = "Compare"

    def __init__(self, work: Work, commands: Actions) -> None:
        super().__init__(work, commands)
        self._standings = Computed[compare.Standings](
            work.session.tasks, "standings", work.changed.emit, "Comparing"
        )
        self._folds: dict[str, Computed[Case]] = {}
        self._listed: list[str] = []
        self.table, self.notes = TableView("Models"), Banner()
        self.table.setSelectionMode(QAbstractItemView.SelectionMode.SingleSelection)
        self.table.selectionModel().selectionChanged.connect(commands.refresh)
        self.table.activated.connect(lambda _: commands["open-model"].trigger())
        self.incumbent = Choice(
            {}, self._add, "A column of scores or grades to compare with.", searchable=True
        )
        self.incumbent.setAccessibleName("Add an incumbent")
        self.incumbent.setMinimumWidth(170)
        if typed := self.incumbent.lineEdit():
            typed.setPlaceholderText("Add an incumbent")
        tip = "Each model is binned and fitted afresh in each fold of the training rows."
        self.folds = Number(
            2, MOST_FOLDS, self._set_folds, tip, suffix=" folds", default="No folds"
        )
        self.folds.setAccessibleName("Folds")
        self.caption, self.pair = ElidedLabel("muted"), PairView(work)
        titles = {
            "copy-model": "New model…",
            "open-model": "Open",
            "rename-model": "Rename…",
            "champion": "Make champion",
            "delete-model": "Delete",
            "fit-each": "Fit all",
        }
        self.buttons = {key: commands.button(key, title) for key, title in titles.items()}
        tools = row(*self.buttons.values(), STRETCH, self.incumbent, 4, self.folds, spacing=2)
        layout = column(tools, self.table, self.caption, self.notes, self.pair, margin=6, spacing=4)
        layout.setStretchFactor(self.pair, 1)
        self.setLayout(layout)
        self.setFocusProxy(self.table)

    @property
    def subject(self) -> str:
        """The model or the incumbent's column that is selected here, or else the open model."""
        project = self.work.session.project
        if self._selected in (*project.candidates, *project.contest.columns):
            return self._selected
        return project.model_name

    @property
    def _selected(self) -> str:
        return next((self._listed[row] for row in self.table.selected), "")

    def refresh(self) -> None:
        session, project = self.work.session, self.work.session.project
        self.work.need_data()
        if not compare.has_rivals(project):
            self.work.model()
        models = each_model(project)
        folded, notes = self._cross_validated(models) if compare.has_rivals(project) else ({}, [])
        incumbents = [
            (one, project.variables.get(one.column), project.special)
            for one in project.contest.incumbents
        ]
        own = [(name, depends_on.scores(one), _settings(one)) for name, one in models.items()]
        job = partial(compare.standings_of, project, session.dataset, session.registry, folded)
        self._standings.want((open_rows_key(project), own, incumbents, folded), job)
        if self._standings.problem:
            raise NotYet("Comparing stopped", self._standings.problem, "Try again", self._again)
        standings = self._standings.last
        if standings is None:
            raise NotYet("Comparing…")

        table, contenders, chosen = standings.table, standings.contenders, self._selected
        # A new champion moves to the top, and the selection must go with it.
        self._listed = [contenders.incumbents.get(name, name) for name in contenders.names]
        show_table(self.table, table)
        self._fit_table()
        self.table.select_items([self._listed.index(chosen)] if chosen in self._listed else [])
        rivals = len(contenders.names) > 1
        self.caption.setText(table.help if rivals else "")
        self.caption.setToolTip(plain_tip(table.help))
        notes += contenders.notes if rivals and not notes else []
        show_lines(self.notes, notes, warning=False, most=2)
        self.buttons["fit-each"].setVisible(rivals and bool(contenders.absent.keys() & models))
        taken = project.contest.columns
        offered = (n for n in project.variables if compare.can_be_incumbent(project, n))
        self.incumbent.offer({name: name for name in offered if name not in taken})
        self.incumbent.show_value(None)
        self.folds.show_value(project.contest.folds)
        self.pair.show_contenders(contenders)

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self._fit_table()

    def _fit_table(self) -> None:
        room = (self.height() - _KEPT_BELOW) // self.table.verticalHeader().defaultSectionSize()
        self.table.fit_height(min(len(self._listed), max(room, _FEWEST_LINES)))

    def _cross_validated(self, models: dict[str, Project]) -> tuple[dict[str, Case], list[str]]:
        """Every model's folds, once all are at hand; until then, why they are not."""
        session, folds = self.work.session, self.work.session.project.contest.folds
        wanted = {
            name: one for name, one in models.items() if folds and not compare.why_absent(one)
        }
        for name in self._folds.keys() - wanted.keys():
            self._folds.pop(name).drop()
        found = {}
        for name, one in wanted.items():
            if name not in self._folds:
                key, title = f"folds of {name}", f"Cross-validating {name}"
                self._folds[name] = Computed(session.tasks, key, self.work.changed.emit, title)
            job = partial(cross_validate, one, session.dataset, session.registry, folds)
            if case := self._folds[name].want((cross_validation_inputs(one), folds), job):
                found[name] = case
        if len(found) == len(wanted):
            return found, []
        failures = [f"{name}: {one.problem}" for name, one in self._folds.items() if one.problem]
        waiting = "Cross-validating. Until then, the training rows flatter the larger model."
        return {}, [f"No cross-validation. {failures[0]}" if failures else waiting]

    def _again(self) -> None:
        self._standings.drop()
        self.work.changed.emit()

    def _add(self, name: str) -> None:
        add_incumbent(self.work.session, name, self.work.failed)

    def _set_folds(self) -> None:
        session, folds = self.work.session, self.folds.number
        changed = compare.with_contest(session.project, folds=folds and int(folds))
        session.commit("change comparison", changed, same_gesture=True)


def _settings(project: Project) -> object:
    """Those that move no score, though the comparison shows them."""
    return project.policy, project.method, project.selection, project.fallbacks, project.grades
