"""The findings and the grid of figures, beside what lies behind the chosen one."""

from collections.abc import Callable

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QWidget

from scoredesk.evaluation.monitoring.results import Check, Level, Measure, Monitored
from scoredesk.gui.pages.monitor.detail import Detail
from scoredesk.gui.pages.monitor.grid import Grid
from scoredesk.gui.widgets.fields import Choice
from scoredesk.gui.widgets.layout import STRETCH, card, column, label, row, splitter
from scoredesk.gui.widgets.table import ClickedTable, Field
from scoredesk.report.monitoring import wording
from scoredesk.report.monitoring.figures import Line, outcome_lines, stability_lines, variable_lines

_FINDINGS_IN_SIGHT = 5
_FINDING_FIELDS = (
    Field(
        "Status",
        lambda one: wording.LEVELS[one.check.level],
        7,
        colour=lambda one: "error" if one.check.level is Level.BREACH else "warning",
        bold=lambda one: one.check.level is Level.BREACH,
    ),
    Field("Figure", lambda one: one.subject, 12),
    Field("Finding", lambda one: one.text),
)


class Overview(QWidget):
    def __init__(self, open_bins: QWidget, chosen: Callable[[], object]) -> None:
        super().__init__()
        self.found: Monitored | None = None
        self._chosen = chosen
        self.findings = ClickedTable("What has moved", lambda one: self.go_to_check(one.check))
        self.findings.horizontalHeader().hide()
        self._findings_card = card(column(self.findings, margin=3))
        self.grid, self.detail = Grid(self._show_detail), Detail(open_bins, self.go_to_variable)
        self.figure = Choice({}, lambda _: self._lay_out(), "The figure to show of each variable.")
        self.figure.setAccessibleName("Variables show")
        self.figure.fit_contents()
        key = label("▲ breach   △ watch   italic: chance, or immature", "muted")
        foot = row(label("Variables show"), self.figure, STRETCH, key, margin=4)
        figures = card(column(self.grid, foot, margin=2, spacing=0))
        parts = splitter(Qt.Orientation.Horizontal, {figures: 6, card(column(self.detail)): 5})
        layout = column(self._findings_card, parts)
        layout.setStretchFactor(parts, 1)
        self.setLayout(layout)
        self.setFocusProxy(self.grid)

    @property
    def variable(self) -> str:
        current = self.grid.current
        return current[0].variable if current else ""

    def show_result(self, found: Monitored) -> None:
        if found is self.found:
            return
        self.found, findings = found, wording.findings(found)
        self.findings.show_rows(_FINDING_FIELDS, findings)
        line = self.findings.verticalHeader().defaultSectionSize()
        self.findings.setFixedHeight(line * min(len(findings), _FINDINGS_IN_SIGHT))
        self._findings_card.setVisible(bool(findings))
        self.figure.offer({one.figure.key: one.figure.title for one in variable_lines(found, 0)})
        if not self._lay_out() and findings:
            self.go_to_check(findings[0].check)

    def go_to_check(self, check: Check) -> None:
        assert self.found is not None
        if check.variable:
            at = [one.name for one in self.found.whole.variables].index(check.variable)
            line = next(a for a in variable_lines(self.found, at) if a.measure is check.measure)
            self.figure.show_value(line.figure.key)
            self._lay_out()
        self._go(lambda a: (a.measure, a.variable) == (check.measure, check.variable), check.period)

    def go_to_variable(self, name: str) -> None:
        current = self.grid.current
        self._go(
            lambda one: one.variable == name, current[1].label if current and current[1] else ""
        )

    def _lay_out(self) -> bool:
        """Whether the chosen figure is still there. Otherwise the score's PSI is chosen."""
        found, before = self.found, self.grid.current
        assert found is not None
        every = [variable_lines(found, at) for at in range(len(found.whole.variables))]

        def standing(lines: list[Line]) -> tuple[Level, float]:
            levels = (one.level(found, period) for one in lines for period in found.columns)
            worst = max((level for level in levels if level.alarms), default=Level.OK)
            return worst, lines[0].value(found.whole) or 0

        every.sort(key=standing, reverse=True)
        variables = [one for own in every for one in own if one.figure.key == self.figure.value]
        outcomes = outcome_lines(found)
        performance: list[Line | str] = ["Performance", *outcomes] if outcomes else []
        heading = f"Variables: {variables[0].figure.title}"
        lines = ["Stability", *stability_lines(found), *performance, heading, *variables]
        self.grid.show_lines(found, lines)
        if before is not None:
            line, label = before[0], before[1].label if before[1] else ""
            if self._go(lambda one: _name(one) == _name(line), label):
                return True
        self._go(lambda one: one.measure is Measure.SCORE_PSI, "")
        return False

    def _go(self, wanted: Callable[[Line], bool], period: str) -> bool:
        """To the latest period, failing the one that is named."""
        assert self.found is not None
        labels = [one.label for one in self.found.columns]
        place = labels.index(period) + 1 if period in labels else len(self.found.periods)
        for at, line in enumerate(self.grid.cells.lines):
            if isinstance(line, Line) and wanted(line):
                self.grid.go_to(at, place)
                return True
        return False

    def _show_detail(self) -> None:
        if self.found is not None and (current := self.grid.current):
            self.detail.show_figure(self.found, current[0], current[1] or self.found.whole)
        self._chosen()


def _name(line: Line) -> tuple[str, str]:
    return line.variable, "" if line.variable else line.figure.key
