"""Ratios and differences of dates, made by choosing two columns."""

from collections.abc import Callable
from dataclasses import dataclass

from PySide6.QtWidgets import QWidget

from scoredesk.core.formula.tokens import write_name
from scoredesk.core.formula.tree import Type
from scoredesk.gui.widgets.fields import Choice
from scoredesk.gui.widgets.layout import label, row
from scoredesk.project.formulas import formula_type
from scoredesk.project.state import Project, Role


@dataclass(frozen=True)
class Pattern:
    """It reads as its `caption`, the first column, the `joint` and the second."""

    caption: str
    joint: str
    takes: Type
    formula: str
    name: str


PATTERNS = (
    Pattern("Ratio of", "to", Type.NUMBER, "{0} / {1}", "{0}_to_{1}"),
    Pattern("Difference of", "less", Type.NUMBER, "{0} - {1}", "{0}_less_{1}"),
    Pattern("Sum of", "and", Type.NUMBER, "{0} + {1}", "{0}_plus_{1}"),
    Pattern("Months from", "to", Type.DATE, "MONTHS_BETWEEN({1}, {0})", "months_since_{0}"),
    Pattern("Days from", "to", Type.DATE, "DAYS_BETWEEN({1}, {0})", "days_since_{0}"),
    Pattern("Years from", "to", Type.DATE, "YEARS_BETWEEN({1}, {0})", "years_since_{0}"),
)


class FormulaBuilder(QWidget):
    """Passes a formula and a name for it to `built`, whenever both columns are chosen."""

    def __init__(
        self, project: Project, own_name: str, built: Callable[[str, str], object]
    ) -> None:
        super().__init__()
        self._built, self._time = built, project.time
        self._columns: dict[Type, list[str]] = {kind: [] for kind in Type}
        for name, variable in project.variables.items():
            if name != own_name and variable.role is not Role.TARGET:
                self._columns[formula_type(project, name)].append(name)
        usable = {one: one.caption for one in PATTERNS if len(self._columns[one.takes]) > 1}
        self.usable = bool(usable)
        self.pattern = Choice(usable, lambda _: self._offer(), "What to make of two columns")
        self.pattern.fit_contents()
        self.first, self.second = (
            Choice({}, lambda _: self._build(), "Choose a column, or type to find one", True)
            for _ in range(2)
        )
        self.pattern.setAccessibleName("What to make")
        for box, title in ((self.first, "First column"), (self.second, "Second column")):
            box.setAccessibleName(title)
            field = box.lineEdit()
            assert field is not None
            field.setPlaceholderText("Choose a column")
        self._joint = label(role="muted")
        layout = row(self.pattern)
        layout.addWidget(self.first, 1)
        layout.addWidget(self._joint)
        layout.addWidget(self.second, 1)
        self.setLayout(layout)
        if usable:
            self._offer()

    def start_with(self, names: list[str]) -> None:
        """The columns that were selected, if they are one or two of a kind."""
        for pattern in PATTERNS:
            offered = self._columns[pattern.takes]
            if 0 < len(names) <= 2 and len(offered) > 1 and {*names} <= {*offered}:
                self.pattern.show_value(pattern)
                self._offer()
                in_order = sorted(names, key=lambda name: name == self._time)
                for box, name in zip((self.first, self.second), in_order, strict=False):
                    box.show_value(name)
                self._build()
                return

    def _offer(self) -> None:
        pattern: Pattern = self.pattern.value
        names = self._columns[pattern.takes]
        for box in (self.first, self.second):
            chosen = box.value
            box.offer({name: name for name in names})
            box.show_value(chosen)
        if self.second.value is None and self._time in names:
            self.second.show_value(self._time)
        self._joint.setText(pattern.joint)
        self._build()

    def _build(self) -> None:
        names, pattern = (self.first.value, self.second.value), self.pattern.value
        if None not in names and names[0] != names[1]:
            self._built(
                pattern.formula.format(*map(write_name, names)), pattern.name.format(*names)
            )
